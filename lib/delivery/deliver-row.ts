// One delivery attempt for a session's first outbox row: take the lock, read the server, append what is missing,
// commit, and read back. "Live" rows are those that the server has accepted, but not yet committed to an archive.
// - The server does not deduplicate, so every append directly follows a read, and never happens while there are live
//   rows.
// - An attempt is stored before its request is sent. Nothing follows it until it has arrived or its time is up.
// - The background may be killed at any step. The next run works everything out again from the store and the server.

import { isFailureOfKind, RequestFailure } from "../connection/failure";
import { whyPrivacyIsUnresolved } from "../privacy/local";
import type { Config, Connection } from "../settings/settings";
import { getMessage } from "../store/core/messages";
import { readConfig } from "../store/core/meta";
import { getSession, withParents } from "../store/core/sessions";
import { isQueuedForDeletion } from "../store/data/deletion-queue";
import { linkOf } from "../store/delivery/links";
import { allowForLateCommit, clearAttempt, discard, getOutboxRow, noteNoCommit } from "../store/delivery/outbox";
import { editSessions } from "../store/edit/edit";
import type { Session } from "../transcript/session";
import { withdrawalBlockerOf } from "../withdrawal/model/withdrawal";
import { adoptForeignRows } from "./adopt-foreign-rows";
import { applyNewWithdrawal, applyTakeBacksOfOrigins } from "./apply-withdrawals";
import type { DeliveryContext } from "./context";
import { requeue } from "./flush";
import { existsAfter } from "./generations";
import { checkForImportedDuplicate } from "./imported-duplicate";
import { type Link, linkBlockerOf, memorySessionName } from "./model/link";
import { belongsInOutbox, needsStateUpdate } from "./model/message-state";
import { maySendTo, type OutboxRow } from "./model/outbox-row";
import { prepareBatch } from "./prepare-batch";
import { adoptEquivalentParts, newLink } from "./prove";
import { readBack } from "./read-back";
import { type Sending, send } from "./send";
import type { ServerLock } from "./server-lock";

export type DeliveryResult =
  | { outcome: "moved" }
  | { outcome: "locked by another install" }
  /** `isOwn` means that the row is waiting for its own failed request, and not for another install's. */
  | { outcome: "waiting"; rowId: number; forMs: number; cause: string; isOwn?: boolean }
  | { outcome: "unproven"; rowId: number }
  | { outcome: "failed"; rowId: number; failure: RequestFailure; appending: boolean };

const MOVED: DeliveryResult = { outcome: "moved" };
const BLOCKED_RETRY_MS = 3_600_000;
/** Polling this often also keeps the background alive. If it were suspended, the wait would start again from zero. */
const POLL_MS = 10_000;

const waitForRequest = (rowId: number, forMs: number, isOwn = true): DeliveryResult => ({
  outcome: "waiting",
  rowId,
  forMs: Math.min(forMs, POLL_MS),
  cause: `waiting to see whether ${isOwn ? "the last" : "another browser's"} request arrived`,
  isOwn,
});

async function hasWork(ctx: DeliveryContext, session: Session, row: OutboxRow, config: Config): Promise<boolean> {
  for (const id of row.messageIds) {
    const message = await getMessage(ctx.db, session.id, id);
    if (message && belongsInOutbox(message, session, config)) return true;
  }
  return row.attempt !== undefined;
}

async function firstLink({ ctx, server, session }: Sending, destination: string): Promise<Link> {
  const name = memorySessionName(session, 1);
  const memory = (await existsAfter(server, session, 1)) ? await server.locate(name) : await server.open(name);
  return newLink(ctx, destination, session, memory);
}

/**
 * `ownWait` is the time that remained of the row's attempt before the read began. Only a read after that shows that the
 * request was lost.
 */
