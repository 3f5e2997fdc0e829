// Earlier releases parsed transcripts differently, so this release can find other text in turns that they delivered.
// Their receipts are extended to cover that text, and messages that they skipped in those turns stay unsent.

import { noteSentWrongly } from "../../../delivery/model/exposure";
import { partIdOf } from "../../../delivery/model/link";
import type { SendablePart } from "../../../privacy/sendable";
import type { DraftEntry } from "../../../transcript/draft-entry";
import type { Message } from "../../../transcript/message";
import type { Session } from "../../../transcript/session";

function isInDeliveredTurn({ created, about }: Message, { deliveredEarlier }: Session): boolean {
  if (!deliveredEarlier) return false;
  const { through, prompt } = deliveredEarlier;
  return created <= through || (!!prompt && about?.replyTo === prompt.id && created <= prompt.readAt);
}

/** Call this after the message's `digests` have been recomputed from `sendable`. `before` is its row before that. */
export function keepEarlierDelivery(
  { message, wasCommitted }: DraftEntry,
  before: Message,
  sendable: readonly SendablePart[],
  session: Session,
): void {
  const wasStored = before.version > 0;
  const hasContinued = wasStored && (before.unfinished || (before.interrupted && !message.interrupted));
  if (!isInDeliveredTurn(message, session) || hasContinued || wasCommitted === false) return;
  const receipts = Object.values(message.receipts);
  if (receipts.length === 0 && before.digests.length === 0 && sendable.length > 0) message.foundLate = true;
  for (const { parts } of receipts) {
    const proven = new Set(parts.map(({ digest }) => digest));
    const sent = wasCommitted ? [...proven] : before.digests;
    if (!sent.every((digest) => proven.has(digest))) continue;
    for (const { partId, digest } of sendable.filter((part) => !proven.has(part.digest))) {
      const earlier = parts.find(({ mark: partKey }) => partIdOf(partKey) === partId) ?? parts[0];
      if (earlier) parts.push({ mark: earlier.mark, digest });
    }
    if (message.about?.role === "user" && sent.some((digest) => !message.digests.includes(digest)))
      noteSentWrongly(session, "added text");
  }
}
