// The outbox is the queue of batches to deliver. Only this file writes to it.
// - A session's rows are delivered in the order of their ids. There is no status column, and nothing expires.
// - An attempt is stored before its request is sent, and is kept until the request has taken effect or no longer can.

import { policyHashOf } from "../../delivery/model/message-state";
import { batchName, maySendTo, type OutboxRetry, type OutboxRow, type SentPart } from "../../delivery/model/outbox-row";
import type { SessionId } from "../../transcript/ids";
import { isSessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Database } from "../core/database";
import { readConfig } from "../core/meta";

export const getOutboxRow = (db: Database, id: number): Promise<OutboxRow | undefined> => db.outbox.get(id);

/** Oldest first. */
export const outboxOf = (db: Database, id: SessionId, limit = Number.POSITIVE_INFINITY): Promise<OutboxRow[]> =>
  db.outbox.where("sessionId").equals(id).limit(limit).toArray();

export const firstRowOf = (db: Database, id: SessionId): Promise<OutboxRow | undefined> =>
  db.outbox.where("sessionId").equals(id).first();

export const hasOutboxRows = async (db: Database, id: SessionId): Promise<boolean> =>
  (await db.outbox.where("sessionId").equals(id).limit(1).primaryKeys()).length > 0;

export const oldestRows = (db: Database, limit: number): Promise<OutboxRow[]> => db.outbox.limit(limit).toArray();

/** The rows with the most recent messages first. */
export const newestRows = (db: Database, limit: number): Promise<OutboxRow[]> =>
  db.outbox.orderBy("newest").reverse().limit(limit).toArray();

/** The rows that have failed, or are waiting for something. */
export const postponedRows = (db: Database, limit: number): Promise<OutboxRow[]> =>
  db.outbox.orderBy("failure.retryAt").limit(limit).toArray();

export const rowsWithAttempts = (db: Database): Promise<OutboxRow[]> =>
  db.outbox.filter((row) => row.attempt !== undefined).toArray();

/** The ids of up to `limit` sessions that have rows. */
export const sessionsInOutbox = async (db: Database, limit: number): Promise<SessionId[]> =>
  (await db.outbox.orderBy("sessionId").limit(limit).uniqueKeys()).filter((id): id is SessionId => isSessionId(id));

export const countOutbox = (db: Database): Promise<number> => db.outbox.count();

/** Adds one row for each batch. */
export async function enqueue(
  db: Database,
  destination: string,
  sessionId: SessionId,
  batches: Message[][],
): Promise<void> {
  const rows = batches.map((batch) => ({
    destination,
    sessionId,
    messageIds: batch.map((message) => message.id),
    batch: batchName(sessionId, batch[0]?.id),
    newest: batch.at(-1)?.created ?? 0,
  }));
  await db.outbox.bulkAdd(rows);
}

/**
 * Stores what is about to be sent, and resolves with the row. Resolves with undefined if the row is gone, sending is no
 * longer allowed, or the rules have changed since `policyHash` was computed.
 */
export function beginAttempt(
  db: Database,
  id: number,
  destination: string,
  { parts, earlier, policyHash }: { parts: SentPart[]; earlier?: SentPart[]; policyHash: string },
  now: () => number,
): Promise<OutboxRow | undefined> {
  return db.transaction("rw", db.meta, db.outbox, db.sessions, async () => {
    const [config, row] = await Promise.all([readConfig(db), db.outbox.get(id)]);
    const session = row?.messageIds.length ? await db.sessions.get(row.sessionId) : undefined;
    if (!row || !session || !maySendTo(destination, config) || policyHashOf(session, config) !== policyHash)
      return undefined;
    const attempted = { ...row, attempt: { openUntil: now() + config.settings.delays.resendWaitMs, parts, earlier } };
    await db.outbox.put(attempted);
    return attempted;
  });
}

/** Records that the append failed, so no commit request followed it. */
export async function noteNoCommit(db: Database, id: number): Promise<void> {
  await db.outbox.update(id, ({ attempt }) => {
    if (attempt) attempt.lateCommit = false;
  });
}

