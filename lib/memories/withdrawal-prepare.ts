// The step before anything is removed: check, copy, and give up the proof.

import { asReplaced, isSole } from "../alignment/withdrawal";
import { RequestFailure } from "../connection/failure";
import { requeue } from "../delivery/flush";
import { archivedRows } from "../delivery/prove";
import { overrule } from "../delivery/repair";
import { saveCopies } from "../store/copies";
import { editSessions, transact } from "../store/edit";
import { outboxOf } from "../store/outbox";
import { heedWithdrawal, withdrawProof } from "../store/withdrawals";
import { positionOf } from "../transcript/ids";
import { finishTracing, type Survey, survey } from "./survey";
import { changeJob, type Pause, stop, type Work } from "./withdrawal-job";

/** An extraction that the server lost in a crash never ends. */
export const LONGEST_EXTRACTION_MS = 900_000;

/** Throws unless every row that was read has been copied. */
async function copy({ ctx, server, session, job }: Work, { readings, others }: Survey): Promise<void> {
  for (const { memory, archives, live } of [...readings, ...others]) {
    const rows = [...archivedRows({ archives }), ...(live === "torn" ? [] : live)];
    const uncopied = new Set(rows.map(({ rowId }) => rowId));
    for await (const { path, text, rowIds } of server.files(memory)) {
      const file = { sessionId: session.id, withdrawal: job.id, path: `${memory.id}/${path}`, at: job.at, rowIds };
      if (text) await saveCopies(ctx.db, [{ ...file, text }]);
      for (const rowId of rowIds) uncopied.delete(rowId);
    }
    if (uncopied.size > 0)
      throw new RequestFailure("failed", `The memory server did not give all of ${memory.id} to be copied`);
  }
}

function letGo({ ctx, session, job }: Work, found: Survey): Promise<void> {
  const { db } = ctx;
  const { id, kind, destination } = job;
  const last = found.sending.at(-1);
  return transact(db, async () => {
    if (kind === "take back") await heedWithdrawal(db, destination, session.id, { id, kind }, ctx.now());
    await editSessions(db, [session.id], ctx.now(), (stored) => {
      if (kind === "replace") Object.assign(stored, asReplaced(stored), { withdrawal: { id, kind } });
      if (found.leftBehind.some(isSole)) stored.soleCopy = true;
    });
    if (kind === "replace")
      await withdrawProof(db, destination, session.id, ctx.now(), (message, stored, config) => {
        if (message.receipts[destination]) overrule(message, stored, config);
      });
    await changeJob(ctx, session, {
      step: "removing",
      generations: found.readings.length,
      otherNames: found.others.map(({ memory }) => memory.id),
      through: last && positionOf(last),
    });
    // They wait in the queue, and go whichever way the job ends.
    if (kind === "replace") await requeue(ctx, session.id, "repair");
  });
}

export async function prepare(work: Work): Promise<Pause> {
  const { ctx, config, server, turns, turn, session, job } = work;
  const { resendWaitMs, extractionMs } = config.settings.delays;
  const ours = (await outboxOf(ctx.db, session.id)).map((row) => turns.ownWait(row, resendWaitMs));
  const onItsWay = Math.max(turn.theirWait(session.id), ...ours);
  if (onItsWay > 0) return onItsWay;
  // The wait begins anew whenever one of them ends.
  const isWorthWaiting = (running: number): boolean =>
    running > 0 && turns.wait([job.id, "running", running], LONGEST_EXTRACTION_MS) > 0;
  if (isWorthWaiting(await finishTracing(ctx, server, job.destination, session.id))) return extractionMs;
  const found = await survey(ctx, server, job.destination, session, job.kind);
  if (found.agreed !== job.agreed) return stop(work);
  if (isWorthWaiting(found.running)) return extractionMs;
  await copy(work, found);
  await letGo(work, found);
  return 0;
}
