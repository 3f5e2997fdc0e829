// Every flush trigger stores a flush request on the session. Only the planner turns those requests into outbox rows.

import type { JobContext } from "../jobs/context";
import { changeMeta, getMeta } from "../store/core/meta";
import { getSessions, idsWithPending } from "../store/core/sessions";
import { unqueue } from "../store/delivery/outbox";
import { editSessions, editTransaction } from "../store/edit/edit";
import type { SessionId } from "../transcript/ids";
import type { FlushReason } from "../transcript/session";

/** Limits on requests for sessions that are not stored yet. A tab can show a session that is never recorded. */
const EARLY = { most: 200, forMs: 86_400_000 };

export function flush({ db, now }: JobContext, ids: SessionId[], reason: FlushReason): Promise<void> {
  return editTransaction(db, async () => {
    const [at, unknown] = [now(), new Set(ids)];
    await editSessions(db, ids, at, (session) => {
      session.wish = { reason, at, patient: false };
      unknown.delete(session.id);
    });
    if (unknown.size === 0) return;
    const added = Array.from(unknown, (id) => ({ id, reason, at }));
    await changeMeta(db, "earlyFlushes", (before = []) =>
      [...before.filter(({ id }) => !unknown.has(id)), ...added].slice(-EARLY.most),
    );
  });
}

/** Applies the early flush requests whose sessions have now been stored. */
export async function applyEarlyFlushes(ctx: JobContext): Promise<void> {
  const { db } = ctx;
  const early = (await getMeta(db, "earlyFlushes")) ?? [];
  if (early.length === 0) return;
  const sessions = await getSessions(
    db,
    early.map(({ id }) => id),
  );
  const stored = new Set(sessions.flatMap(({ id, last }) => (last ? id : [])));
  const isOver = ({ id, at }: (typeof early)[number]): boolean => stored.has(id) || at + EARLY.forMs < ctx.now();
  if (!early.some(isOver)) return;
  await editTransaction(db, async () => {
    for (const { id, reason } of early.filter((one) => stored.has(one.id))) await flush(ctx, [id], reason);
    await changeMeta(db, "earlyFlushes", (all) => all?.filter((one) => !isOver(one)));
  });
}

export async function flushAll(ctx: JobContext, reason: FlushReason): Promise<void> {
  await flush(ctx, await idsWithPending(ctx.db), reason);
}

/** Takes a session's messages off the outbox, and requests a flush so that they are queued again in order. */
export function requeue(ctx: JobContext, id: SessionId, reason: FlushReason): Promise<void> {
  return editTransaction(ctx.db, async () => {
    await unqueue(ctx.db, id);
    await flush(ctx, [id], reason);
  });
}
