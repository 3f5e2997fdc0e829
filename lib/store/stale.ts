// A stale row names a range of a session's messages that the index does not reflect yet. Every change to a message adds
// one in the same transaction, so the indexer can always catch up, and a search knows which messages to read directly.

import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";

/** The messages of a session whose `order` is between `from` and `to`, inclusive. */
export interface MessageSpan {
  sessionId: SessionId;
  from: number;
  to: number;
}

export interface StaleRow extends MessageSpan {
  id: number;
}

export const wholeSessionSpan = (sessionId: SessionId): MessageSpan => ({
  sessionId,
  from: -Number.MAX_VALUE,
  to: Number.MAX_VALUE,
});

/** The smallest span that covers these orders. */
const spanOver = (sessionId: SessionId, orders: readonly number[]): MessageSpan => ({
  sessionId,
  from: orders.reduce((a, b) => Math.min(a, b)),
  to: orders.reduce((a, b) => Math.max(a, b)),
});

/** Merges the spans into one for each session. */
export function joinSpans(spans: readonly MessageSpan[]): Map<SessionId, MessageSpan> {
  const joined = new Map<SessionId, MessageSpan>();
  for (const span of spans) {
    const { from, to } = joined.get(span.sessionId) ?? span;
    joined.set(span.sessionId, spanOver(span.sessionId, [from, to, span.from, span.to]));
  }
  return joined;
}

export const markStale = (db: Database, spans: MessageSpan[]): Promise<unknown> => db.stale.bulkAdd(spans);

/** Oldest first, beginning after the row with that id. */
export const staleRows = (db: Database, after: number, limit: number): Promise<StaleRow[]> =>
  db.stale.where(":id").above(after).limit(limit).toArray();

export const lastStaleId = async (db: Database): Promise<number> =>
  (await db.stale.orderBy(":id").reverse().limit(1).primaryKeys())[0] ?? 0;
