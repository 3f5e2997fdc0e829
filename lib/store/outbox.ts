// The queue of batches to deliver, and the only code that writes it. Each write below is one step in a row's life.
// - Rows leave a session in the order of their ids. There is no status column, and nothing expires.
// - An attempt is on disk before its request leaves, and stays until the request has landed or surely never will.

import { groundsOf } from "../alignment/message-state";
import { batchName, maySendTo, type OutboxRow, type Retry, type SentPart } from "../alignment/outbox-row";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/records";
import type { Database } from "./database";
import { readConfig } from "./meta";

export const getOutboxRow = (db: Database, id: number): Promise<OutboxRow | undefined> => db.outbox.get(id);

/** Oldest first. */
export const outboxOf = (db: Database, id: SessionId, limit = Number.POSITIVE_INFINITY): Promise<OutboxRow[]> =>
  db.outbox.where("sessionId").equals(id).limit(limit).toArray();

export const firstRowOf = (db: Database, id: SessionId): Promise<OutboxRow | undefined> =>
  db.outbox.where("sessionId").equals(id).first();

export const hasOutboxRows = async (db: Database, id: SessionId): Promise<boolean> =>
  (await db.outbox.where("sessionId").equals(id).limit(1).primaryKeys()).length > 0;

export const oldestRows = (db: Database, limit: number): Promise<OutboxRow[]> => db.outbox.limit(limit).toArray();

/** Those with the most recent messages first. */
export const liveliestRows = (db: Database, limit: number): Promise<OutboxRow[]> =>
  db.outbox.orderBy("newest").reverse().limit(limit).toArray();

/** Those that have failed, or wait for something. */
export const heldUpRows = (db: Database, limit: number): Promise<OutboxRow[]> =>
  db.outbox.orderBy("failure.retryAt").limit(limit).toArray();

export const rowsWithAttempts = (db: Database): Promise<OutboxRow[]> =>
  db.outbox.filter((row) => row.attempt !== undefined).toArray();

export const countOutbox = (db: Database): Promise<number> => db.outbox.count();

/** Makes one row of each batch. */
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
    batch: batchName(batch),
    newest: batch.at(-1)?.created ?? 0,
  }));
  await db.outbox.bulkAdd(rows);
}

/**
 * Stores what is about to be sent, and resolves with the row. Stores nothing if the row or the leave to send it has gone,
 * or the `grounds` on which it was made no longer hold.
 */
export function beginAttempt(
  db: Database,
  id: number,
  destination: string,
  { parts, earlier, grounds }: { parts: SentPart[]; earlier?: SentPart[]; grounds: string },
  now: () => number,
): Promise<OutboxRow | undefined> {
  return db.transaction("rw", db.meta, db.outbox, db.sessions, async () => {
    const [config, row] = await Promise.all([readConfig(db), db.outbox.get(id)]);
    const session = row?.messageIds.length ? await db.sessions.get(row.sessionId) : undefined;
    if (!row || !session || !maySendTo(destination, config) || groundsOf(session, config) !== grounds) return undefined;
    const attempted = { ...row, attempt: { openUntil: now() + config.settings.delays.resendWaitMs, parts, earlier } };
    await db.outbox.put(attempted);
    return attempted;
  });
}

/** The append failed, so no commit followed it. */
export async function noteNoCommit(db: Database, id: number): Promise<void> {
  await db.outbox.update(id, ({ attempt }) => {
    if (attempt) attempt.lateCommit = false;
  });
}

/** Comes before a commit of rows that were found live. Unless it is their first, the next append waits for the earlier ones. */
export async function allowForLateCommit(db: Database, id: number, openUntil: number): Promise<void> {
  await db.outbox.update(id, (row) => {
    if (row.attempt?.lateCommit === false) row.attempt.lateCommit = undefined;
    else row.attempt = { ...row.attempt, openUntil, parts: row.attempt?.parts ?? [], lateCommit: true };
  });
}

/** The server has said that it stored nothing, so there is nothing to wait for. */
export async function withdrawAttempt(db: Database, id: number): Promise<void> {
  await db.outbox.update(id, { attempt: undefined });
}

/** Notes why a row did not move, and when and how much of it to try next. Resolves with the row, unless it has gone. */
export function postpone(db: Database, id: number, retry: (row: OutboxRow) => Retry): Promise<OutboxRow | undefined> {
  return db.transaction("rw", db.outbox, async () => {
    const stored = await db.outbox.get(id);
    const row = stored && { ...stored, ...retry(stored) };
    if (row) await db.outbox.put(row);
    return row;
  });
}

/**
 * Takes what has been proven off a session's first row, in the transaction that writes the receipts.
 * `left` are its messages that are still pending, and `proven` the marks that were just read back.
 */
export async function acknowledge(
  db: Database,
  [first, next]: OutboxRow[],
  left: string[],
  proven: ReadonlySet<string>,
): Promise<void> {
  if (!first) return;
  const landed = first.attempt?.parts.some((part) => proven.has(part.mark)) ?? false;
  if (landed && next?.attempt) {
    // The next row is already on its way, and only a first row's attempt is followed. So it takes what is left.
    if (left.length > 0) await db.outbox.put({ ...next, messageIds: [...left, ...next.messageIds] });
    return db.outbox.delete(first.id);
  }
  const attempt = first.attempt?.lateCommit ? { ...first.attempt, parts: [], earlier: undefined } : undefined;
  const row = landed ? { ...first, attempt, failure: undefined, take: first.take && first.take * 2 } : first;
  if (left.length === 0 && !row.attempt) await db.outbox.delete(first.id);
  else if (landed || left.length < first.messageIds.length) await db.outbox.put({ ...row, messageIds: left });
}

/** The row has nothing left to send. */
export const discard = (db: Database, id: number): Promise<void> => db.outbox.delete(id);

/** Makes rows due now. A row whose request may still land will go on waiting. With no session, applies to all. */
export async function hurry(db: Database, sessionId?: SessionId): Promise<void> {
  const rows = sessionId ? db.outbox.where("sessionId").equals(sessionId) : db.outbox.toCollection();
  await rows
    .filter((row) => row.failure !== undefined)
    .modify((row) => {
      if (row.failure) row.failure.retryAt = 0;
    });
}

/** The user has dealt with what held the session up, so its rows start afresh. */
export async function unblock(db: Database, sessionId: SessionId): Promise<void> {
  await db.outbox.where("sessionId").equals(sessionId).modify({ failure: undefined, take: undefined });
}

/**
 * Takes a session's messages off the queue, and resolves with whether there were any. A row whose request may still land
 * stays, empty.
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
