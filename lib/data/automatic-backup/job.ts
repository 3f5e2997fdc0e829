// Keeps this install's backup up to date, with one file for each session.
// - The settings are written before any session, so the backup never has a session without the rules that cover it.
// - A task leaves the queue only after its file is in place, so a kill at any point repeats work and loses none.
// - A session that the retention limits remove stays in the backup. Only the user's own deletion removes it.

import { SETTINGS_FILE } from "../../connection/backup-protocol";
import { errorMessage, isStorageError } from "../../connection/failure";
import type { JobContext } from "../../jobs/context";
import { NEVER } from "../../jobs/loop";
import { createPacer } from "../../jobs/pacer";
import { type Companion, CompanionGone } from "../../sources/jsonl/companion-client";
import {
  backupTasksOf,
  changeBackupStatus,
  finishBackupTasks,
  newestInBackupQueue,
  queueForBackup,
} from "../../store/backup/queue";
import { getMeta, readConfig } from "../../store/core/meta";
import { allSessionIds } from "../../store/core/sessions";
import { tombstoneIds } from "../../store/core/tombstones";
import { type BackupTask, MEMORIES } from "../model/automatic-backup";
import { backupHeader } from "../write-backup";
import { backupPathOf, FolderGone, linesOfTask, listBackupFiles, writeBackupFile } from "./files";

const TASKS_IN_STEP = 300;
/** A session that keeps changing is written at most this often, and takes at most a fiftieth of the time. */
const MIN_REWRITE_MS = 2000;
const REST_FACTOR = 50;
const CHECK_EVERY_MS = 7 * 86_400_000;
const FILES_IN_CHECK = 50;

export interface BackupWriter {
  /** The job's step. With `isUrgent`, it also writes what would otherwise wait for a pause. */
  step(isUrgent?: boolean): Promise<number>;
  /** Makes the next steps look for missing and damaged files. */
  checkAgain(): void;
}

