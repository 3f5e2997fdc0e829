// One session id can exist in two engines with different formats, for example when OpenCode 1 keeps running after an
// upgrade to OpenCode 2. Neither engine sees what the other writes, so reads, reverts and deletions are tracked for
// each format.
import type { SessionFacts } from "./facts";
import type { CompletedRead, Session } from "./session";

const completedReads = ({ read, otherReads = [] }: Session): CompletedRead[] =>
  read ? [read, ...otherReads] : otherReads;

/** The last complete read of the session from an engine of that format. */
export const lastReadInFormat = (session: Session, format: string): CompletedRead | undefined =>
  completedReads(session).find((completedRead) => completedRead.format === format);

/** Records the revert (or its absence) in an engine whose format is not that of the stored `session.info`. */
export function noteOtherRevert(session: Session, format: string, { revertedId: id, updated }: SessionFacts): void {
  const from = session.otherRevert?.id === id ? session.otherRevert?.from : undefined;
  session.otherRevert = id === undefined ? undefined : { format, id, updated, from };
}

/**
 * If an engine of another format has changed the session, makes it the next one to read. Returns whether there was one.
 */
export function switchToOutdatedEngine(session: Session): boolean {
  const next = session.otherReads?.find(({ outdated }) => outdated);
  if (!next) return false;
  next.outdated = false;
  session.engine = next.engine;
  return true;
}

export function noteCompletedRead(session: Session, completedRead: CompletedRead): void {
  const others = completedReads(session).filter(({ format }) => format !== completedRead.format);
  session.read = completedRead;
  session.otherReads = others.length > 0 ? others : undefined;
}

/**
 * Whether an engine that lists the session with this `updated` time may have messages that we lack. If we never read
 * that format, but did read another with the same time, the answer is no while `isCovered`: the other engine would
 * report anything new.
 */
export function mayHaveUnreadChanges(session: Session, format: string, updated: number, isCovered: boolean): boolean {
  const own = lastReadInFormat(session, format);
  if (own) return own.updated !== updated;
  return !isCovered || completedReads(session).every((completedRead) => completedRead.updated !== updated);
}

export const isKnownInFormat = (session: Session, format: string): boolean =>
  (session.format ?? format) === format || lastReadInFormat(session, format) !== undefined;

/**
 * Records that an engine deleted the session. The session counts as deleted unless an engine of another format has
 * continued it.
 */
export function noteDeleted(session: Session, format: string, now: number): void {
  session.deletedIn = [...new Set([...(session.deletedIn ?? []), format])];
  const continuingFormat = session.format !== format && lastReadInFormat(session, format) ? session.format : undefined;
  if (continuingFormat && !session.deletedIn.includes(continuingFormat)) session.engine = undefined;
  else {
    session.deletedAt ??= now;
    session.unreadSince = undefined;
  }
}

/** Records that an engine of that format has the session. Returns whether it had counted as deleted. */
export function notePresent(session: Session, format: string): boolean {
  const { deletedAt, deletedIn = [] } = session;
  if (!deletedAt && !deletedIn.includes(format)) return false;
  // A session that reappears under an old id can contain anything, so all of it must be read again.
  if (deletedIn.includes(format) && lastReadInFormat(session, format))
    noteCompletedRead(session, { format, at: 0, updated: 0, through: 0, count: 0 });
  const others = deletedIn.filter((other) => other !== format);
  session.deletedIn = others.length > 0 ? others : undefined;
  delete session.deletedAt;
  return true;
}