async function readAndSend(sending: Sending, destination: string, ownWait: number): Promise<DeliveryResult> {
  const { ctx, server, session, heldLock, rowId } = sending;
  const { db } = ctx;
  const otherInstallWait = heldLock.otherInstallWait(session.id);
  const known = (await linkOf(db, destination, session.id)) ?? (await firstLink(sending, destination));
  const { link: read, rows: live, commitsItself } = await readBack(ctx, server, session, known);
  const link = await checkForImportedDuplicate(ctx, server, session, read);
  const row = await getOutboxRow(db, rowId);
  if (!row) return MOVED;
  if (otherInstallWait > 0) return waitForRequest(rowId, otherInstallWait, false);
  const livePartKeys = new Set(live.flatMap((liveRow) => liveRow.marks));
  const hasArrived = row.attempt?.parts.some((part) => livePartKeys.has(part.mark));
  if (row.attempt && !hasArrived && ownWait > 0) return waitForRequest(rowId, ownWait);
  if (row.messageIds.length === 0) return discard(db, rowId).then(() => MOVED);
  if (linkBlockerOf(link)) return { outcome: "waiting", rowId, forMs: BLOCKED_RETRY_MS, cause: "held up" };
  const config = await readConfig(db);
  if (!maySendTo(destination, config)) return MOVED;
  if (commitsItself) await server.stopAutoCommit(link.memory);

  if (live.length === 0 && link.matchUpTo) return adoptForeignRows(ctx, server, link).then(() => MOVED);
  // Live rows are committed by themselves first, because only an archive can prove which of our messages they are.
  const batch = live.length === 0 ? await prepareBatch(ctx, session, row.messageIds.slice(0, row.take)) : undefined;
  if (batch && (batch.messages.length === 0 || (await adoptEquivalentParts(ctx, link, batch.messages)))) return MOVED;
  // Whoever appended the live rows may have a commit request in flight, which would archive our next batch even if that
  // arrived twice.
  if (live.some((liveRow) => liveRow.messageId))
    await allowForLateCommit(db, rowId, ctx.now() + config.settings.delays.resendWaitMs);
  const proven = await send(sending, link, batch ?? live.length);
  if (!proven) return MOVED;
  const unproven = (await getOutboxRow(db, sending.rowId))?.attempt?.parts ?? [];
  const moved = batch || hasArrived ? unproven.length === 0 : proven.archives !== link.archives;
  return moved ? MOVED : { outcome: "unproven", rowId: sending.rowId };
}

export async function deliverRow(
  ctx: DeliveryContext,
  serverLock: ServerLock,
  connection: Connection,
  { id, sessionId }: OutboxRow,
): Promise<DeliveryResult> {
  const { db } = ctx;
  const [server, session, row, config] = await Promise.all([
    ctx.destination(connection),
    getSession(db, sessionId),
    getOutboxRow(db, id),
    readConfig(db),
  ]);
  if (!row || !maySendTo(connection.destination, config)) return MOVED;
  if (session && needsStateUpdate(session, config))
    return editSessions(db, [sessionId], ctx.now(), () => {}).then(() => MOVED);
  const isOurs = row.destination === connection.destination;
  if (session && row.messageIds.length > 0 && (!isOurs || whyPrivacyIsUnresolved(session, config)))
    return requeue(ctx, sessionId, "settings changed").then(() => MOVED);
  const ownWait = (): number => serverLock.ownWait(row, config.settings.delays.resendWaitMs);
  const waitThenDiscard = async (): Promise<DeliveryResult> =>
    ownWait() > 0 ? waitForRequest(id, ownWait()) : discard(db, id).then(() => MOVED);
  // A row of a deleted session, or of another server, is kept only while its request may still take effect.
  if (!session || !isOurs || !(await hasWork(ctx, session, row, config))) return waitThenDiscard();

  // A subagent is deleted with its parent.
  if (await isQueuedForDeletion(db, [...(await withParents(db, [session], [])).keys()]))
    return { outcome: "waiting", rowId: id, forMs: POLL_MS, cause: "it is about to be deleted" };

  let sending: Sending | undefined;
  try {
    const heldLock = await serverLock.take(server, connection.destination);
    if (!heldLock) return { outcome: "locked by another install" };
    const withdrawalRecord = heldLock.withdrawalOf(sessionId);
    if (await applyNewWithdrawal(ctx, connection.destination, session, withdrawalRecord)) return MOVED;
    if (await applyTakeBacksOfOrigins(ctx, session, heldLock)) return MOVED;
    // The row of a session that was taken back has only its attempt left. Reading the session back would recreate it on
    // the server.
    if (withdrawalRecord?.kind === "take back") return waitThenDiscard();
    const cause = withdrawalBlockerOf(session, withdrawalRecord);
    if (cause) return { outcome: "waiting", rowId: id, forMs: config.settings.delays.retryMaxMs, cause };
    sending = { ctx, server, session, serverLock, heldLock, rowId: id, appending: false };
    return await readAndSend(sending, connection.destination, ownWait());
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    const { rowId = id, appending = false } = sending ?? {};
    // These responses guarantee that nothing was stored, so there is no request to wait for.
    if (appending && isFailureOfKind(error, "rejected", "jammed", "busy", "auth")) await clearAttempt(db, rowId);
    else if (appending) await noteNoCommit(db, rowId);
    return { outcome: "failed", rowId, failure: error, appending };
  }
}
