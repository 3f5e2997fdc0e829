// An earlier release read transcripts otherwise, so today's reading can find other text in the turns that it delivered.
// Its receipts stand for today's text, and what it never sent of those turns stays unsent.

import { noteSentWrongly } from "../../alignment/exposure";
import { partIdOf } from "../../alignment/link";
import type { Sendable } from "../../privacy/sendable";
import type { Entry } from "../../transcript/entry";
import type { Message, Session } from "../../transcript/records";

function isInDeliveredTurn({ created, about }: Message, { deliveredEarlier }: Session): boolean {
  if (!deliveredEarlier) return false;
  const { through, prompt } = deliveredEarlier;
  return created <= through || (!!prompt && about?.replyTo === prompt.id && created <= prompt.readAt);
}

/** Called once the message's digests are those of `sendable`. `before` is its row as it was. */
export function keepEarlierDelivery(
  { message, wasCommitted }: Entry,
  before: Message,
  sendable: readonly Sendable[],
  session: Session,
): void {
  const wasStored = before.version > 0;
  const hasGoneOn = wasStored && (before.unfinished || (before.interrupted && !message.interrupted));
  if (!isInDeliveredTurn(message, session) || hasGoneOn || wasCommitted === false) return;
  const receipts = Object.values(message.receipts);
  if (receipts.length === 0 && before.digests.length === 0 && sendable.length > 0) message.foundLate = true;
  for (const { parts } of receipts) {
    const proven = new Set(parts.map(({ digest }) => digest));
    const sent = wasCommitted ? [...proven] : before.digests;
    if (!sent.every((digest) => proven.has(digest))) continue;
    for (const { partId, digest } of sendable.filter((part) => !proven.has(part.digest))) {
      const earlier = parts.find(({ mark }) => partIdOf(mark) === partId) ?? parts[0];
      if (earlier) parts.push({ mark: earlier.mark, digest });
    }
    if (message.about?.role === "user" && sent.some((digest) => !message.digests.includes(digest)))
      noteSentWrongly(session, "added text");
  }
}
