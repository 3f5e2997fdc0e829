// Stores the files of the automatic backups, in folders that only the user can open. A file is written under a
// temporary name and then renamed, so a kill leaves its old content or its new.

import {
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  opendirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import {
  ARCHIVES_SUFFIX,
  BACKUP_CHUNK_BYTES,
  type BackupFile,
  type BackupRequests,
  SESSION_FILE_PREFIX,
} from "../lib/connection/backup-protocol";
import { PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from "./files";
import type { Folders } from "./folders";
import type { Handlers } from "./handlers";
import { bytesAt } from "./read";
import { runningCompanions } from "./running";

const FOLDER_NAME = /^\w[\w-]{0,99}$/;
const FILE_PATH = /^[\w-]{1,150}\.jsonl\.gz(?:\.pruned\/\d{1,16}\.jsonl\.gz)?$/;
/** An install writes one file at a time. */
const TEMPORARY = "unfinished";
/** This many of the longest paths fit in one message. */
const PATHS_IN_REPLY = 4000;
/** A larger file is replaced without being compared. */
const MAX_COMPARED_BYTES = 16_000_000;

function hasSessions(folder: string): boolean {
  const entries = opendirSync(folder);
  try {
    for (let entry = entries.readSync(); entry; entry = entries.readSync())
      if (entry.name.startsWith(SESSION_FILE_PREFIX)) return true;
    return false;
  } finally {
    entries.closeSync();
  }
}

function isSameContent(file: string, other: string): boolean {
  const { size } = statSync(other);
  const isComparable = size <= MAX_COMPARED_BYTES && statSync(file, { throwIfNoEntry: false })?.size === size;
  return isComparable && readFileSync(file).equals(readFileSync(other));
}

const isIntact = (file: string): Promise<boolean> =>
  pipeline(createReadStream(file), createGunzip().resume()).then(
    () => true,
    () => false,
  );

export function backupRequests({ backups, running }: Folders): Handlers<BackupRequests> {
  function folderOf(backup: string): string {
    if (!FOLDER_NAME.test(backup)) throw new Error("That is not the name of a backup");
    return join(backups, backup);
  }
  function fileOf({ backup, path }: BackupFile): string {
    if (!FILE_PATH.test(path)) throw new Error("That is not a file of a backup");
    return join(folderOf(backup), path);
  }

  return {
    openBackup(backup) {
      const folder = folderOf(backup);
      mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
      if (existsSync(join(folder, TEMPORARY))) rmSync(join(folder, TEMPORARY));
      return { folder };
    },
    listBackups() {
      const inUse = runningCompanions(running).map(({ backup }) => backup);
      const names = existsSync(backups) ? readdirSync(backups).filter((name) => FOLDER_NAME.test(name)) : [];
      return names.flatMap((name) => {
        const folder = folderOf(name);
        const stats = statSync(folder, { throwIfNoEntry: false });
        if (!stats?.isDirectory()) return [];
        const savedAt = Math.floor(stats.mtimeMs);
        return { name, folder, savedAt, hasSessions: hasSessions(folder), isInUse: inUse.includes(name) };
      });
    },
    listBackupFiles: (backup, after) =>
      readdirSync(folderOf(backup), { recursive: true, encoding: "utf8" })
        .map((path) => path.replaceAll(sep, "/"))
        .filter((path) => path > after && FILE_PATH.test(path))
        .sort()
        .slice(0, PATHS_IN_REPLY),
    writeBackupFile(name, offset, bytes, isLast) {
      const [file, temporary] = [fileOf(name), join(folderOf(name.backup), TEMPORARY)];
      if (!existsSync(dirname(temporary))) return "gone";
      if (offset > 0 && statSync(temporary).size !== offset) throw new Error("Another program writes to the backup");
      writeFileSync(temporary, Buffer.from(bytes, "base64"), { flag: offset > 0 ? "a" : "w", mode: PRIVATE_FILE });
      if (isLast && isSameContent(file, temporary)) rmSync(temporary);
      else if (isLast) replaceFile(file, temporary);
      return "written";
    },
    readBackupFile(name, offset) {
      const descriptor = openSync(fileOf(name), "r");
      try {
        const bytes = bytesAt(descriptor, offset, offset + BACKUP_CHUNK_BYTES);
        return { bytes: bytes.toString("base64"), atEnd: bytes.length < BACKUP_CHUNK_BYTES };
      } finally {
        closeSync(descriptor);
      }
    },
    async findDamagedFiles(backup, paths) {
      const intact = await Promise.all(paths.map((path) => isIntact(fileOf({ backup, path }))));
      return paths.filter((_, i) => !intact[i]);
    },
    archiveBackupFile(name, time) {
      const [file, archive] = [
        fileOf(name),
        fileOf({ ...name, path: `${name.path}${ARCHIVES_SUFFIX}/${time}.jsonl.gz` }),
      ];
      if (existsSync(archive) || !existsSync(file)) return;
      mkdirSync(dirname(archive), { recursive: true, mode: PRIVATE_FOLDER });
      renameSync(file, archive);
    },
    removeBackupArchives: (name) => rmSync(fileOf(name) + ARCHIVES_SUFFIX, { recursive: true, force: true }),
  };
}
