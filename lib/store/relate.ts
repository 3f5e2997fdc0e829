// The facts of a session that depend on rows other than its own. `edit` fills them in.

import type { Entry } from "../transcript/entry";
import { byPosition, type Position, positionOf, type SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import type { Database } from "./database";
import { type Draft, entryOf } from "./draft/draft";
import { titleByOpening } from "./draft/opening";
import { findRepeat } from "./draft/summarise";
import { inherit } from "./forks/origins";
import { getMessage } from "./messages";
import { getTombstone } from "./tombstones";
import { messagesFrom } from "./window";

/** How many messages after a compaction can hold its summary and the repeated prompt. */
const AFTER_OVERFLOW = 10;

/** Unknown until the message has been seen. One that was deleted here stands before all that is left. */
async function findReverted(
  db: Database,
  draft: Draft,
  sessionId: SessionId,
  id: string,
): Promise<Position | undefined> {
  const message = entryOf(draft, sessionId, id)?.message ?? (await getMessage(db, sessionId, id));
  if (message) return positionOf(message);
  return (await getTombstone(db, sessionId))?.messageIds.includes(id) ? { id, order: 0 } : undefined;
}

async function findRepeats(db: Database, draft: Draft, session: Session): Promise<void> {
  for (const overflow of session.overflows.filter(({ repeat }) => !repeat)) {
    const stored = await messagesFrom(db, session.id, { order: overflow.at.order, id: "" }, AFTER_OVERFLOW);
    const drafted = [...draft.entries.values()].map(({ message }) => message);
    const following = [
      ...stored.filter(({ id }) => !entryOf(draft, session.id, id)),
      ...drafted.filter(({ sessionId }) => sessionId === session.id),
    ];
    overflow.repeat = findRepeat(overflow.at.id, following.sort(byPosition));
  }
}

export async function relate(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<void> {
  const revertedId = session.about?.revertedId;
  if (revertedId !== session.revertedFrom?.id)
    session.revertedFrom = revertedId ? await findReverted(db, draft, session.id, revertedId) : undefined;
  const { otherRevert } = session;
  if (otherRevert) otherRevert.from ??= await findReverted(db, draft, session.id, otherRevert.id);
  await inherit(db, draft, session);
  titleByOpening(session);
  if (session.overflows.length > 0 && changed.some((entry) => entry.changed === "body"))
    await findRepeats(db, draft, session);
}
