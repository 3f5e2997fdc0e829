// Every trigger stores a wish to flush. The planner alone turns wishes into outbox rows.

import type { Context } from "../loops/context";
import { editSessions, transact } from "../store/edit";
import { unqueue } from "../store/outbox";
import { idsWithPending } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { FlushReason } from "../transcript/records";

export async function flush(ctx: Context, ids: SessionId[], reason: FlushReason): Promise<void> {
  await editSessions(ctx.db, ids, ctx.now(), (session, { now }) => {
    session.wish = { reason, at: now, patient: false };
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
