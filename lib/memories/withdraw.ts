// Taking a session back, and replacing it. The job lies on the session's row, and each step can be done again.
// 1. asked: our note goes on the server, under the turn. From then on no other install writes to the session.
// 2. announced: what was on its way has landed, and extractions have ended. If the server holds just what the user saw,
//    it is copied, and our receipts are withdrawn.
// 3. removing: the session is deleted and seen to be gone, then its entries in the vault, then the chosen memories.
// 4. sending, for a replacement: delivery sends it again, before any install whose rules might let a secret through.
// A request to delete that went unanswered is waited out before the note says "done", or anything is sent.

import { maySendTo } from "../alignment/outbox-row";
import { canCancel } from "../alignment/withdrawal";
import type { DeliveryContext } from "../delivery/context";
import { heed } from "../delivery/heed";
import type { Config } from "../settings/settings";
import { editSessions, transact } from "../store/edit";
import { getMessage, pendingIdsOf } from "../store/messages";
import { unblock } from "../store/outbox";
import { byPosition } from "../transcript/ids";
import { isTakenBack, type Session, type Withdrawal, type WithdrawalJob } from "../transcript/records";
import { changeJob, dropJob, finish, type Pause, type Work } from "./withdrawal-job";
import { prepare } from "./withdrawal-prepare";
import { remove } from "./withdrawal-remove";

async function announce({ ctx, config, turn, session, job }: Work): Promise<Pause> {
  const note = turn.noteOn(session.id);
  // The install whose work we take over may have a request to delete on its way.
  if (note && !note.done && note.id !== job.id)
    await changeJob(ctx, session, { unanswered: (job.unanswered ?? 0) + 1 });
  if (!(await turn.announce(session.id, { id: job.id, kind: job.kind }))) return config.settings.delays.retryMs;
  if (job.step === "asked") await changeJob(ctx, session, { step: "announced" });
  return 0;
}

/** A take-back stays as far as it had come. Otherwise the note holds nothing back, and has the others look again. */
async function endEarly({ ctx, config, turns, turn, session, job }: Work): Promise<Pause> {
  const { retryMs, resendWaitMs } = config.settings.delays;
  const isAnnounced = turn.noteOn(session.id)?.id === job.id;
  const mayLandFor = isAnnounced && job.unanswered ? turns.wait([job.id, job.unanswered], resendWaitMs) : 0;
  if (mayLandFor > 0) return mayLandFor;
  const earlier = isTakenBack(session) ? session.withdrawal : undefined;
  const note: Withdrawal = {
    ...(earlier ?? { kind: "replace", done: true, cancelled: job.ending === "cancel" || undefined }),
    id: job.id,
  };
  if (isAnnounced && !(await turn.announce(session.id, note))) return retryMs;
  await transact(ctx.db, async () => {
    if (isAnnounced) await editSessions(ctx.db, [session.id], ctx.now(), (stored) => (stored.withdrawal = note));
    await (job.ending === "stop" ? changeJob(ctx, session, { step: "stopped" }) : dropJob(ctx, session));
    await unblock(ctx.db, session.id);
  });
  const message = "Stopped: the server holds rows that would not return, and that you have not seen";
  if (job.ending === "stop") ctx.log({ code: "withdrawal.stopped", sessionId: session.id, message });
  return 0;
}

/** Whether the job can move only once something else has happened, such as a delivery or a command. */
export async function isParked(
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

/** One step. The caller holds the session's lock and the turn. */
export async function advance(work: Work): Promise<Pause> {
  const { ctx, turn, session, job } = work;
  const note = turn.noteOn(session.id);
  if (job.ending) return endEarly(work);
  if (note?.id !== job.id) {
    const isNew = await heed(ctx, job.destination, session, note);
    // The later wish holds. But a replacement never lifts a take-back that its user has not seen.
    const givesWay = job.step === "asked" ? isNew && note?.kind === "take back" && job.kind === "replace" : !!note;
    if (!givesWay) return announce(work);
    await changeJob(ctx, session);
    ctx.log({ code: "withdrawal.stopped", sessionId: session.id, message: "Another browser has taken this work over" });
    return 0;
  }
  if (job.step === "asked") return announce(work);
  if (job.step === "announced") return prepare(work);
  return job.step === "removing" && !note.done ? remove(work) : finish(work);
}
