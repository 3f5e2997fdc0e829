// Noting that one session begins with a copy of another, however that was found.
import { awaitsOrigin, namesAsOrigin } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { laterOf } from "../../transcript/ids";
import type { CopiedHistory, Message, Session } from "../../transcript/records";
import { isCopy } from "../../transcript/records";
import type { Database } from "../database";
import { noteOpening } from "../draft/opening";
import type { Tombstone } from "../draft/tombstone";
import { editSessions } from "../edit";
import { getSession, offspringOf } from "../sessions";
import { messagesFrom } from "../window";
import { addOrigin, asOrigin, inheritPrivacy } from "./origins";

export interface Match {
  /** The last copied message. */
  last: Message;
  /** The copy holds some of the origin's own messages, and not only what both have from a third. */
  hasOwnOfOrigin: boolean;
}

/** Tells all that came from a session what it now knows: its privacy, and that its copy has been traced. */
export async function passOn(db: Database, id: SessionId, now: number): Promise<void> {
  const [, ...offspring] = await offspringOf(db, id);
  const origin = offspring.length > 0 ? await getSession(db, id) : undefined;
  if (!origin) return;
  await editSessions(db, offspring, now, (session) => {
    inheritPrivacy(session, origin);
    const isMatched =
      session.copy?.heldBy?.includes(id) || (namesAsOrigin(session, id) && !session.about?.fork?.restamped);
    if (isMatched && awaitsOrigin(session) && !awaitsOrigin(origin)) session.copy = { ...session.copy, isTraced: true };
  });
}

/** Changes a session's copy, and tells the sessions that came from it. */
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
  await chooseOpening(db, id, now);
  await passOn(db, id, now);
}

/** More messages than stand between a copy and the next prompt. */
const NEAR = 50;

/** For when a session's opening may have become a copy, or have been removed. */
export async function chooseOpening(db: Database, id: SessionId, now: number): Promise<void> {
  const session = await getSession(db, id);
  if (!session || (session.opening && !isCopy(session.opening, session))) return;
  const following = await messagesFrom(db, id, session.copy?.through, NEAR);
  await editSessions(db, [id], now, (stored) => {
    for (const message of following) noteOpening(stored, message);
  });
}

function extend(copy: CopiedHistory, session: Session, last: Message): void {
  if (!isCopy(last, session)) copy.through = laterOf(copy.through, last);
}

export const linkToSession = (
  db: Database,
  origin: Session,
  { last, hasOwnOfOrigin }: Match,
  now: number,
): Promise<void> =>
  changeCopy(db, last.sessionId, now, (copy, session) => {
    extend(copy, session, last);
    copy.heldThrough = laterOf(copy.heldThrough, last);
    copy.heldBy = [...new Set([...(copy.heldBy ?? []), origin.id])];
    if (!awaitsOrigin(origin)) copy.isTraced = true;
    if (hasOwnOfOrigin || awaitsOrigin(origin)) addOrigin(session, origin);
  });

export async function linkToTombstone(db: Database, tombstone: Tombstone, last: Message, now: number): Promise<void> {
  const origin = await asOrigin(db, tombstone);
  await changeCopy(db, last.sessionId, now, (copy, session) => {
    extend(copy, session, last);
    copy.heldBy = [...new Set([...(copy.heldBy ?? []), origin.id])];
    copy.isTraced = true;
    addOrigin(session, origin);
  });
}
