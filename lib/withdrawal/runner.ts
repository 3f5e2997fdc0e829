// Starts the withdrawals that the user has confirmed, and runs their steps.

import { RequestFailure } from "../connection/failure";
import { type DeliveryContext, requireConnection } from "../delivery/context";
import { newId } from "../delivery/model/lease";
import { maySendTo } from "../delivery/model/outbox-row";
import type { ServerLock } from "../delivery/server-lock";
import { NEVER } from "../jobs/loop";
import { whyPrivacyIsUnresolved } from "../privacy/local";
import { readConfig, readMemoryStatus } from "../store/core/meta";
import { getSession, getSessions, sessionsWithdrawing, sessionWithSubagents } from "../store/core/sessions";
import { editSessions, editTransaction } from "../store/edit/edit";
import { keepLocalToTakeBack } from "../store/withdrawal/keep-local";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import type { Withdrawal } from "../transcript/withdrawal";
import { changeJob, dropJob } from "./job";
import { type Consent, canCancel, refuseIfWithdrawing } from "./model/withdrawal";
import { isWaitingForOthers, runWithdrawalStep } from "./withdraw";

/** Polling this often also keeps the background alive. If it were suspended, each wait would start again from zero. */
const POLL_MS = 10_000;

/** Stores all of the jobs or none. */
export async function startWithdrawals(
  ctx: DeliveryContext,
  kind: Withdrawal["kind"],
  consents: Consent[],
): Promise<void> {
  const { db } = ctx;
  const { destination } = await requireConnection(ctx);
  const byId = new Map(consents.map(({ sessionId, ...consent }) => [sessionId, consent]));
  await editTransaction(db, async () => {
    await editSessions(db, byId.keys(), ctx.now(), (session, { config, now }) => {
      const consent = byId.get(session.id);
      if (!consent) return;
      refuseIfWithdrawing(session, destination);
      const blockedReason =
        whyPrivacyIsUnresolved(session, config) ?? (maySendTo(destination, config) ? undefined : "delivery is paused");
      if (kind === "replace" && blockedReason) throw new Error(`It could not be sent again now: ${blockedReason}.`);
      session.withdrawing = { ...consent, id: newId(ctx.random), kind, destination, at: now, step: "asked" };
    });
    if (kind === "take back") await keepLocalToTakeBack(db, [...byId.keys()], ctx.now());
  });
}

/** The session's lock prevents a cancellation in the middle of a step. */
const cancelOne = (ctx: DeliveryContext, id: SessionId): Promise<void> =>
  ctx.lock(id, async () => {
    const [session, { connection }] = await Promise.all([getSession(ctx.db, id), readConfig(ctx.db)]);
    const job = session?.withdrawing;
    if (!job) return;
    if (job.step === "stopped" || job.destination !== connection?.destination) await dropJob(ctx, session);
    else if (canCancel(job)) await changeJob(ctx, session, { ending: "cancel" });
    else throw new Error("It has gone too far to be cancelled.");
  });

/** Also cancels the withdrawals of its subagents that were requested with it, if they can still be cancelled. */
export async function cancelWithdrawal(ctx: DeliveryContext, id: SessionId): Promise<void> {
  const [own, ...subagents] = await getSessions(ctx.db, await sessionWithSubagents(ctx.db, id));
  await cancelOne(ctx, id);
  for (const { id: other, withdrawing: job } of subagents)
    if (job && job.at === own?.withdrawing?.at && canCancel(job)) await cancelOne(ctx, other);
}

/** Returns a step that advances each job that is due. */
export function createWithdrawalRunner(ctx: DeliveryContext, serverLock: ServerLock): () => Promise<number> {
  const { db } = ctx;
  /** When each job is due, by job id, on the `elapsed` clock. */
  let dueAt = new Map<string, number>();

  /** Resolves with the delay until the job's next step. */
  async function stepOf(id: SessionId): Promise<number> {
    const [config, session] = await Promise.all([readConfig(db), getSession(db, id)]);
    const [{ connection }, job] = [config, session?.withdrawing];
    if (!connection || !session || job?.destination !== connection.destination) return NEVER;
    if (await isWaitingForOthers(ctx, config, session, job)) return NEVER;
    const server = await ctx.destination(connection);
    const pause = await serverLock.using(server, job.destination, (heldLock) =>
      runWithdrawalStep({ ctx, config, connection, server, serverLock, heldLock, session, job }),
    );
    return Math.min(pause ?? config.settings.delays.retryMs * (1 + ctx.random()), POLL_MS);
  }

  async function noteFailure(session: Session, error: RequestFailure): Promise<void> {
    await changeJob(ctx, session, { failure: error.message });
    if (error.kind !== "unreachable")
      ctx.log({ code: "withdrawal.failed", sessionId: session.id, message: error.message });
  }

  return async () => {
    const { connection, settings } = await readConfig(db);
    if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
    const sessions = await sessionsWithdrawing(db, connection.destination);
    const keyOf = (session: Session): string => session.withdrawing?.id ?? "";
    dueAt = new Map(sessions.map((session) => [keyOf(session), dueAt.get(keyOf(session)) ?? 0]));
    let soonest = NEVER;
    for (const session of sessions) {
      let pause = (dueAt.get(keyOf(session)) ?? 0) - ctx.elapsed();
      if (pause <= 0) {
        // Set before the step runs, so that a bug in one job does not starve the others.
        pause = Math.min(settings.delays.retryMaxMs, POLL_MS);
        dueAt.set(keyOf(session), ctx.elapsed() + pause);
        try {
          pause = await ctx.keepAwake(() => ctx.lock(session.id, () => stepOf(session.id)));
          dueAt.set(keyOf(session), pause === NEVER ? 0 : ctx.elapsed() + pause);
        } catch (error) {
          if (!(error instanceof RequestFailure)) throw error;
          await noteFailure(session, error);
        }
      }
      soonest = Math.min(soonest, pause);
    }
    return soonest === 0 ? 0 : ctx.now() + soonest;
  };
}
