// The step before anything is removed: check the server's content, save a copy of it, and remove our receipts.

import { RequestFailure } from "../connection/failure";
import { requeue } from "../delivery/flush";
import { archivedRows } from "../delivery/prove";
import { allowResending } from "../delivery/repair";
import { outboxOf } from "../store/delivery/outbox";
import { editSessions, editTransaction } from "../store/edit/edit";
import { saveServerFiles } from "../store/withdrawal/saved-files";
import { applyWithdrawal, removeReceipts } from "../store/withdrawal/withdrawals";
import { positionOf } from "../transcript/ids";
import { changeJob, type DelayMs, stop, type WithdrawalContext } from "./job";
import { asReplaced, isOnlyOnServer } from "./model/withdrawal";
import { finishRecordingOrigins, planWithdrawal, type WithdrawalPlan } from "./plan";

/** An extraction that the server lost in a crash never ends. */
export const MAX_EXTRACTION_MS = 900_000;

/** Throws unless every row that was read has been saved. */
async function saveServerCopy(
  { ctx, server, session, job }: WithdrawalContext,
  { reads: readings, others }: WithdrawalPlan,
): Promise<void> {
  for (const { memory, archives, live } of [...readings, ...others]) {
    const rows = [...archivedRows({ archives }), ...(live === "torn" ? [] : live)];
    const uncopied = new Set(rows.map(({ rowId }) => rowId));
    for await (const { path, text, rowIds } of server.files(memory)) {
      const file = { sessionId: session.id, withdrawal: job.id, path: `${memory.id}/${path}`, at: job.at, rowIds };
      if (text) await saveServerFiles(ctx.db, [{ ...file, text }]);
      for (const rowId of rowIds) uncopied.delete(rowId);
    }
    if (uncopied.size > 0)
      throw new RequestFailure("failed", `The memory server did not give all of ${memory.id} to be copied`);
  }
}

function beginRemoving({ ctx, session, job }: WithdrawalContext, found: WithdrawalPlan): Promise<void> {
  const { db } = ctx;
  const { id, kind, destination } = job;
  const last = found.sending.at(-1);
  return editTransaction(db, async () => {
    if (kind === "take back") await applyWithdrawal(db, destination, session.id, { id, kind }, ctx.now());
    await editSessions(db, [session.id], ctx.now(), (stored) => {
      if (kind === "replace") Object.assign(stored, asReplaced(stored), { withdrawal: { id, kind } });
      if (found.lostRows.some(isOnlyOnServer)) stored.soleCopy = true;
    });
    if (kind === "replace")
      await removeReceipts(db, destination, session.id, ctx.now(), (message, stored, config) => {
        if (message.receipts[destination]) allowResending(message, stored, config);
      });
    await changeJob(ctx, session, {
      step: "removing",
      generations: found.reads.length,
      otherNames: found.others.map(({ memory }) => memory.id),
      through: last && positionOf(last),
    });
    // The messages wait in the outbox, and are sent however the job ends.
    if (kind === "replace") await requeue(ctx, session.id, "repair");
  });
}

export async function prepare(work: WithdrawalContext): Promise<DelayMs> {
  const { ctx, config, server, serverLock, heldLock, session, job } = work;
  const { resendWaitMs, extractionMs } = config.settings.delays;
  const ours = (await outboxOf(ctx.db, session.id)).map((row) => serverLock.ownWait(row, resendWaitMs));
  const inFlightMs = Math.max(heldLock.otherInstallWait(session.id), ...ours);
  if (inFlightMs > 0) return inFlightMs;
  // The wait restarts whenever one of the extractions ends.
  const isWorthWaiting = (running: number): boolean =>
    running > 0 && serverLock.wait([job.id, "running", running], MAX_EXTRACTION_MS) > 0;
  if (isWorthWaiting(await finishRecordingOrigins(ctx, server, job.destination, session.id))) return extractionMs;
  const found = await planWithdrawal(ctx, server, job.destination, session, job.kind);
  if (found.agreed !== job.agreed) return stop(work);
  if (isWorthWaiting(found.running)) return extractionMs;
  await saveServerCopy(work, found);
  await beginRemoving(work, found);
  return 0;
}