/** A writer lasts for one connection to the companion. Its steps must not overlap. */
export function createBackupWriter(ctx: JobContext, companion: Companion, backup: string): BackupWriter {
  const { db } = ctx;
  let isOpen = false;
  let writtenHeader = "";
  let isCheckRequested = false;
  /** The files that a running check has yet to read. */
  let unchecked: BackupTask["id"][] | undefined;
  /** When each file that was written, or has failed, may next be written. */
  const resting = new Map<string, number>();
  const failures = new Map<string, string>();

  /** Queues whatever has no file: everything at first, and later what the user has removed from the folder. */
  async function open(): Promise<void> {
    const { folder } = await companion.ask("openBackup", backup);
    const present = new Set(await listBackupFiles(companion, backup));
    const ids: BackupTask["id"][] = [MEMORIES, ...(await allSessionIds(db)), ...(await tombstoneIds(db))];
    const missing = ids.filter((id) => !present.has(backupPathOf(id)));
    await queueForBackup(db, missing, "changed", 0);
    await changeBackupStatus(db, { folder });
    const { checkedAt = 0 } = (await getMeta(db, "backup")) ?? {};
    if (isCheckRequested || checkedAt + CHECK_EVERY_MS < ctx.now())
      unchecked = ids.filter((id) => present.has(backupPathOf(id)));
    [isOpen, writtenHeader, isCheckRequested] = [true, "", false];
  }

  /** Queues the damaged ones among the next few files, while the browser still has good copies. */
  async function checkNext(ids: BackupTask["id"][]): Promise<void> {
    const next = ids.splice(-FILES_IN_CHECK);
    const damaged = await companion.ask("findDamagedFiles", backup, next.map(backupPathOf));
    await queueForBackup(
      db,
      next.filter((id) => damaged.includes(backupPathOf(id))),
      "changed",
      0,
    );
    if (ids.length > 0) return;
    unchecked = undefined;
    await changeBackupStatus(db, { checkedAt: ctx.now() });
  }

  const { pause } = createPacer();

  async function writeSettings(): Promise<boolean> {
    // A restore takes the backup's time from its folder.
    const header = await backupHeader(db, 0);
    if (JSON.stringify(header) === writtenHeader) return false;
    await writeBackupFile(companion, { backup, path: SETTINGS_FILE }, [[header]]);
    writtenHeader = JSON.stringify(header);
    return true;
  }

  async function write(id: BackupTask["id"], tasks: BackupTask[]): Promise<void> {
    const file = { backup, path: backupPathOf(id) };
    for (const { at } of tasks.filter(({ event }) => event === "pruned"))
      await companion.ask("archiveBackupFile", file, at);
    if (tasks.some(({ event }) => event === "deleted")) await companion.ask("removeBackupArchives", file);
    await writeBackupFile(companion, file, linesOfTask(db, id));
    await finishBackupTasks(db, tasks);
  }

  const concernsAllFiles = (error: unknown): boolean =>
    error instanceof CompanionGone || error instanceof FolderGone || isStorageError(error);

  /** Resolves with whether the file was written. One bad file never stops the others. */
  async function writeIfDue(id: BackupTask["id"], isUrgent: boolean, retryMs: number): Promise<boolean> {
    const [tasks, began] = [await backupTasksOf(db, id), ctx.elapsed()];
    const isDeleted = tasks.some(({ event }) => event === "deleted") && !failures.has(id);
    if (resting.has(id) && !isUrgent && !isDeleted) return false;
    try {
      await write(id, tasks);
      failures.delete(id);
    } catch (error) {
      if (concernsAllFiles(error)) throw error;
      failures.set(id, errorMessage(error));
    }
    const restMs = failures.has(id) ? retryMs : Math.max(MIN_REWRITE_MS, REST_FACTOR * (ctx.elapsed() - began));
    resting.set(id, ctx.elapsed() + restMs);
    return !failures.has(id);
  }

  async function report(failure: string | undefined, hasWritten: boolean): Promise<void> {
    const before = (await getMeta(db, "backup"))?.failure;
    if (failure && !before) ctx.log({ code: "backup.failed", message: `Could not write the backup: ${failure}` });
    if (hasWritten || failure !== before)
      await changeBackupStatus(db, { failure, ...(hasWritten && { savedAt: ctx.now() }) });
  }

  async function work(isUrgent: boolean, retryMs: number): Promise<number> {
    if (!isOpen) await open();
    const hasNewSettings = await writeSettings();
    if (unchecked) await checkNext(unchecked);
    for (const [id, until] of resting) if (until <= ctx.elapsed()) resting.delete(id);
    // While the companion reads a backlog, the agents' own files still have everything.
    const isReading = !isUrgent && (await getMeta(db, "companion"))?.backlog !== undefined;
    const ids = isReading ? [] : await newestInBackupQueue(db, TASKS_IN_STEP);
    let written = 0;
    for (const id of ids) {
      if (!isUrgent) await pause();
      if (await writeIfDue(id, isUrgent, retryMs)) written++;
    }
    const [failure] = failures.values();
    await report(failure, hasNewSettings || written > 0);
    if (written > 0 || unchecked) return 0;
    return ctx.now() + Math.min(...ids.map((id) => (resting.get(id) ?? 0) - ctx.elapsed()));
  }

  return {
    checkAgain() {
      [isOpen, isCheckRequested] = [false, true];
    },
    async step(isUrgent = false) {
      const { backUpAutomatically, delays } = (await readConfig(db)).settings;
      if (!backUpAutomatically || companion.gone) return NEVER;
      try {
        return await work(isUrgent, delays.catchUpMs);
      } catch (error) {
        if (isStorageError(error)) throw error;
        if (error instanceof CompanionGone) return NEVER;
        isOpen = false;
        if (error instanceof FolderGone) return 0;
        await report(errorMessage(error), false);
        return ctx.now() + delays.catchUpMs;
      }
    },
  };
}
