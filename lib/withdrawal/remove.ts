// The step that removes a session from the server, along with the vault entries and memories that the user chose.

import { RequestFailure } from "../connection/failure";
import { removeByName, removeGenerations } from "../delivery/generations";
import { readAllOfVaultSoon } from "../delivery/vault";
import type { MemorySession, VaultField, VaultValue } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { forgetMemory } from "../memories/change";
import { sessionsWithdrawing } from "../store/core/sessions";
import { unblock } from "../store/delivery/outbox";
import { editTransaction } from "../store/edit/edit";
import { savedRowIds } from "../store/withdrawal/saved-files";
import { changeJob, type DelayMs, finish, stop, type WithdrawalContext } from "./job";
import { canCancel } from "./model/withdrawal";
import { rowIdsIn } from "./plan";
import { memorySessionNamesOf } from "./review";

/** Whether a session that stays on the server refers to this vault entry. */
async function isStillUsed({ ctx, server, job }: WithdrawalContext, entry: VaultField): Promise<boolean> {
  const leaving = (await sessionsWithdrawing(ctx.db, job.destination)).filter(
    ({ withdrawing: other }) =>
      other?.kind === "take back" && other.at === job.at && !other.ending && other.step !== "stopped",
  );
  const users = await server.vault.sessionsUsing(entry);
  return users.some((name) => !leaving.some(({ id }) => MEMORY_SERVER.idsInName(name)[0] === id));
}

/** A session that is taken back loses all of its vault entries, except those that another session uses. */
async function clearVault(work: WithdrawalContext): Promise<void> {
  const { ctx, server, session, job } = work;
  const { vault } = server;
  const owners =
    job.kind === "take back" ? [...memorySessionNamesOf(session, job.generations ?? 0), ...(job.otherNames ?? [])] : [];
  const removed = job.kind === "take back" ? [] : [...job.vault];
  for (const entry of removed) await vault.remove(entry);
  for (const owner of owners) {
    const [entries, unused] = [await vault.valuesOf(owner), [] as VaultValue[]];
    for (const entry of entries) if (!(await isStillUsed(work, entry))) unused.push(entry);
    if (unused.length === entries.length) await vault.clear(owner);
    else for (const entry of unused) await vault.remove(entry);
    removed.push(...unused);
  }
  for (const { owner, field } of removed)
    if ((await vault.valuesOf(owner)).some((entry) => entry.field === field))
      throw new RequestFailure(
        "failed",
        "The memory server still has an entry that it was asked to remove from its vault",
      );
  if (removed.length > 0) await readAllOfVaultSoon(ctx);
}

async function forgetChosen({ ctx, connection, session, job }: WithdrawalContext): Promise<void> {
  for (const [i, { uri, hash }] of job.memories.entries()) {
    if ((await forgetMemory(ctx, connection, uri, hash)) === "changed") {
      const message = "A memory has changed since you chose to forget it, so it stays";
      ctx.log({ code: "memories.kept", sessionId: session.id, message, details: { uri } });
    }
    // Saved after each memory, because the user may restore one before the job ends.
    await changeJob(ctx, session, { memories: job.memories.slice(i + 1) });
  }
}

/**
 * A plugin ignores the lease file, and may have written since the files were saved. So each memory session is read
 * again first.
 */
async function removeFromServer(work: WithdrawalContext): Promise<DelayMs> {
  const { ctx, config, server, heldLock, session, job } = work;
  const copied = await savedRowIds(ctx.db, session.id);
  let { unanswered } = job;
  let hasGrown = false;
  async function removeOne(memory: MemorySession): Promise<boolean> {
    hasGrown = (await rowIdsIn(server, memory)).some((rowId) => !copied.has(rowId));
    if (hasGrown) return false;
    const next = (unanswered ?? 0) + 1;
    await changeJob(ctx, session, { unanswered: next });
    const isSent = await heldLock.during(() => server.remove(memory).then(() => true));
    unanswered &&= next;
    await changeJob(ctx, session, { unanswered });
    return isSent ?? false;
  }
  const isGone =
    (await removeByName(server, job.otherNames ?? [], removeOne)) &&
    (await removeGenerations(server, session, job.generations ?? 0, removeOne));
  if (hasGrown) return stop(work);
  await changeJob(ctx, session, { isGone });
  return isGone ? 0 : config.settings.delays.retryMs;
}

/** Sessions that are taken back together can share a vault entry, and each one's saved files need its value. */
async function awaitsOthers({ ctx, job }: WithdrawalContext): Promise<boolean> {
  const others =
    job.kind === "take back" && job.vault.length > 0 ? await sessionsWithdrawing(ctx.db, job.destination) : [];
  return others.some(({ withdrawing: other }) => other?.at === job.at && canCancel(other));
}

export async function remove(work: WithdrawalContext): Promise<DelayMs> {
  const { ctx, config, serverLock, session, job } = work;
  const { resendWaitMs, extractionMs } = config.settings.delays;
  if (!job.isGone) return removeFromServer(work);
  if (await awaitsOthers(work)) return extractionMs;
  await clearVault(work);
  await forgetChosen(work);
  const remainingMs = job.unanswered ? serverLock.wait([job.id, job.unanswered], resendWaitMs) : 0;
  if (remainingMs > 0) return remainingMs;
  if (job.kind === "take back") return finish(work);
  await editTransaction(ctx.db, async () => {
    await changeJob(ctx, session, { step: "sending" });
    await unblock(ctx.db, session.id);
  });
  return 0;
}
