// Takes a session back from the server, or replaces it there. The job is stored on the session's row, and each step is
// idempotent.
// 1. asked: record the withdrawal in the lease file, under the server lock. From then on no other install writes to the
//    session.
// 2. announced: wait for requests in flight and for extractions. If the server has exactly what the user reviewed, save
//    its files and remove our receipts.
// 3. removing: delete the session and confirm that it is gone, then its vault entries, then the chosen memories.
// 4. sending, for a replacement: deliver the session again, before any install whose rules might let a secret through.
// An unanswered delete request is waited out before the withdrawal is marked done, or anything is sent.

import { applyNewWithdrawal } from "../delivery/apply-withdrawals";
import type { DeliveryContext } from "../delivery/context";
import { maySendTo } from "../delivery/model/outbox-row";
import type { Config } from "../settings/settings";
import { getMessage, pendingIdsOf } from "../store/core/messages";
import { unblock } from "../store/delivery/outbox";
import { editSessions, editTransaction } from "../store/edit/edit";
import { byPosition } from "../transcript/ids";
import { isTakenBack, type Session } from "../transcript/session";
import type { Withdrawal, WithdrawalJob } from "../transcript/withdrawal";
import { changeJob, type DelayMs, dropJob, finish, type WithdrawalContext } from "./job";
import { canCancel } from "./model/withdrawal";
import { prepare } from "./prepare";
import { remove } from "./remove";

async function announce({ ctx, config, heldLock, session, job }: WithdrawalContext): Promise<DelayMs> {
  const recorded = heldLock.withdrawalOf(session.id);
  // The install whose withdrawal we take over may have a delete request in flight.
  if (recorded && !recorded.done && recorded.id !== job.id)
    await changeJob(ctx, session, { unanswered: (job.unanswered ?? 0) + 1 });
  if (!(await heldLock.announce(session.id, { id: job.id, kind: job.kind }))) return config.settings.delays.retryMs;
  if (job.step === "asked") await changeJob(ctx, session, { step: "announced" });
  return 0;
}

/**
 * Ends a cancelled or stopped job. An earlier take-back stays in force. Otherwise the lease file gets a finished
 * replacement, which blocks nothing and makes other installs verify the session.
 */
async function endEarly({ ctx, config, serverLock, heldLock, session, job }: WithdrawalContext): Promise<DelayMs> {
  const { retryMs, resendWaitMs } = config.settings.delays;
  const isAnnounced = heldLock.withdrawalOf(session.id)?.id === job.id;
  const remainingMs = isAnnounced && job.unanswered ? serverLock.wait([job.id, job.unanswered], resendWaitMs) : 0;
  if (remainingMs > 0) return remainingMs;
  const earlier = isTakenBack(session) ? session.withdrawal : undefined;
  const recorded: Withdrawal = {
    ...(earlier ?? { kind: "replace", done: true, cancelled: job.ending === "cancel" || undefined }),
    id: job.id,
  };
  if (isAnnounced && !(await heldLock.announce(session.id, recorded))) return retryMs;
  await editTransaction(ctx.db, async () => {
    if (isAnnounced) await editSessions(ctx.db, [session.id], ctx.now(), (stored) => (stored.withdrawal = recorded));
    await (job.ending === "stop" ? changeJob(ctx, session, { step: "stopped" }) : dropJob(ctx, session));
    await unblock(ctx.db, session.id);
  });
  const message = "Stopped: the server holds rows that would not return, and that you have not seen";
  if (job.ending === "stop") ctx.log({ code: "withdrawal.stopped", sessionId: session.id, message });
  return 0;
}

/** Whether the job cannot continue until something else happens, such as a delivery or a user's command. */
export async function isWaitingForOthers(
  { db }: DeliveryContext,
  config: Config,
  session: Session,
  job: WithdrawalJob,
): Promise<boolean> {
  if (canCancel(job)) return job.kind === "replace" && !maySendTo(job.destination, config);
  if (job.step !== "sending" || !job.through) return job.step === "stopped";
  const [id] = await pendingIdsOf(db, session.id);
  const first = id && (await getMessage(db, session.id, id));
  return !!first && byPosition(first, job.through) <= 0;
}

/** Runs one step. The caller must have the session's lock and the server lock. */
export async function runWithdrawalStep(work: WithdrawalContext): Promise<DelayMs> {
  const { ctx, heldLock, session, job } = work;
  const recorded = heldLock.withdrawalOf(session.id);
  if (job.ending) return endEarly(work);
  if (recorded?.id !== job.id) {
    const isNew = await applyNewWithdrawal(ctx, job.destination, session, recorded);
    // The later request wins, except that a replacement never overrides a take-back which its user has not seen.
    const isSuperseded =
      job.step === "asked" ? isNew && recorded?.kind === "take back" && job.kind === "replace" : !!recorded;
    if (!isSuperseded) return announce(work);
    await changeJob(ctx, session);
    ctx.log({ code: "withdrawal.stopped", sessionId: session.id, message: "Another browser has taken this work over" });
    return 0;
  }
  if (job.step === "asked") return announce(work);
  if (job.step === "announced") return prepare(work);
  return job.step === "removing" && !recorded.done ? remove(work) : finish(work);
}
