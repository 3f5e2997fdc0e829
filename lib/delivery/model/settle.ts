// Decides when a message is settled, which means final enough to send, and splits settled messages into batches.

import type { Delays } from "../../settings/settings";
import { isFileBased } from "../../sources/agents";
import type { Message } from "../../transcript/message";
import { beginsTurn } from "../../transcript/message";
import type { Session } from "../../transcript/session";

/** The limits of one append request, and of a commit that contains several turns. */
export const BATCH_MESSAGES = 100;
export const BATCH_BYTES = 400_000;

/**
 * Until when to wait for a session's unread messages. An engine may never answer, but a file can always be read to its
 * end.
 */
export function unreadUntil(session: Session, { interruptedMs }: Delays): number {
  if (session.unreadSince === undefined) return 0;
  return isFileBased(session) ? Number.POSITIVE_INFINITY : session.unreadSince + interruptedMs;
}

/** OpenCode 2 never completes an answer whose run was stopped while it waited for a retry. */
export const endedWithItsRun = ({ about, order }: Message, { runEndOrder = 0 }: Session): boolean =>
  about?.whole === false && runEndOrder > order;

/** The time from which an unfinished message counts as interrupted. */
export function interruptedAt(message: Message, session: Session, delays: Delays): number {
  // A pending read may still bring the end of the message.
  const unread = unreadUntil(session, delays);
  const hasLaterAnswer = message.about !== null && (session.lastAnswer?.order ?? 0) > message.order;
  if (hasLaterAnswer || endedWithItsRun(message, session) || session.deletedAt)
    return Math.max(unread, message.changedAt + delays.settleMs);
  return session.busyOn ? Number.POSITIVE_INFINITY : Math.max(unread, message.changedAt + delays.interruptedMs);
}

/** The time from which a message is settled, if nothing more happens. */
export function settledAt(message: Message, session: Session, delays: Delays): number {
  const awaitsAnswer = message.about?.role === "user" && session.busyOn && session.last?.id === message.id;
  return message.unfinished || awaitsAnswer ? Number.POSITIVE_INFINITY : message.changedAt + delays.settleMs;
}

/** A longer turn is split over several commits, because a whole commit is kept in memory while it is sent. */
const MAX_TURN = { messages: 1000, bytes: 12_000_000 };

interface Size {
  messages: number;
  bytes: number;
  tokens: number;
}

type Sized = Pick<Message, "sendableBytes" | "textTokens">;

const sizeOf = (messages: readonly Sized[]): Size => ({
  messages: messages.length,
  bytes: messages.reduce((sum, { sendableBytes }) => sum + sendableBytes, 0),
  tokens: messages.reduce((sum, { textTokens }) => sum + textTokens, 0),
});

/** Joins consecutive groups while they stay within the limits. A group that exceeds them alone is left as it is. */
function joinWithinLimits<T extends Sized>(groups: readonly T[][], limits: Partial<Size>): T[][] {
  const joined: T[][] = [];
  let size = sizeOf([]);
  for (const group of groups) {
    const own = sizeOf(group);
    const both = {
      messages: size.messages + own.messages,
      bytes: size.bytes + own.bytes,
      tokens: size.tokens + own.tokens,
    };
    const fits = (["messages", "bytes", "tokens"] as const).every((key) => both[key] <= (limits[key] ?? both[key]));
    const last = fits ? joined.at(-1) : undefined;
    if (last) last.push(...group);
    else joined.push([...group]);
    size = last ? both : own;
  }
  return joined;
}

const asSingleGroups = <T>(items: readonly T[]): T[][] => items.map((item) => [item]);

/**
 * Each batch becomes one commit. Extraction loses the events of a commit that has no prompt, so a turn is split only if
 * it exceeds `tokens` or `MAX_TURN`.
 */
export function splitIntoBatches(messages: readonly Message[], tokens: number): Message[][] {
  const turns: Message[][] = [];
  for (const message of messages) if (beginsTurn(message) || !turns.at(-1)?.push(message)) turns.push([message]);
  const parts = turns.flatMap((turn) => joinWithinLimits(asSingleGroups(turn), { ...MAX_TURN, tokens }));
  return joinWithinLimits(parts, { messages: BATCH_MESSAGES, bytes: BATCH_BYTES, tokens });
}

/** Splits a batch into append requests. */
export const splitIntoAppends = <T extends Sized>(messages: readonly T[]): T[][] =>
  joinWithinLimits(asSingleGroups(messages), { messages: BATCH_MESSAGES, bytes: BATCH_BYTES });

export const exceedsMaxTurn = (messages: number, bytes: number): boolean =>
  messages > MAX_TURN.messages || bytes > MAX_TURN.bytes;

/**
 * Until when the turn that ends with `last` is expected to continue. Not every transcript file shows that its agent is
 * busy.
 */
export function turnRunsUntil(last: Message, session: Session, { interruptedMs }: Delays): number {
  if (session.busyOn) return Number.POSITIVE_INFINITY;
  return isFileBased(session) && last.awaitsModel && session.last?.id === last.id ? last.changedAt + interruptedMs : 0;
}

/** The `settled` messages without their last turn, unless that turn has grown past `MAX_TURN`. */
export function withoutLastTurn(settled: Message[]): Message[] {
  const start = Math.max(0, settled.findLastIndex(beginsTurn));
  const { messages, bytes } = sizeOf(settled.slice(start));
  return exceedsMaxTurn(messages, bytes) ? settled : settled.slice(0, start);
}
