// When a message may be sent, and how the messages that may are cut into batches.

import type { Delays } from "../settings/settings";
import { isOfJournal } from "../sources/agents";
import type { Message, Session } from "../transcript/records";
import { beginsTurn } from "../transcript/records";

/** The most of one request, and of a commit that holds several turns. */
export const BATCH_MESSAGES = 100;
export const BATCH_BYTES = 400_000;

/** How long the rest of a session is waited for. An engine may never answer, but a journal's rest is there to be read. */
export function unreadUntil(session: Session, { interruptedMs }: Delays): number {
  if (session.unreadSince === undefined) return 0;
  return isOfJournal(session) ? Number.POSITIVE_INFINITY : session.unreadSince + interruptedMs;
}

/** The time from which an unfinished message counts as interrupted. */
export function interruptedAt(message: Message, session: Session, delays: Delays): number {
  // A read that is due may yet bring its end.
  const unread = unreadUntil(session, delays);
  const overtaken = message.about !== null && (session.lastAnswer?.order ?? 0) > message.order;
  if (overtaken || session.deletedAt) return Math.max(unread, message.changedAt + delays.settleMs);
  return session.busyOn ? Number.POSITIVE_INFINITY : Math.max(unread, message.changedAt + delays.interruptedMs);
}

/** The time from which a message is settled, if nothing more happens. */
export function settledAt(message: Message, session: Session, delays: Delays): number {
  const awaitsAnswer = message.about?.role === "user" && session.busyOn && session.last?.id === message.id;
  return message.unfinished || awaitsAnswer ? Number.POSITIVE_INFINITY : message.changedAt + delays.settleMs;
}

/** A turn that is longer than this is committed in parts, since all of a commit is held in memory while it is sent. */
const LONGEST_TURN = { messages: 1000, bytes: 12_000_000 };

interface Size {
  messages: number;
  bytes: number;
  tokens: number;
}

type Sized = Pick<Message, "sendableBytes" | "textTokens">;

const sizeOf = (messages: readonly Sized[]): Size => ({
  messages: messages.length,
  bytes: messages.reduce((sum, { sendableBytes }) => sum + sendableBytes, 0),
  tokens: messages.reduce((sum, { textTokens = 0 }) => sum + textTokens, 0),
});

/** Joins groups that follow each other, as far as they stay within the limits. One that is past them stays by itself. */
function pack<T extends Sized>(groups: readonly T[][], most: Partial<Size>): T[][] {
  const packed: T[][] = [];
  let size = sizeOf([]);
  for (const group of groups) {
    const own = sizeOf(group);
    const both = {
      messages: size.messages + own.messages,
      bytes: size.bytes + own.bytes,
      tokens: size.tokens + own.tokens,
    };
    const fits = (["messages", "bytes", "tokens"] as const).every((key) => both[key] <= (most[key] ?? both[key]));
    const last = fits ? packed.at(-1) : undefined;
    if (last) last.push(...group);
    else packed.push([...group]);
    size = last ? both : own;
  }
  return packed;
}

const singly = <T>(items: readonly T[]): T[][] => items.map((item) => [item]);

/**
 * Each batch becomes one commit. Extraction loses the events of a commit that has no prompt, so a turn is cut only if
 * its text is over the budget of `tokens`.
 */
export function cutBatches(messages: readonly Message[], tokens: number): Message[][] {
  const turns: Message[][] = [];
  for (const message of messages) if (beginsTurn(message) || !turns.at(-1)?.push(message)) turns.push([message]);
  const parts = turns.flatMap((turn) => pack(singly(turn), { ...LONGEST_TURN, tokens }));
  return pack(parts, { messages: BATCH_MESSAGES, bytes: BATCH_BYTES, tokens });
}

/** Cuts a batch into the requests that append it. */
export const cutAppends = <T extends Sized>(messages: readonly T[]): T[][] =>
  pack(singly(messages), { messages: BATCH_MESSAGES, bytes: BATCH_BYTES });

export const isPastLongestTurn = (messages: number, bytes: number): boolean =>
  messages > LONGEST_TURN.messages || bytes > LONGEST_TURN.bytes;

/** Until when more of the turn that ends with `last` is expected. Not every journal says that its agent is at work. */
export function turnRunsUntil(last: Message, session: Session, { interruptedMs }: Delays): number {
  if (session.busyOn) return Number.POSITIVE_INFINITY;
  return isOfJournal(session) && last.awaitsModel && session.last?.id === last.id ? last.changedAt + interruptedMs : 0;
}

/** Those of the `settled` messages that are not of the last turn among them. A turn that has grown too long stays in. */
export function withoutLastTurn(settled: Message[]): Message[] {
  const start = Math.max(0, settled.findLastIndex(beginsTurn));
  const { messages, bytes } = sizeOf(settled.slice(start));
  return isPastLongestTurn(messages, bytes) ? settled : settled.slice(0, start);
}
