// Every trigger stores a wish to flush. The planner alone turns wishes into outbox rows.

import type { Context } from "../loops/context";
import { editSessions, transact } from "../store/edit";
import { changeMeta, getMeta } from "../store/meta";
import { unqueue } from "../store/outbox";
import { getSessions, idsWithPending } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { FlushReason } from "../transcript/records";

/** A tab can show a session that is never recorded, so a flush of one that is not stored is kept only this long. */
const EARLY = { most: 200, forMs: 86_400_000 };

export function flush({ db, now }: Context, ids: SessionId[], reason: FlushReason): Promise<void> {
  return transact(db, async () => {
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

/** Flushes the sessions that have been stored since that was asked for. */
export async function takeUpEarlyFlushes(ctx: Context): Promise<void> {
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
  await transact(db, async () => {
    for (const { id, reason } of early.filter((one) => stored.has(one.id))) await flush(ctx, [id], reason);
    await changeMeta(db, "earlyFlushes", (all) => all?.filter((one) => !isOver(one)));
  });
}

export async function flushAll(ctx: Context, reason: FlushReason): Promise<void> {
  await flush(ctx, await idsWithPending(ctx.db), reason);
}

/** Has all that is pending of a session planned afresh, in order. */
export function requeue(ctx: Context, id: SessionId, reason: FlushReason): Promise<void> {
  return transact(ctx.db, async () => {
    await unqueue(ctx.db, id);
    await flush(ctx, [id], reason);
  });
}
