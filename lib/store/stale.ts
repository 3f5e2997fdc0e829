// Which stretches of which sessions the index has yet to take in. Whatever changes a message leaves a row here in the
// same transaction, so the index can always catch up, and a search knows what to read from the messages themselves.

import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";

/** The messages of a session from one order to another, both included. */
export interface Span {
  sessionId: SessionId;
  from: number;
  to: number;
}

export interface StaleRow extends Span {
  id: number;
}

export const wholeOf = (sessionId: SessionId): Span => ({ sessionId, from: -Number.MAX_VALUE, to: Number.MAX_VALUE });

/** The least that covers these orders. */
const spanOver = (sessionId: SessionId, orders: readonly number[]): Span => ({
  sessionId,
  from: orders.reduce((a, b) => Math.min(a, b)),
  to: orders.reduce((a, b) => Math.max(a, b)),
});

/** One span for each session. */
export function joinSpans(spans: readonly Span[]): Map<SessionId, Span> {
  const joined = new Map<SessionId, Span>();
  for (const span of spans) {
    const { from, to } = joined.get(span.sessionId) ?? span;
    joined.set(span.sessionId, spanOver(span.sessionId, [from, to, span.from, span.to]));
  }
  return joined;
}

export const markStale = (db: Database, spans: Span[]): Promise<unknown> => db.stale.bulkAdd(spans);

/** Oldest first, beginning after the row with that id. */
export const staleRows = (db: Database, after: number, limit: number): Promise<StaleRow[]> =>
  db.stale.where(":id").above(after).limit(limit).toArray();

export const lastStaleId = async (db: Database): Promise<number> =>
  (await db.stale.orderBy(":id").reverse().limit(1).primaryKeys())[0] ?? 0;
