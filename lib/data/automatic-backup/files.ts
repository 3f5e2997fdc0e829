// Names and writes the files of the automatic backup. Each is gzipped JSON Lines: a first line with the backup's format
// and version, and then the same lines as in a backup that the user saves.

import { concatUint8Arrays, uint8ArrayToBase64 } from "uint8array-extras";
import {
  BACKUP_CHUNK_BYTES,
  type BackupFile,
  MEMORIES_FILE,
  SESSION_FILE_PREFIX,
} from "../../connection/backup-protocol";
import type { Companion } from "../../sources/jsonl/companion-client";
import { jsonLines } from "../../sources/jsonl/reader";
import type { Database } from "../../store/core/database";
import { hash64 } from "../../transcript/hash";
import { type BackupTask, MEMORIES } from "../model/automatic-backup";
import { BACKUP_FORMAT, BACKUP_VERSION } from "../model/backup-format";
import { toByteStream } from "../output";
import { memoryLines, sessionLines, tombstoneLines } from "../write-backup";

/** The user has deleted the backup's folder. */
export class FolderGone extends Error {}

/** The hash tells ids apart that differ only in case, or in characters that a file's name cannot have. */
export const backupPathOf = (id: BackupTask["id"]): string =>
  id === MEMORIES
    ? MEMORIES_FILE
    : `${SESSION_FILE_PREFIX}${id.replace(/[^\w-]/g, "_").slice(0, 80)}-${hash64(id)}.jsonl.gz`;

export async function* linesOfTask(db: Database, id: BackupTask["id"]): AsyncGenerator<object[]> {
  yield [{ format: BACKUP_FORMAT, version: BACKUP_VERSION }];
  if (id === MEMORIES) return yield* memoryLines(db);
  yield await tombstoneLines(db, id);
  yield* sessionLines(db, id);
}

export async function writeBackupFile(
  companion: Companion,
  file: BackupFile,
  pages: AsyncIterable<object[]> | object[][],
): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    for await (const page of pages) yield jsonLines(page);
  }
  const reader = toByteStream(text()).pipeThrough(new CompressionStream("gzip")).getReader();
  let [pieces, length, offset]: [Uint8Array[], number, number] = [[], 0, 0];
  for (let isLast = false; !isLast; ) {
    const { done, value = new Uint8Array() } = await reader.read();
    pieces.push(value);
    length += value.length;
    isLast = done;
    if (!isLast && length < BACKUP_CHUNK_BYTES) continue;
    const bytes = uint8ArrayToBase64(concatUint8Arrays(pieces));
    if ((await companion.ask("writeBackupFile", file, offset, bytes, isLast)) === "gone") throw new FolderGone();
    [pieces, length, offset] = [[], 0, offset + length];
  }
}

export async function listBackupFiles(companion: Companion, backup: string): Promise<string[]> {
  const paths: string[] = [];
  for (;;) {
    const page = await companion.ask("listBackupFiles", backup, paths.at(-1) ?? "");
    if (page.length === 0) return paths;
    paths.push(...page);
  }
}