/**
 * Call this before committing rows that were found uncommitted on the server. If an earlier commit request may still
 * take effect, the next append waits for it.
 */
export async function allowForLateCommit(db: Database, id: number, openUntil: number): Promise<void> {
  await db.outbox.update(id, (row) => {
    if (row.attempt?.lateCommit === false) row.attempt.lateCommit = undefined;
    else row.attempt = { ...row.attempt, openUntil, parts: row.attempt?.parts ?? [], lateCommit: true };
  });
}

/** The server has confirmed that it stored nothing, so there is no request to wait for. */
export async function clearAttempt(db: Database, id: number): Promise<void> {
  await db.outbox.update(id, { attempt: undefined });
}

/**
 * Records why a row was not delivered, and when and how much of it to retry. Resolves with the row, unless it is gone.
 */
export function postpone(
  db: Database,
  id: number,
  retry: (row: OutboxRow) => OutboxRetry,
): Promise<OutboxRow | undefined> {
  return db.transaction("rw", db.outbox, async () => {
    const stored = await db.outbox.get(id);
    const row = stored && { ...stored, ...retry(stored) };
    if (row) await db.outbox.put(row);
    return row;
  });
}

/**
 * Removes the proven messages from a session's first row, in the transaction that writes their receipts. `left` are the
 * row's messages that are still pending, and `proven` the part keys that were just read back.
 */
export async function acknowledge(
  db: Database,
  [first, next]: OutboxRow[],
  left: string[],
  proven: ReadonlySet<string>,
): Promise<void> {
  if (!first) return;
  const wasReadBack = first.attempt?.parts.some((part) => proven.has(part.mark)) ?? false;
  if (wasReadBack && next?.attempt) {
    // The next row is already being sent, and only the first row's attempt is tracked. So the remaining messages move
    // to it.
    if (left.length > 0) await db.outbox.put({ ...next, messageIds: [...left, ...next.messageIds] });
    return db.outbox.delete(first.id);
  }
  const attempt = first.attempt?.lateCommit ? { ...first.attempt, parts: [], earlier: undefined } : undefined;
  const row = wasReadBack ? { ...first, attempt, failure: undefined, take: first.take && first.take * 2 } : first;
  if (left.length === 0 && !row.attempt) await db.outbox.delete(first.id);
  else if (wasReadBack || left.length < first.messageIds.length) await db.outbox.put({ ...row, messageIds: left });
}

/** Deletes a row that has nothing left to send. */
export const discard = (db: Database, id: number): Promise<void> => db.outbox.delete(id);

/** Makes the rows of one session, or of all, due now. A row whose request may still take effect keeps waiting. */
export async function retryNow(db: Database, sessionId?: SessionId): Promise<void> {
  const rows = sessionId ? db.outbox.where("sessionId").equals(sessionId) : db.outbox.toCollection();
  await rows
    .filter((row) => row.failure !== undefined)
    .modify((row) => {
      if (row.failure) row.failure.retryAt = 0;
    });
}

/** Resets a session's rows after the user has resolved what blocked them. */
export async function unblock(db: Database, sessionId: SessionId): Promise<void> {
  await db.outbox.where("sessionId").equals(sessionId).modify({ failure: undefined, take: undefined });
}

/**
 * Takes a session's messages off the queue, and resolves with whether there were any. A row whose request may still
 * take effect is emptied instead of deleted.
 */
export async function unqueue(db: Database, sessionId: SessionId): Promise<boolean> {
  const rows = await outboxOf(db, sessionId);
  if (rows.length === 0) return false;
  const emptied = rows.filter((row) => row.attempt).map((row) => ({ ...row, messageIds: [], failure: undefined }));
  await Promise.all([
    db.outbox.bulkDelete(rows.filter((row) => !row.attempt).map((row) => row.id)),
    db.outbox.bulkPut(emptied),
  ]);
  return rows.some((row) => row.messageIds.length > 0);
}
