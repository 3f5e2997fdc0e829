// The sessions that one came from, as a subagent or a fork. It stays local if they do.
// OpenCode 1 does not say what a fork was made of, so that is told by its title and by the messages that it copied.

import { isOfJournal } from "../sources/agents";
import { sessionFrom } from "../sources/registry";
import { recorded } from "../transcript/counts";
import { digest } from "../transcript/digest";
import type { Entry } from "../transcript/entry";
import { byPosition, type SessionId } from "../transcript/ids";
import { isAudible, isForkCopy, type Message, noteMovedFrom, type Session } from "../transcript/records";
import type { Database } from "./database";
import type { Draft } from "./draft/draft";
import type { Tombstone } from "./draft/tombstone";
import { getSessions } from "./sessions";
import { messagesBefore, messagesFrom } from "./window";

/** More messages than share one time. */
const FEW = 5;

type Origin = Pick<Tombstone, "id" | "directory" | "movedFrom"> & { keepLocal?: boolean };

/** The session in which a copied message was said. */
async function findSpeakers(db: Database, fork: Session, copy: Message): Promise<Session[]> {
  const active = await db.sessions.where("activeAt").aboveOrEqual(copy.created).toArray();
  const older = active.filter((session) => session.id !== fork.id && !isForkCopy(copy, session));
  const twins = await Promise.all(older.map(({ id }) => messagesFrom(db, id, { order: copy.order, id: "" }, 1)));
  return older.filter((_, i) => twins[i]?.[0]?.created === copy.created);
}

async function findNamesakes(db: Database, draft: Draft, fork: Session, titles: string[]): Promise<Session[]> {
  const isNamesake = ({ about, directory }: Session): boolean =>
    !!about?.title &&
    titles.includes(about.title) &&
    directory === fork.directory &&
    about.created <= (fork.about?.created ?? 0);
  return [...(await db.sessions.filter(isNamesake).toArray()), ...[...draft.sessions.values()].filter(isNamesake)];
}

/** Those that were deleted here, and had been kept local. */
function findForgotten(db: Database, titles: string[], copies: Message[]): Promise<Tombstone[]> {
  const signs = new Set([...copies.map(({ created }) => String(created)), ...titles.map(digest)]);
  return db.tombstones.filter((tombstone) => !!tombstone.signs?.some((sign) => signs.has(sign))).toArray();
}

/** What a tombstone keeps of a session, to know its forks by. */
export function signsOf(session: Session, messages: Message[]): string[] {
  const first = messages.find((message) => !isForkCopy(message, session));
  return [digest(session.about?.title ?? ""), String(first?.created)];
}

async function byId(db: Database, draft: Draft, id: SessionId): Promise<Origin> {
  return draft.sessions.get(id) ?? (await db.sessions.get(id)) ?? (await db.tombstones.get(id)) ?? { id };
}

async function findOrigins(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<Origin[]> {
  const { about, origins, counts } = session;
  if (!about) return [];
  const told = [about.parentId, about.fork?.ofId].find((id) => id && !origins?.includes(id));
  const titles = (origins ? undefined : about.fork?.ofTitles) ?? [];
  const hasStored = !origins && recorded(counts) > 0;
  const stored = hasStored ? await messagesBefore(db, session.id, { order: about.created, id: "" }, 1) : [];
  const added = changed.map(({ message }) => message).filter((message) => !message.counted);
  const copies = [...stored, ...added].filter((message) => isForkCopy(message, session)).sort(byPosition);
  // The last copy leads to the session that was forked, and the first to where it all began, should those between be unknown.
  // A journal's fork names its origin, which passes its own on whenever it is read.
  const ends = isOfJournal(session) ? [] : copies.filter((_, i) => i === 0 || i === copies.length - 1);
  const found = await Promise.all([
    told ? byId(db, draft, told) : [],
    ...ends.map((copy) => findSpeakers(db, session, copy)),
    titles.length > 0 ? findNamesakes(db, draft, session, titles) : [],
    titles.length + copies.length > 0 ? findForgotten(db, titles, copies) : [],
  ]);
  return found.flat();
}

/** The user's own word on a session goes before what it inherits. */
export async function inherit(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<void> {
  // An earlier release took no note of a session's project, or of what it may be a fork of.
  if (!session.origins && session.about && session.info && session.format)
    session.about = { ...sessionFrom(session.id, session.format, session.info).about, ...session.about };
  const found = await findOrigins(db, draft, session, changed);
  if (!session.about) return;
  for (const { keepLocal, directory = "", movedFrom = [] } of found) {
    if (keepLocal) session.keepLocal ??= true;
    for (const folder of [directory, ...movedFrom]) if (folder !== session.directory) noteMovedFrom(session, folder);
  }
  session.origins = [...new Set([...(session.origins ?? []), ...found.map(({ id }) => id)])];
}

/** Where a fork left the session that it was made of. */
export interface ForkPoint {
  /** The last message that it copied. */
  lastCopyId: string;
  /** Absent if no recorded session holds that message. */
  origin?: { session: Session; messageId: string };
}

export async function forkPointOf(db: Database, fork: Session): Promise<ForkPoint | undefined> {
  const end = { order: fork.about?.created ?? 0, id: "" };
  const copy = (await messagesBefore(db, fork.id, end, FEW)).find((row) => isAudible(row) && isForkCopy(row, fork));
  if (!copy) return undefined;
  const origins = await getSessions(db, fork.origins?.filter((id) => id !== fork.parentId) ?? []);
  const isTold = ({ id }: Session): number => Number(id === fork.about?.fork?.ofId);
  for (const session of origins.sort(
    (a, b) => isTold(b) - isTold(a) || (b.about?.created ?? 0) - (a.about?.created ?? 0),
  )) {
    const near = await messagesFrom(db, session.id, { order: copy.created, id: "" }, FEW);
    const twin = near.find(({ created, about }) => created === copy.created && about?.role === copy.about?.role);
    if (twin) return { lastCopyId: copy.id, origin: { session, messageId: twin.id } };
  }
  return { lastCopyId: copy.id };
}
