// What the steps of a withdrawal share. `withdraw.ts` describes their order.

import type { DeliveryContext } from "../delivery/context";
import type { HeldLock, ServerLock } from "../delivery/server-lock";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import type { Config, Connection } from "../settings/settings";
import { editSessions, editTransaction } from "../store/edit/edit";
import { clearBeforeTakeBack, undoKeepingLocal } from "../store/withdrawal/keep-local";
import type { Session } from "../transcript/session";
import type { WithdrawalJob } from "../transcript/withdrawal";

export interface WithdrawalContext {
  ctx: DeliveryContext;
  config: Config;
  connection: Connection;
  server: Destination;
  serverLock: ServerLock;
  heldLock: HeldLock;
  session: Session;
  job: WithdrawalJob;
}

/** The number of milliseconds until the next step. */
export type DelayMs = number;

/** Updates the job, or ends it if there is no `patch`. Does nothing if a newer job has replaced it. */
export async function changeJob(
  { db, now }: DeliveryContext,
  { id, withdrawing }: Session,
  patch?: Partial<WithdrawalJob>,
): Promise<void> {
  await editSessions(db, [id], now(), (session) => {
    if (session.withdrawing && session.withdrawing.id === withdrawing?.id)
      session.withdrawing = patch && { ...session.withdrawing, failure: undefined, ...patch };
  });
}

/** Ends a job that the user has cancelled. If it removed nothing, the session is as it was before. */
export function dropJob(ctx: DeliveryContext, session: Session): Promise<void> {
  return editTransaction(ctx.db, async () => {
    await changeJob(ctx, session);
    await undoKeepingLocal(ctx.db, session.id, ctx.now());
  });
}

export const stop = ({ ctx, session }: WithdrawalContext): Promise<DelayMs> =>
  changeJob(ctx, session, { ending: "stop" }).then(() => 0);

export async function finish({
  ctx,
  config,
  heldLock,
  session,
  job: { id, kind, destination },
}: WithdrawalContext): Promise<DelayMs> {
  const withdrawal = { id, kind, done: true };
  if (!(await heldLock.announce(session.id, withdrawal))) return config.settings.delays.retryMs;
  await editTransaction(ctx.db, async () => {
    await editSessions(ctx.db, [session.id], ctx.now(), (stored, { now }) => {
      Object.assign(stored, { withdrawal, foreignRows: undefined, removalCheck: { destination, at: now } });
    });
    if (kind === "take back") await clearBeforeTakeBack(ctx.db, session.id, ctx.now());
    await changeJob(ctx, session);
  });
  const sessionId = session.id;
  const sent = plural(session.counts.committed, "message");
  if (kind === "replace")
    ctx.log({ code: "session.replaced", sessionId, message: `Replaced on the server, with ${sent}` });
  else
    ctx.log({ code: "session.taken-back", sessionId, message: "Taken back from the server, and private from now on" });
  return 0;
}
