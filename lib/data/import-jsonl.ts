// Imports a transcript file as a stream, so that its size does not matter.

import { FRAME_LIMIT } from "../sources/http/engine";
import type { SplitLine } from "../sources/jsonl/lines";
import { createLineSplitter } from "../sources/jsonl/lines";
import { CUT_OFF, createJsonlParser, parseLine, WRITE_BATCH_SIZE } from "../sources/jsonl/parser";
import { countSkipped } from "../sources/jsonl/patches";
import type { JsonlReader } from "../sources/jsonl/reader";
import { SOURCES } from "../sources/registry";
import type { Database } from "../store/core/database";
import type { RestoreLevel } from "../store/edit/edit";
import type { ImportResult } from "../store/recording/apply-patches";
import { importPatches } from "../store/recording/record-jsonl";
import type { SessionId } from "../transcript/ids";
import { createGarbagePacer } from "./garbage";

export interface DetectedFormat {
  format: string;
  reader: JsonlReader;
}

/** How far into a file to look for a line that identifies its agent. */
const DETECTION_LIMIT = { lines: 50, characters: FRAME_LIMIT / 4 };

async function ownerOf(lines: SplitLine[]): Promise<DetectedFormat | undefined> {
  for (const text of lines) {
    // An indented line is part of a larger JSON value.
    const line = text && /^[\ufeff\0]* ?\{/.test(text) ? parseLine(text) : undefined;
    for (const { format, jsonl } of line ? SOURCES : []) {
      const reader = await jsonl?.load();
      if (line && reader?.owns(line)) return { format, reader };
    }
  }
  return undefined;
}

/** Reads until it is known which agent wrote the text, if it is a transcript file. */
export async function detectJsonlFormat(texts: AsyncIterable<string>): Promise<DetectedFormat | undefined> {
  const splitter = createLineSplitter(FRAME_LIMIT);
  let [lines, characters] = [0, 0];
  for await (const text of texts) {
    const ended = splitter.push(text).slice(0, DETECTION_LIMIT.lines);
    [lines, characters] = [lines + ended.length, characters + text.length];
    const owner = await ownerOf(ended);
    if (owner) return owner;
    if (lines >= DETECTION_LIMIT.lines || characters > DETECTION_LIMIT.characters) break;
  }
  return lines < DETECTION_LIMIT.lines ? ownerOf([splitter.unfinished()]) : undefined;
}

export interface FileImportResult {
  sessions: ImportResult[];
  skipped: [what: string, lines: number][];
}

/** `onPartWritten` is awaited before writing any batch other than the last. */
export async function importJsonl(
  db: Database,
  fileName: string,
  { format, reader }: DetectedFormat,
  texts: AsyncIterable<string>,
  restores: RestoreLevel,
  onPartWritten: () => Promise<void>,
): Promise<FileImportResult> {
  const parser = createJsonlParser(format, reader, { state: reader.begin(fileName) });
  const sessions = new Map<SessionId, ImportResult>();
  const skipped = new Map<string, number>();
  const noteRead = createGarbagePacer();

  async function write(): Promise<void> {
    const patches = parser.take();
    for (const [what, count] of patches.skipped) countSkipped(skipped, what, count);
    for (const result of await importPatches(db, patches, { now: Date.now(), restores })) {
      const before = sessions.get(result.sessionId);
      for (const count of ["added", "updated", "unchanged", "deleted"] as const) result[count] += before?.[count] ?? 0;
      sessions.set(result.sessionId, result);
    }
  }

  let unwritten = 0;
  for await (const text of texts) {
    if (unwritten >= WRITE_BATCH_SIZE) {
      await onPartWritten();
      await write();
      unwritten = 0;
    }
    parser.feed(text);
    noteRead(text.length);
    unwritten += text.length;
    if (parser.refusal()) break;
  }
  const [refusal, isCutOff] = [parser.refusal(), parser.end()];
  await write();
  if (refusal) throw refusal;
  if (isCutOff) countSkipped(skipped, CUT_OFF);
  return { sessions: [...sessions.values()], skipped: [...skipped] };
}
