// The queue of sessions that an import of an engine's history has yet to read. The import's progress is updated in the
// same transactions.

import type { BacklogRow, HistoryJob } from "../../recording/model/history";
import type { Database } from "../core/database";
import { getMeta, setMeta } from "../core/meta";

/** The first wanted row whose id comes after `after`. */
export const nextInBacklog = (
  db: Database,
  after: string,
  isWanted: (row: BacklogRow) => boolean,
): Promise<BacklogRow | undefined> => db.backlog.where(":id").above(after).filter(isWanted).first();

export const isBacklogEmpty = async (db: Database): Promise<boolean> =>
  (await db.backlog.limit(1).primaryKeys()).length === 0;

export function addToBacklog(db: Database, rows: BacklogRow[]): Promise<void> {
  return db.transaction("rw", db.backlog, db.meta, async () => {
    await db.backlog.bulkPut(rows);
    const total = await db.backlog.count();
    await setMeta(db, "history", { total, done: 0, failed: [], state: total > 0 ? "running" : "finished" });
  });
}

export function cancelBacklog(db: Database): Promise<void> {
  return db.transaction("rw", db.backlog, db.meta, async () => {
    const job = await getMeta(db, "history");
    await db.backlog.clear();
    if (job?.state === "running") await setMeta(db, "history", { ...job, state: "cancelled" });
  });
}

/**
 * Counts a session as done, or as failed if there is a `reason`. Resolves with the import's progress, unless it was
 * cancelled.
 */
export function takeOffBacklog(
  db: Database,
  { id, about }: BacklogRow,
  reason?: string,
): Promise<HistoryJob | undefined> {
  return db.transaction("rw", db.backlog, db.meta, async () => {
    const job = await getMeta(db, "history");
    if (!job || !(await db.backlog.get(id))) return undefined;
    await db.backlog.delete(id);
    if (reason) job.failed.push({ sessionId: id, title: about.title ?? id, reason });
    else job.done++;
    if (job.done + job.failed.length >= job.total) job.state = "finished";
    await setMeta(db, "history", job);
    return job;
  });
}
