// Records that one session begins with a copy of another.
import { hasUnknownOrigin, namesAsOrigin } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { laterOf } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { CopiedHistory, Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { messagesFrom } from "../core/message-ranges";
import { descendantsOf, getSession } from "../core/sessions";
import { editSessions } from "../edit/edit";
import { updateFirstPrompt } from "../edit/first-prompt";
import { addOrigin, inheritPrivacy, tombstoneAsOrigin } from "./origins";

export interface CopyMatch {
  /** The last copied message. */
  last: Message;
  /**
   * The copy includes messages that were written in the origin, and not only messages that both copied from a third
   * session.
   */
  copiesOriginals: boolean;
}

/** Passes a session's privacy, and the fact that its origin is known, to all of its forks and subagents. */
export async function propagateToDescendants(db: Database, id: SessionId, now: number): Promise<void> {
  const [, ...descendants] = await descendantsOf(db, id);
  const origin = descendants.length > 0 ? await getSession(db, id) : undefined;
  if (!origin) return;
  await editSessions(db, descendants, now, (session) => {
    inheritPrivacy(session, origin);
    const isMatched =
      session.copy?.heldBy?.includes(id) || (namesAsOrigin(session, id) && !session.about?.fork?.restamped);
    if (isMatched && hasUnknownOrigin(session) && !hasUnknownOrigin(origin))
      session.copy = { ...session.copy, isTraced: true };
  });
}

/** Changes a session's `copy` field, and propagates the result to its forks and subagents. */
export async function changeCopy(
  db: Database,
  id: SessionId,
  now: number,
  change: (copy: CopiedHistory, session: Session) => void,
): Promise<void> {
  let hasChanged = false;
  await editSessions(db, [id], now, (session) => {
    const before = JSON.stringify(session);
    change((session.copy ??= {}), session);
    hasChanged = JSON.stringify(session) !== before;
  });
  if (!hasChanged) return;
  await chooseFirstPrompt(db, id, now);
  await propagateToDescendants(db, id, now);
}

/** An upper bound on the number of messages between the end of a copy and the next prompt. */
const MAX_MESSAGES_TO_NEXT_PROMPT = 50;

/** Chooses the first prompt again. Call this when the current one may have turned out to be a copy, or been removed. */
export async function chooseFirstPrompt(db: Database, id: SessionId, now: number): Promise<void> {
  const session = await getSession(db, id);
  if (!session || (session.opening && !isCopy(session.opening, session))) return;
  const following = await messagesFrom(db, id, session.copy?.through, MAX_MESSAGES_TO_NEXT_PROMPT);
  await editSessions(db, [id], now, (stored) => {
    for (const message of following) updateFirstPrompt(stored, message);
  });
}

function extend(copy: CopiedHistory, session: Session, last: Message): void {
  if (!isCopy(last, session)) copy.through = laterOf(copy.through, last);
}

export const linkToSession = (
  db: Database,
  origin: Session,
  { last, copiesOriginals }: CopyMatch,
  now: number,
): Promise<void> =>
  changeCopy(db, last.sessionId, now, (copy, session) => {
    extend(copy, session, last);
    copy.heldThrough = laterOf(copy.heldThrough, last);
    copy.heldBy = [...new Set([...(copy.heldBy ?? []), origin.id])];
    if (!hasUnknownOrigin(origin)) copy.isTraced = true;
    if (copiesOriginals || hasUnknownOrigin(origin)) addOrigin(session, origin);
  });

export async function linkToTombstone(db: Database, tombstone: Tombstone, last: Message, now: number): Promise<void> {
  const origin = await tombstoneAsOrigin(db, tombstone);
  await changeCopy(db, last.sessionId, now, (copy, session) => {
    extend(copy, session, last);
    copy.heldBy = [...new Set([...(copy.heldBy ?? []), origin.id])];
    copy.isTraced = true;
    addOrigin(session, origin);
  });
}
