// A session can live in engines of two formats under one id, as after an upgrade that leaves the old version running.
// Neither sees what the other writes, so what we know of each copy is kept apart.
import type { SessionFacts } from "./facts";
import type { Reading, Session } from "./records";

const readings = ({ read, otherReads = [] }: Session): Reading[] => (read ? [read, ...otherReads] : otherReads);

/** The last complete read of the copy in that format. */
export const readIn = (session: Session, format: string): Reading | undefined =>
  readings(session).find((reading) => reading.format === format);

/** Notes the revert, or the lack of one, of a copy whose description is not the one that is kept. */
export function noteOtherRevert(session: Session, format: string, { revertedId: id, updated }: SessionFacts): void {
  const from = session.otherRevert?.id === id ? session.otherRevert?.from : undefined;
  session.otherRevert = id === undefined ? undefined : { format, id, updated, from };
}

/** Makes another copy the next to be read, if one has changed. Returns whether one has. */
export function turnToOutdated(session: Session): boolean {
  const next = session.otherReads?.find(({ outdated }) => outdated);
  if (!next) return false;
  next.outdated = false;
  session.engine = next.engine;
  return true;
}

export function noteReading(session: Session, reading: Reading): void {
  const others = readings(session).filter(({ format }) => format !== reading.format);
  session.read = reading;
  session.otherReads = others.length > 0 ? others : undefined;
}

/**
 * Whether a copy with this time of update may hold something that we lack. One that we have never read, and that has the
 * time of a copy that we have, is left alone while `isCovered`: the engine of that copy would tell of anything new.
 */
export function mayHoldNews(session: Session, format: string, updated: number, isCovered: boolean): boolean {
  const own = readIn(session, format);
  if (own) return own.updated !== updated;
  return !isCovered || readings(session).every((reading) => reading.updated !== updated);
}

export const isKnownIn = (session: Session, format: string): boolean =>
  (session.format ?? format) === format || readIn(session, format) !== undefined;

/** The whole session counts as deleted, until another engine shows it or unless one has carried it on. */
export function noteDeleted(session: Session, format: string, now: number): void {
  session.deletedIn = [...new Set([...(session.deletedIn ?? []), format])];
  const carrier = session.format !== format && readIn(session, format) ? session.format : undefined;
  if (carrier && !session.deletedIn.includes(carrier)) session.engine = undefined;
  else {
    session.deletedAt ??= now;
    session.unreadSince = undefined;
  }
}

/** An engine of that format has the session. Returns whether it had counted as deleted. */
export function notePresent(session: Session, format: string): boolean {
  const { deletedAt, deletedIn = deletedAt && session.format ? [session.format] : [] } = session;
  if (!deletedAt && !deletedIn.includes(format)) return false;
  // What comes back under an old id can hold anything.
  if (deletedIn.includes(format) && readIn(session, format))
    noteReading(session, { format, at: 0, updated: 0, through: 0, count: 0 });
  const others = deletedIn.filter((other) => other !== format);
  session.deletedIn = others.length > 0 ? others : undefined;
  delete session.deletedAt;
  return true;
}
