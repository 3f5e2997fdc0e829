// Every trigger stores a wish to flush. The planner alone turns wishes into outbox rows.

import type { Context } from "../loops/context";
import { editSessions } from "../store/edit";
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
