// Joins the files of an automatic backup into one ordinary backup, which is then checked and restored like any other.

import { ARCHIVES_SUFFIX, SETTINGS_FILE } from "../../connection/backup-protocol";
import { defaultSettings } from "../../settings/settings";
import { DamagedCompression, isGzip } from "../../sources/import/decompress";
import { decodeChunk } from "../../sources/jsonl/companion-client";
import { jsonLines } from "../../sources/jsonl/reader";
import { readText } from "../file-text";
import { BACKUP_FORMAT, BACKUP_VERSION, type BackupHeader, type BackupLine } from "../model/backup-format";
import { toByteStream } from "../output";
import { readHeader, textLines } from "../read-backup";

/** Null for a file that cannot be read. */
export type BackupChunk = { bytes: string; atEnd: boolean } | null;

export interface BackupSource {
  savedAt: number;
  paths: string[];
  read(wanted: { path: string; offset: number }[]): Promise<BackupChunk[]>;
}

export interface AssembledBackup {
  bytes: ReadableStream<Uint8Array>;
  /** The files that were left out. Complete once `bytes` has ended. */
  damaged: string[];
}

/** The first chunks of this many files fit in one message from the background. */
const FILES_IN_READ = 25;

/** A session's current file comes before its archives, and those go from newest to oldest, so the latest state wins. */
function inRestoreOrder(paths: string[]): string[] {
  const isArchive = (path: string): boolean => path.includes(`${ARCHIVES_SUFFIX}/`);
  const sorted = paths.filter((path) => path !== SETTINGS_FILE).sort();
  return [...sorted.filter((path) => !isArchive(path)), ...sorted.filter(isArchive).reverse()];
}

/** Undefined if the file cannot be read to its end, or its checksum does not match. */
async function checkedFile(source: BackupSource, path: string, first?: BackupChunk): Promise<Blob | undefined> {
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  for (let [chunk, offset] = [first, 0]; ; [chunk] = await source.read([{ path, offset }])) {
    if (!chunk) return undefined;
    const bytes = decodeChunk(chunk);
    pieces.push(bytes);
    offset += bytes.length;
    if (chunk.atEnd) break;
  }
  const file = new Blob(pieces);
  if (!pieces[0] || !isGzip(pieces[0])) return undefined;
  try {
    for await (const _ of readText(file, true));
  } catch (error) {
    if (error instanceof DamagedCompression) return undefined;
    throw error;
  }
  return file;
}

/** Without the backup's privacy rules, delivery is paused until the user has entered them again. */
const headerWithoutRules = (createdAt: number): BackupHeader => ({
  format: BACKUP_FORMAT,
  version: BACKUP_VERSION,
  createdAt,
  config: { installedAt: createdAt, settings: { ...defaultSettings(), paused: true }, connection: null },
});

export function assembleBackup(source: BackupSource, onProgress: (share: number) => void): AssembledBackup {
  const damaged: string[] = [];

  async function header(): Promise<BackupHeader> {
    const [first] = await source.read([{ path: SETTINGS_FILE, offset: 0 }]);
    const file = await checkedFile(source, SETTINGS_FILE, first);
    if (file) return { ...readHeader(JSON.parse((await textLines(file).next()).value)), createdAt: source.savedAt };
    damaged.push(SETTINGS_FILE);
    return headerWithoutRules(source.savedAt);
  }

  async function* files(): AsyncGenerator<Blob> {
    const paths = inRestoreOrder(source.paths);
    for (let at = 0; at < paths.length; at += FILES_IN_READ) {
      onProgress(at / paths.length);
      const batch = paths.slice(at, at + FILES_IN_READ);
      const firstChunks = await source.read(batch.map((path) => ({ path, offset: 0 })));
      for (const [i, path] of batch.entries()) {
        const file = await checkedFile(source, path, firstChunks[i]);
        if (file) yield file;
        else damaged.push(path);
      }
    }
  }

  async function* text(): AsyncGenerator<string> {
    yield jsonLines([await header()]);
    let count = 0;
    for await (const file of files()) {
      const lines = textLines(file);
      // No file has a newer version than the settings, which are written first.
      await lines.next();
      for await (const line of lines) {
        count++;
        yield `${line}\n`;
      }
    }
    yield jsonLines([{ kind: "end", lines: count } satisfies BackupLine]);
  }

  return { bytes: toByteStream(text()).pipeThrough(new CompressionStream("gzip")), damaged };
}
