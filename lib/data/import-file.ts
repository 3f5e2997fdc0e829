import { number } from "../format/units";
import { TRANSCRIPT_LOCATIONS } from "../sources/agents";
import { FILE_LIMIT, readSessionFile, refuseBinary } from "../sources/import/read-file";
import { kindOfPicked } from "../sources/jsonl/paths";
import type { Database } from "../store/core/database";
import { changeMeta } from "../store/core/meta";
import { importSessions } from "../store/data/import";
import { restoreLevelOf } from "../store/edit/edit";
import { readText, Undecodable } from "./file-text";
import { detectJsonlFormat, type FileImportResult, importJsonl } from "./import-jsonl";
import { BACKUP_FORMAT } from "./model/backup-format";

type OnProgress = (share: number) => void;

/** "doubtful" means that the import stopped at bytes which are not text. It is public, as `data-import`. */
export type ImportOutcome = ({ kind: "imported" } & FileImportResult) | { kind: "doubtful" } | { kind: "backup" };

/** The user's choices after a first attempt. */
export interface ImportChoices {
  /** Import the file even if some bytes cannot be decoded. */
  asItIs?: boolean;
  /** Also import the messages that were deleted in Keptlog. */
  withDeleted?: boolean;
}

const tooLarge = (has: string): Error =>
  new Error(`The file has ${has} bytes, and the limit is ${FILE_LIMIT / 1e6} MB (${number(FILE_LIMIT)} bytes).`);

async function wholeText(file: File, asItIs: boolean): Promise<string> {
  if (file.size > FILE_LIMIT) throw tooLarge(number(file.size));
  const { value: start = "" } = await readText(file, true).next();
  refuseBinary(start);
  let text = "";
  for await (const piece of readText(file, asItIs)) {
    text += piece;
    if (text.length > FILE_LIMIT) throw tooLarge("unpacked to more");
  }
  return text;
}

/** An export is read and validated completely before any of it is written. */
async function importExport(
  db: Database,
  file: File,
  { asItIs = false, withDeleted }: ImportChoices,
  onProgress: OnProgress,
  onWriting: () => Promise<void>,
): Promise<FileImportResult> {
  const text = await wholeText(file, asItIs);
  // Old versions of the agents leave empty transcript files behind.
  if (!text.trim() && kindOfPicked(TRANSCRIPT_LOCATIONS, [file.name])) return { sessions: [], skipped: [] };
  const sessions = await readSessionFile(text);
  await onWriting();
  return {
    sessions: await importSessions(
      db,
      sessions,
      { now: Date.now(), restores: restoreLevelOf(withDeleted) },
      onProgress,
    ),
    skipped: [],
  };
}

async function isBackup(file: File): Promise<boolean> {
  const { value: start = "" } = await readText(file, true).next();
  return start.slice(0, 100).includes(`"format":"${BACKUP_FORMAT}"`);
}

export async function importFile(
  db: Database,
  file: File,
  choices: ImportChoices,
  onProgress: OnProgress,
): Promise<ImportOutcome> {
  const { name } = file;
  if (TRANSCRIPT_LOCATIONS.some(({ credentialFiles: logins }) => logins.includes(name)))
    throw new Error("A file of this name holds an agent's login, so it was not opened.");
  let isNoted = false;
  // Records the file's name until its import ends, so that an interrupted import is reported until the file is imported
  // again.
  async function onWriting(): Promise<void> {
    if (!isNoted) await changeMeta(db, "importing", (names = []) => [...new Set([...names, name])]);
    isNoted = true;
  }
  try {
    const source = await detectJsonlFormat(readText(file, true));
    if (!source && (await isBackup(file))) return { kind: "backup" };
    const result = source
      ? await importJsonl(
          db,
          name,
          source,
          readText(file, !!choices.asItIs, onProgress),
          restoreLevelOf(choices.withDeleted),
          onWriting,
        )
      : await importExport(db, file, choices, onProgress, onWriting);
    if (isNoted) await changeMeta(db, "importing", (names = []) => names.filter((other) => other !== name));
    return { kind: "imported", ...result };
  } catch (error) {
    if (error instanceof Undecodable) return { kind: "doubtful" };
    throw error;
  }
}
