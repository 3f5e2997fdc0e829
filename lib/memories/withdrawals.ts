// Starts the take-backs and replacements that the user has agreed to, and keeps each moving.

import { newId } from "../alignment/lease";
import { maySendTo } from "../alignment/outbox-row";
import { type Consent, canCancel, refuseIfUnderWay } from "../alignment/withdrawal";
import { RequestFailure } from "../connection/failure";
import { connected, type DeliveryContext } from "../delivery/context";
import type { Turns } from "../delivery/turns";
import { NEVER } from "../loops/loop";
import { doubtAbout } from "../privacy/local";
import { editSessions, transact } from "../store/edit";
import { keepLocalToTakeBack } from "../store/keep-local";
import { readConfig, readMemoryStatus } from "../store/meta";
import { familyOf, getSession, getSessions, sessionsWithdrawing } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { Session, Withdrawal } from "../transcript/records";
import { advance, isParked } from "./withdraw";
import { changeJob, dropJob } from "./withdrawal-job";

/** Looking this often also keeps the background awake, whose next life would begin each wait anew. */
const LOOK_AGAIN_MS = 10_000;

/** Stores all of the jobs or none. */
export async function startWithdrawals(
  ctx: DeliveryContext,
  kind: Withdrawal["kind"],
  consents: Consent[],
): Promise<void> {
  const { db } = ctx;
  const { destination } = await connected(ctx);
  const byId = new Map(consents.map(({ sessionId, ...consent }) => [sessionId, consent]));
  await transact(db, async () => {
    await editSessions(db, byId.keys(), ctx.now(), (session, { config, now }) => {
      const consent = byId.get(session.id);
      if (!consent) return;
      refuseIfUnderWay(session, destination);
      const hindrance =
        doubtAbout(session, config) ?? (maySendTo(destination, config) ? undefined : "delivery is paused");
      if (kind === "replace" && hindrance) throw new Error(`It could not be sent again now: ${hindrance}.`);
      session.withdrawing = { ...consent, id: newId(ctx.random), kind, destination, at: now, step: "asked" };
    });
    if (kind === "take back") await keepLocalToTakeBack(db, [...byId.keys()], ctx.now());
  });
}

/** The session's lock keeps this from falling in the middle of a step. */
const cancelOne = (ctx: DeliveryContext, id: SessionId): Promise<void> =>
  ctx.lock(id, async () => {
    const [session, { connection }] = await Promise.all([getSession(ctx.db, id), readConfig(ctx.db)]);
    const job = session?.withdrawing;
    if (!job) return;
    if (job.step === "stopped" || job.destination !== connection?.destination) await dropJob(ctx, session);
    else if (canCancel(job)) await changeJob(ctx, session, { ending: "cancel" });
    else throw new Error("It has gone too far to be cancelled.");
  });

/** With those of its subagents that were asked for together with it, as far as they have not gone too far. */
export async function cancelWithdrawal(ctx: DeliveryContext, id: SessionId): Promise<void> {
  const [own, ...subagents] = await getSessions(ctx.db, await familyOf(ctx.db, id));
  await cancelOne(ctx, id);
  for (const { id: other, withdrawing: job } of subagents)
    if (job && job.at === own?.withdrawing?.at && canCancel(job)) await cancelOne(ctx, other);
}

/** Returns a step that takes each job that is due one step further. */
export function createWithdrawer(ctx: DeliveryContext, turns: Turns): () => Promise<number> {
  const { db } = ctx;
  /** By job, and by `elapsed`. */
  let dueAt = new Map<string, number>();

  /** Resolves with how long to leave it. */
  async function stepOf(id: SessionId): Promise<number> {
    const [config, session] = await Promise.all([readConfig(db), getSession(db, id)]);
    const [{ connection }, job] = [config, session?.withdrawing];
    if (!connection || !session || job?.destination !== connection.destination) return NEVER;
    if (await isParked(ctx, config, session, job)) return NEVER;
    const server = await ctx.destination(connection);
    const pause = await turns.using(server, job.destination, (turn) =>
      advance({ ctx, config, connection, server, turns, turn, session, job }),
    );
    return Math.min(pause ?? config.settings.delays.retryMs * (1 + ctx.random()), LOOK_AGAIN_MS);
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
        // Set first, so that a fault of our own in one job does not stop the others.
        pause = Math.min(settings.delays.retryMaxMs, LOOK_AGAIN_MS);
        dueAt.set(keyOf(session), ctx.elapsed() + pause);
        try {
          pause = await ctx.awake(() => ctx.lock(session.id, () => stepOf(session.id)));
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
