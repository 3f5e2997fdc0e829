import type { Progress } from "../../jobs/model/progress";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";
import { deleteMeta, getMeta, type QueuedDeletion, setMeta } from "../core/meta";

export const isQueuedForDeletion = async (db: Database, ids: SessionId[]): Promise<boolean> =>
  !!(await getMeta(db, "deletionQueue"))?.some(({ id }) => ids.includes(id));

/** Stores the queue, and apart from it the progress, which pages read often. */
export function changeDeletionQueue(
  db: Database,
  change: (queue: QueuedDeletion[]) => QueuedDeletion[],
  progress?: (left: number) => Omit<Progress, "left">,
): Promise<void> {
  return db.transaction("rw", db.meta, async () => {
    const queue = change((await getMeta(db, "deletionQueue")) ?? []);
    const left = queue.length;
    if (left === 0) await Promise.all([deleteMeta(db, "deletionQueue"), deleteMeta(db, "deletion")]);
    else
      await Promise.all([setMeta(db, "deletionQueue", queue), setMeta(db, "deletion", { left, ...progress?.(left) })]);
  });
}
