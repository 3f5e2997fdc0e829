// Spans name a range of one session's messages, for the search index.

import type { SessionId } from "../../transcript/ids";

/** The messages of a session whose `order` is between `from` and `to`, inclusive. */
export interface MessageSpan {
  sessionId: SessionId;
  from: number;
  to: number;
}

export interface StaleSpan extends MessageSpan {
  /** The user deleted messages in this span, so their words must leave the index too. */
  isDeletion?: true;
}

export interface StaleRow extends StaleSpan {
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

export function isStale({ sessionId, from, to }: MessageSpan, stale: ReadonlyMap<SessionId, MessageSpan>): boolean {
  const span = stale.get(sessionId);
  return !!span && span.from <= to && from <= span.to;
}

/** The spans that a search reads from the store: the stale ones, each widened to the blocks that it touches. */
export const outdatedSpans = (
  blocks: readonly MessageSpan[],
  stale: ReadonlyMap<SessionId, MessageSpan>,
): MessageSpan[] => [...joinSpans([...stale.values(), ...blocks.filter((block) => isStale(block, stale))]).values()];
