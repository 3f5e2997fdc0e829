// Reads a backup line by line. It is read twice: first to validate all of it, and then to write it.

import * as v from "valibot";
import { field } from "../connection/fields";
import { configAfterRestore } from "../settings/after-restore";
import { DamagedCompression, isGzip } from "../sources/import/decompress";
import { createLineSplitter } from "../sources/jsonl/lines";
import { sourceOf } from "../sources/registry";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { createRestorer } from "../store/data/restore";
import { completeLine, upgradeHeader } from "../store/migrations/backup";
import type { MessageState } from "../transcript/counts";
import { isVisible } from "../transcript/message";
import { readText } from "./file-text";
import { createGarbagePacer } from "./garbage";
import {
  BACKUP_FORMAT,
  BACKUP_VERSION,
  type BackupHeader,
  type BackupLine,
  type BackupLineOf,
  createLineSchema,
  HeaderSchema,
} from "./model/backup-format";

/** A line is one message, and the largest event that is read from an engine is 128 MiB. */
const MAX_LINE_LENGTH = 400_000_000;
const isCounted = ({ message: { format, info } }: BackupLineOf<"message">): boolean =>
  isVisible({ about: info && sourceOf(format).interpreter.message(info) });

export interface BackupSummary extends Record<MessageState, number> {
  header: BackupHeader;
  sessions: number;
}

const NOT_A_BACKUP = "This is not a Keptlog backup. Choose the .jsonl.gz file as it was saved, without unpacking it.";
const damaged = (how: string): Error => new Error(`The backup is damaged: ${how}.`);

export async function* textLines(file: Blob, onProgress?: (share: number) => void): AsyncGenerator<string> {
  if (!isGzip(new Uint8Array(await file.slice(0, 2).arrayBuffer()))) throw new Error(NOT_A_BACKUP);
  const paceGarbage = createGarbagePacer();
  const splitter = createLineSplitter(MAX_LINE_LENGTH);
  try {
    for await (const text of readText(file, true, onProgress)) {
      paceGarbage(text.length);
      for (const line of splitter.push(text)) yield line ?? "";
      if (splitter.unfinished() === null) throw damaged("a line has no end");
    }
  } catch (error) {
    throw error instanceof DamagedCompression ? damaged("it is cut short, or its checksum does not match") : error;
  }
  const last = splitter.unfinished();
  if (last) yield last;
}

const Json = v.fallback(v.pipe(v.string(), v.parseJson()), undefined);

function checked<T>(schema: v.GenericSchema<unknown, T>, value: unknown, number: number): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw damaged(`line ${number} has no valid ${v.getDotPath(parsed.issues[0]) ?? "JSON"}`);
}

export function readHeader(value: unknown): BackupHeader {
  if (value === undefined) throw damaged("its first line is not JSON");
  if (field(value, "format") !== BACKUP_FORMAT)
    throw new Error("This is not a Keptlog backup, or its start is damaged.");
  const version = field(value, "version");
  if (typeof version === "number" && version > BACKUP_VERSION)
    throw new Error(
      `The backup is in format ${version}, from a newer Keptlog. This one reads up to format ${BACKUP_VERSION}: update it first.`,
    );
  return upgradeHeader(checked(HeaderSchema, value, 1));
}

async function open(
  file: Blob,
  onProgress: (share: number) => void,
): Promise<{ header: BackupHeader; lines: AsyncGenerator<[BackupLine, size: number]> }> {
  const texts = textLines(file, onProgress);
  const header = readHeader(v.parse(Json, (await texts.next()).value));
  async function* lines(): AsyncGenerator<[BackupLine, number]> {
    const schema = createLineSchema();
    let count = 0;
    let last: BackupLine | undefined;
    for await (const text of texts) {
      last = checked(schema, completeLine(header, v.parse(Json, text)), ++count + 1);
      yield [last, text.length];
    }
    if (last?.kind !== "end" || last.lines !== count - 1) throw damaged("lines are missing");
  }
  return { header, lines: lines() };
}

/** Validates the whole backup and writes nothing. Throws an error that names the cause if it cannot be restored. */
export async function inspectBackup(file: Blob, onProgress: (share: number) => void): Promise<BackupSummary> {
  const { header, lines } = await open(file, onProgress);
  const summary = { header, sessions: 0, pending: 0, committed: 0, local: 0 };
  // An automatic backup has a session twice if it continued after the retention limits had removed it.
  const ids = new Set<string>();
  for await (const [line] of lines) {
    if (line.kind === "session") summary.sessions = ids.add(line.session.id).size;
    if (line.kind === "message" && isCounted(line)) summary[line.message.state]++;
  }
  return summary;
}

export interface RestoreChoices {
  withSettings: boolean;
  /** Also restore what the user has deleted since the backup was made. */
  withDeleted?: boolean;
}

/** What a restore skipped because the user had deleted it. */
export interface StillDeleted {
  messages: number;
}

/**
 * Writes the backup's rows. The caller must have inspected it first, and must have the background apply its settings.
 */
export async function restoreBackup(
  db: Database,
  file: Blob,
  { withSettings, withDeleted }: RestoreChoices,
  now: number,
  onProgress: (share: number) => void,
): Promise<StillDeleted> {
  const { header, lines } = await open(file, onProgress);
  const after = configAfterRestore(await readConfig(db), header.config, withSettings);
  const { add, skippedAsDeleted } = await createRestorer(db, { header, after, withDeleted }, now);
  for await (const [line, size] of lines) await add(line, size);
  return { messages: [...skippedAsDeleted.values()].reduce((sum, count) => sum + count, 0) };
}
