// Deletes many sessions in the background. The request is stored, so it goes on after a restart.

import { errorMessage, isStorageError } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import { createTimeEstimator } from "../format/time-left";
import { NEVER } from "../jobs/loop";
import { createPacer } from "../jobs/pacer";
import type { Database } from "../store/core/database";
import { getMeta, type QueuedDeletion, readConfig } from "../store/core/meta";
import { changeDeletionQueue, isQueuedForDeletion } from "../store/data/deletion-queue";
import type { SessionId } from "../transcript/ids";
import { deleteFamily, logDeletion } from "./delete-session";

const SESSIONS_PER_STEP = 25;
const RETRY_MS = 15_000;

export async function startDeleting({ db }: DeliveryContext, ids: SessionId[], onServer: boolean): Promise<void> {
  const destination = onServer ? (await readConfig(db)).connection?.destination : undefined;
  if (onServer && !destination) throw new Error("No memory server is connected.");
  await changeDeletionQueue(db, (queue) => [
    ...new Map([...queue, ...ids.map((id) => ({ id, destination }))].map((one) => [one.id, one])).values(),
  ]);
}

export const stopDeleting = (db: Database): Promise<void> => changeDeletionQueue(db, () => []);

/** A session that cannot be deleted yet stays in the queue, and holds up no other. */
export function createDeleter(ctx: DeliveryContext): () => Promise<number> {
  const { db } = ctx;
  const [{ pause }, estimateTimeLeft] = [createPacer(), createTimeEstimator()];
  let deletedCount = 0;
  const failures = new Map<SessionId, { cause: string; retryAt: number }>();

  async function tryDeleting({ id, destination }: QueuedDeletion): Promise<SessionId[]> {
    try {
      if (destination && destination !== (await readConfig(db)).connection?.destination)
        throw new Error("The memory server that holds them is no longer connected.");
      const family = await ctx.keepAwake(() => deleteFamily(ctx, id, !!destination));
      failures.delete(id);
      return family;
    } catch (error) {
      if (isStorageError(error)) throw error;
      failures.set(id, { cause: errorMessage(error), retryAt: ctx.elapsed() + RETRY_MS });
      return [];
    }
  }

  return async () => {
    const queue = await getMeta(db, "deletionQueue");
    if (!queue) failures.clear();
    const retryAt = ({ id }: QueuedDeletion): number => failures.get(id)?.retryAt ?? 0;
    const due = (queue ?? []).filter((one) => retryAt(one) <= ctx.elapsed()).sort((a, b) => retryAt(a) - retryAt(b));
    if (due.length === 0) return queue ? ctx.now() + RETRY_MS : NEVER;
    const [deleted, destination] = [new Set<SessionId>(), due[0]?.destination];
    for (const one of due.filter((other) => other.destination === destination).slice(0, SESSIONS_PER_STEP)) {
      await pause();
      // The user may have pressed Stop. A failure ends the step too, so that it shows at once.
      const family = (await isQueuedForDeletion(db, [one.id])) ? await tryDeleting(one) : [];
      if (family.length === 0) break;
      for (const id of family) deleted.add(id);
    }
    if (deleted.size > 0) logDeletion(ctx, [...deleted], !!destination);
    deletedCount += deleted.size;
    const [failure] = failures.values();
    await changeDeletionQueue(
      db,
      (stored) => stored.filter(({ id }) => !deleted.has(id)),
      (left) => ({ failure: failure?.cause, msLeft: estimateTimeLeft(deletedCount, left, ctx.elapsed()) }),
    );
    return 0;
  };
}
