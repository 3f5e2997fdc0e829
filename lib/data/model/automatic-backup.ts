// The state of the backup that Keptlog keeps through the companion.

import type { BackupFolder } from "../../connection/backup-protocol";
import type { SessionId } from "../../transcript/ids";

export interface BackupStatus {
  /** The name of this install's backup. */
  name: string;
  /** Absent until the companion has created it. */
  folder?: string;
  savedAt?: number;
  /** When every file was last checked for damage. */
  checkedAt?: number;
  /** Why the last write failed. */
  failure?: string;
  /** The backups of other installs on this computer, newest first. */
  others: BackupFolder[];
}

/** Stands in the queue for the memories, which share one file. No session has an empty id. */
export const MEMORIES = "";

/** Something that the backup does not reflect yet. */
export interface BackupTask {
  id: SessionId | typeof MEMORIES;
  /** "pruned" means by the retention limits, and "deleted" by the user. Both come with a "changed" task. */
  event: "changed" | "pruned" | "deleted";
  at: number;
  /** Differs for each write, so that a change during a backup is not taken for done. */
  token: number;
}

export const newBackupTask = (id: BackupTask["id"], event: BackupTask["event"], at: number): BackupTask => ({
  id,
  event,
  at,
  token: Math.random(),
});
