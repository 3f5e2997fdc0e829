// What the steps of a take-back or a replacement share. `withdraw.ts` gives their order.

import type { DeliveryContext } from "../delivery/context";
import type { Turn, Turns } from "../delivery/turns";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import type { Config, Connection } from "../settings/settings";
import { editSessions, transact } from "../store/edit";
import { forgetBeforeTakeBack, undoKeepingLocal } from "../store/keep-local";
import type { Session, WithdrawalJob } from "../transcript/records";

export interface Work {
  ctx: DeliveryContext;
  config: Config;
  connection: Connection;
  server: Destination;
  turns: Turns;
  turn: Turn;
  session: Session;
  job: WithdrawalJob;
}

/** In how many milliseconds to go on. */
export type Pause = number;

/** With no patch, ends the job. A new one that has taken its place is left alone. */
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

/** Ends a job that the user has given up. If it has removed nothing, all is as it was before. */
export function dropJob(ctx: DeliveryContext, session: Session): Promise<void> {
  return transact(ctx.db, async () => {
    await changeJob(ctx, session);
    await undoKeepingLocal(ctx.db, session.id, ctx.now());
  });
}

export const stop = ({ ctx, session }: Work): Promise<Pause> =>
  changeJob(ctx, session, { ending: "stop" }).then(() => 0);

export async function finish({ ctx, config, turn, session, job: { id, kind, destination } }: Work): Promise<Pause> {
  const withdrawal = { id, kind, done: true };
  if (!(await turn.announce(session.id, withdrawal))) return config.settings.delays.retryMs;
  await transact(ctx.db, async () => {
    await editSessions(ctx.db, [session.id], ctx.now(), (stored, { now }) => {
      Object.assign(stored, { withdrawal, foreignRows: undefined, removalCheck: { destination, at: now } });
    });
    if (kind === "take back") await forgetBeforeTakeBack(ctx.db, session.id, ctx.now());
    await changeJob(ctx, session);
  });
  const sessionId = session.id;
  const sent = plural(session.counts.committed, "message");
  if (kind === "replace")
    ctx.log({ code: "session.replaced", sessionId, message: `Replaced on the server, with ${sent}` });
  else ctx.log({ code: "session.taken-back", sessionId, message: "Taken back from the server, and local from now on" });
  return 0;
}
