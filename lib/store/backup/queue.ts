// The queue of what the automatic backup has yet to write. `track-changes.ts` adds the ordinary changes.

import { type BackupStatus, type BackupTask, newBackupTask } from "../../data/model/automatic-backup";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";
import { changeMeta, getMeta, readConfig } from "../core/meta";

export async function queueForBackup(
  db: Database,
  ids: BackupTask["id"][],
  event: BackupTask["event"],
  now: number,
): Promise<void> {
  await db.backupQueue.bulkPut(ids.map((id) => newBackupTask(id, event, now)));
}

/**
 * The most recently changed come first, so that history does not delay a running session. An index on the time would be
 * slower: Chromium keeps its deleted entries for a while, and a read steps over each one.
 */
export async function newestInBackupQueue(db: Database, limit: number): Promise<BackupTask["id"][]> {
  const tasks = (await db.backupQueue.toArray()).sort((a, b) => b.at - a.at);
  return [...new Set(tasks.map(({ id }) => id))].slice(0, limit);
}

export const backupTasksOf = (db: Database, id: BackupTask["id"]): Promise<BackupTask[]> =>
  db.backupQueue
    .where(":id")
    .between(...startingWith(id))
    .toArray();

export const countBackupTasks = (db: Database): Promise<number> => db.backupQueue.count();

/** A task that has been queued again meanwhile stays. */
export function finishBackupTasks(db: Database, tasks: BackupTask[]): Promise<void> {
  return db.transaction("rw", db.backupQueue, async () => {
    const stored = await db.backupQueue.bulkGet(tasks.map(({ id, event }) => [id, event]));
    const done = tasks.filter(({ token }, i) => stored[i]?.token === token);
    await db.backupQueue.bulkDelete(done.map(({ id, event }) => [id, event]));
  });
}

/** Whether the automatic backup is on, and lacks a change to one of these sessions. */
export async function awaitsBackup(db: Database, ids: SessionId[]): Promise<boolean> {
  const [{ settings }, companion, backup] = await Promise.all([
    readConfig(db),
    getMeta(db, "companion"),
    getMeta(db, "backup"),
  ]);
  if (!settings.backUpAutomatically || !companion || !backup?.folder) return false;
  return (await db.backupQueue.bulkGet(ids.map((id) => [id, "changed"]))).some((task) => task !== undefined);
}

export const changeBackupStatus = (db: Database, changes: Partial<BackupStatus>): Promise<void> =>
  changeMeta(db, "backup", (status) => status && { ...status, ...changes });
