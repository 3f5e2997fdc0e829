// When a message may be sent, and how the messages that may are cut into batches.

import type { Delays } from "../settings/settings";
import { isOfJournal } from "../sources/agents";
import type { Message, Session } from "../transcript/records";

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

/** Cuts before a prompt where one lies in the later half of a batch. A message past the limit goes alone. */
export function cutBatches(messages: readonly Message[]): Message[][] {
  const batches: Message[][] = [];
  for (let start = 0; start < messages.length; ) {
    let end = start;
    let lastPrompt = start;
    let bytes = 0;
    for (let next = messages[end]; next; next = messages[++end]) {
      if (next.about?.role === "user") lastPrompt = end;
      bytes += next.sendableBytes;
      if (end - start === BATCH_MESSAGES || (bytes > BATCH_BYTES && end > start)) break;
    }
    if (end < messages.length && lastPrompt - start >= (end - start) / 2) end = lastPrompt;
    batches.push(messages.slice(start, end));
    start = end;
  }
  return batches;
}
