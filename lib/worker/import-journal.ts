// Importing a journal as it is read, so that its size does not matter.

import { FRAME_LIMIT } from "../sources/engine";
import type { Journal } from "../sources/journal";
import { countSkipped } from "../sources/journal-patches";
import { BATCH, CUT_OFF, LINE_END, parseLine, startReading } from "../sources/journal-reading";
import { SOURCES } from "../sources/registry";
import type { Database } from "../store/database";
import type { ImportResult } from "../store/draft/apply-patches";
import type { RestoreLevel } from "../store/edit";
import { importPatches } from "../store/journals";
import type { SessionId } from "../transcript/ids";
import { createGarbagePacer } from "./garbage";

export interface Found {
  format: string;
  journal: Journal;
}

/** How far into a file its first line of a journal is looked for. */
const SOUGHT = { lines: 50, characters: FRAME_LIMIT / 4 };

async function ownerOf(lines: string[]): Promise<Found | undefined> {
  for (const text of lines) {
    // An indented line is the inside of some larger JSON.
    const line = /^[\ufeff\0]* ?\{/.test(text) ? parseLine(text) : undefined;
    for (const { format, journal: known } of line ? SOURCES : []) {
      const journal = await known?.load();
      if (line && journal?.owns(line)) return { format, journal };
    }
  }
  return undefined;
}

/** Reads until it is known whose journal the text is, if it is one. */
export async function findJournal(texts: AsyncIterable<string>): Promise<Found | undefined> {
  let [begun, lines, characters] = ["", 0, 0];
  for await (const text of texts) {
    const [first = "", ...rest] = text.split(LINE_END, SOUGHT.lines + 1);
    const ended = [begun + first, ...rest];
    begun = ended.pop() ?? "";
    [lines, characters] = [lines + ended.length, characters + text.length];
    const owner = await ownerOf(ended);
    if (owner || lines >= SOUGHT.lines || characters > SOUGHT.characters) return owner;
  }
  return ownerOf([begun]);
}

export interface JournalResult {
  sessions: ImportResult[];
  skipped: [what: string, lines: number][];
}

/** `onPartWritten` is awaited before a batch that is not the last. */
export async function importJournal(
  db: Database,
  fileName: string,
  { format, journal }: Found,
  texts: AsyncIterable<string>,
  restores: RestoreLevel,
  onPartWritten: () => Promise<void>,
): Promise<JournalResult> {
  const reading = startReading(format, journal, { state: journal.begin(fileName) });
  const sessions = new Map<SessionId, ImportResult>();
  const skipped = new Map<string, number>();
  const noteRead = createGarbagePacer();

  async function write(): Promise<void> {
    const patches = reading.take();
    for (const [what, count] of patches.skipped) countSkipped(skipped, what, count);
    for (const result of await importPatches(db, patches, { now: Date.now(), restores })) {
      const before = sessions.get(result.sessionId);
      for (const count of ["added", "updated", "unchanged", "deleted"] as const) result[count] += before?.[count] ?? 0;
      sessions.set(result.sessionId, result);
    }
  }

  let unwritten = 0;
  for await (const text of texts) {
    if (unwritten >= BATCH) {
      await onPartWritten();
      await write();
      unwritten = 0;
    }
    reading.feed(text);
    noteRead(text.length);
    unwritten += text.length;
  }
  const isCutOff = reading.end();
  await write();
  if (isCutOff) countSkipped(skipped, CUT_OFF);
  return { sessions: [...sessions.values()], skipped: [...skipped] };
}
