// The requests with which the extension keeps its automatic backup. The companion stores the files, and parses none.

export const SETTINGS_FILE = "settings.jsonl.gz";
export const MEMORIES_FILE = "memories.jsonl.gz";
export const SESSION_FILE_PREFIX = "session-";

/** A browser closes the connection if a message from the companion is over 1 MiB, and Base64 adds a third. */
export const BACKUP_CHUNK_BYTES = 600_000;

export interface BackupFolder {
  /** The folder's name, which identifies the install that writes it. */
  name: string;
  folder: string;
  /** When a file in it was last written. */
  savedAt: number;
  hasSessions: boolean;
  /** Its install is running now. */
  isInUse: boolean;
}

export interface BackupFile {
  /** The name of the backup's folder. */
  backup: string;
  /** Relative to that folder, with forward slashes. */
  path: string;
}

export interface BackupRequests {
  /** Creates the backup's folder if necessary, and removes what an interrupted write has left in it. */
  openBackup(backup: string): { folder: string };
  listBackups(): BackupFolder[];
  /** The next few paths in sorted order, after `after`. Empty at the end. */
  listBackupFiles(backup: string, after: string): string[];
  /** `bytes` is Base64. The last chunk replaces the file, in one step. "gone" means that the folder was deleted. */
  writeBackupFile(file: BackupFile, offset: number, bytes: string, isLast: boolean): "written" | "gone";
  readBackupFile(file: BackupFile, offset: number): { bytes: string; atEnd: boolean };
  /** Those of the paths that cannot be read, or whose gzip checksum is wrong. */
  findDamagedFiles(backup: string, paths: string[]): string[];
  /** Moves a file to `PATH.pruned/TIME.jsonl.gz`, where later writes do not replace it. Repeating this changes nothing. */
  archiveBackupFile(file: BackupFile, time: number): void;
  /** Removes everything that `archiveBackupFile` has kept of a file. */
  removeBackupArchives(file: BackupFile): void;
}

export const ARCHIVES_SUFFIX = ".pruned";
