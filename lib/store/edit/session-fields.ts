// Computes the fields of a session that depend on other rows. `edit` calls this.

import type { DraftEntry } from "../../transcript/draft-entry";
import { byPosition, type Position, positionOf, type SessionId } from "../../transcript/ids";
import { isReverted, type Session } from "../../transcript/session";
import type { Database } from "../core/database";
import { messagesFrom } from "../core/message-ranges";
import { getMessage } from "../core/messages";
import { getTombstone } from "../core/tombstones";
import { inheritFromOrigins } from "../forks/origins";
import { type Draft, findEntry } from "./draft";
import { updateTitleFromFirstPrompt } from "./first-prompt";
import { findRepeatedPrompt } from "./message-fields";

/** The number of messages after a compaction in which to look for its summary and the repeated prompt. */
const AFTER_OVERFLOW = 10;

/**
 * Undefined until the message has been recorded. A message that was deleted in Keptlog sorts before all remaining ones.
 */
async function findReverted(
  db: Database,
  draft: Draft,
  sessionId: SessionId,
  id: string,
): Promise<Position | undefined> {
  const message = findEntry(draft, sessionId, id)?.message ?? (await getMessage(db, sessionId, id));
  if (message) return positionOf(message);
  return (await getTombstone(db, sessionId))?.messageIds.includes(id) ? { id, order: 0 } : undefined;
}

async function findRepeats(db: Database, draft: Draft, session: Session): Promise<void> {
  for (const overflow of session.overflows.filter(({ repeat }) => !repeat)) {
    const stored = await messagesFrom(db, session.id, { order: overflow.at.order, id: "" }, AFTER_OVERFLOW);
    const drafted = [...draft.entries.values()].map(({ message }) => message);
    const following = [
      ...stored.filter(({ id }) => !findEntry(draft, session.id, id)),
      ...drafted.filter(({ sessionId }) => sessionId === session.id),
    ];
    overflow.repeat = findRepeatedPrompt(overflow.at.id, following.sort(byPosition));
  }
}

/** A run that failed no longer needs the user once they have undone it. */
async function clearUndoneFailure(db: Database, draft: Draft, session: Session): Promise<void> {
  const messageId = session.alarm?.kind === "failed" ? session.alarm.messageId : undefined;
  if (!messageId) return;
  const message = findEntry(draft, session.id, messageId)?.message ?? (await getMessage(db, session.id, messageId));
  if (message && (message.removedAt || isReverted(message, session))) session.alarm = session.lastError = undefined;
}

export async function deriveFromOtherRows(
  db: Database,
  draft: Draft,
  session: Session,
  changed: DraftEntry[],
): Promise<void> {
  const revertedId = session.about?.revertedId;
  if (revertedId !== session.revertedFrom?.id)
    session.revertedFrom = revertedId ? await findReverted(db, draft, session.id, revertedId) : undefined;
  const { otherRevert } = session;
  if (otherRevert) otherRevert.from ??= await findReverted(db, draft, session.id, otherRevert.id);
  await clearUndoneFailure(db, draft, session);
  await inheritFromOrigins(db, draft, session);
  updateTitleFromFirstPrompt(session);
  if (session.overflows.length > 0 && changed.some((entry) => entry.changed === "body"))
    await findRepeats(db, draft, session);
}
