// The sessions that one came from, as a subagent or a fork. It is private if they are.
// These are the ones that its agent names. `find.ts` adds those that its messages lead to.

import { sessionFrom } from "../../sources/registry";
import { digest } from "../../transcript/digest";
import type { SessionId } from "../../transcript/ids";
import type { Session } from "../../transcript/records";
import { noteMovedFrom, noteWrapper } from "../../transcript/records";
import type { Database } from "../database";
import type { Draft } from "../draft/draft";
import type { Tombstone } from "../draft/tombstone";
import { ancestryOf } from "../sessions";

/** A session, or its tombstone. */
export type Origin = Pick<Tombstone, "id" | "directory" | "movedFrom" | "originWrapper"> &
  Partial<Pick<Session, "keepLocal" | "about" | "opening">>;

/** The wrapper whose verdict also holds for the sessions that come from this one. */
export const inheritedWrapperOf = ({ originWrapper, opening }: Origin): string | undefined =>
  originWrapper ?? opening?.wrapper;

function inheritWrapper(session: Session, origin: Origin): void {
  session.originWrapper ??= inheritedWrapperOf(origin);
  noteWrapper(session, session.originWrapper);
}

/** The user's own word on a session goes before what it inherits. */
export function inheritPrivacy(session: Session, origin: Origin): void {
  const { keepLocal, about, directory = "", movedFrom = [] } = origin;
  if (keepLocal || about?.byProgram) session.keepLocal ??= true;
  inheritWrapper(session, origin);
  for (const folder of [directory, ...movedFrom]) if (folder !== session.directory) noteMovedFrom(session, folder);
}

/** A tombstone is not told when a session that it came from is kept local, so those are asked. */
export async function asOrigin(db: Database, tombstone: Tombstone): Promise<Origin> {
  const ancestors = tombstone.keepLocal ? [] : await ancestryOf(db, tombstone);
  return { ...tombstone, keepLocal: tombstone.keepLocal || ancestors.some(({ keepLocal }) => keepLocal) };
}

export function addOrigin(session: Session, origin: Origin): void {
  inheritPrivacy(session, origin);
  if (!session.origins?.includes(origin.id)) session.origins = [...(session.origins ?? []), origin.id];
}

/** OpenCode 1 names a fork's origin only by its title. */
async function findNamesakes(db: Database, draft: Draft, fork: Session, titles: string[]): Promise<Origin[]> {
  const isNamesake = ({ about, directory }: Session): boolean =>
    !!about?.title &&
    titles.includes(about.title) &&
    directory === fork.directory &&
    about.created <= (fork.about?.created ?? 0);
  const [stored, forgotten] = await Promise.all([
    db.sessions.filter(isNamesake).toArray(),
    db.tombstones.where("signs").anyOf(titles.map(digest)).toArray(),
  ]);
  return [...stored, ...[...draft.sessions.values()].filter(isNamesake), ...forgotten];
}

async function byId(db: Database, draft: Draft, id: SessionId): Promise<Origin> {
  const session = draft.sessions.get(id) ?? (await db.sessions.get(id));
  const tombstone = session ? undefined : await db.tombstones.get(id);
  return session ?? (tombstone ? asOrigin(db, tombstone) : { id });
}

/** For a session that goes on after it was deleted or pruned, and so has lost the copy that led to its origins. */
export async function keepOrigins(db: Database, draft: Draft, session: Session, tombstone: Tombstone): Promise<void> {
  for (const id of tombstone.origins ?? []) addOrigin(session, await byId(db, draft, id));
  inheritWrapper(session, tombstone);
  if (tombstone.isTraced) session.copy = { ...session.copy, isTraced: true };
}

export async function inherit(db: Database, draft: Draft, session: Session): Promise<void> {
  // An earlier release took no note of a session's project, or of what it may be a fork of.
  if (!session.origins && session.about && session.info && session.format)
    session.about = { ...sessionFrom(session.id, session.format, session.info).about, ...session.about };
  const { about, origins } = session;
  if (!about) return;
  const named = [about.parentId, about.fork?.ofId].flatMap((id) => (id && !origins?.includes(id) ? id : []));
  const titles = (origins ? undefined : about.fork?.ofTitles) ?? [];
  session.origins ??= [];
  if (named.length + titles.length === 0) return;
  const found = await Promise.all([
    ...named.map((id) => byId(db, draft, id)),
    titles.length > 0 ? findNamesakes(db, draft, session, titles) : [],
  ]);
  for (const origin of found.flat()) addOrigin(session, origin);
}
