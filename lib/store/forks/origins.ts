// A session's origins are the sessions that it came from, as a subagent or a fork. It is private if any of them is.
// This file adds the origins that the agent names, and `find.ts` adds those that are found from shared messages.

import { hash64 } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import type { Session } from "../../transcript/session";
import { noteMovedFrom, noteWrapper } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { ancestorsOf } from "../core/sessions";
import type { Draft } from "../edit/draft";

/** A session, or its tombstone. */
export type OriginSession = Pick<Tombstone, "id" | "directory" | "movedFrom" | "originWrapper"> &
  Partial<Pick<Session, "keepLocal" | "about" | "opening">>;

/** The wrapper that descendants inherit. If the user says that a program wrote it, they count as that program's too. */
export const inheritedWrapperOf = ({ originWrapper, opening }: OriginSession): string | undefined =>
  originWrapper ?? opening?.wrapper;

function inheritWrapper(session: Session, origin: OriginSession): void {
  session.originWrapper ??= inheritedWrapperOf(origin);
  noteWrapper(session, session.originWrapper);
}

/** The user's own choice for a session takes precedence over what it inherits. */
export function inheritPrivacy(session: Session, origin: OriginSession): void {
  const { keepLocal, about, directory = "", movedFrom = [] } = origin;
  if (keepLocal || about?.byProgram) session.keepLocal ??= true;
  inheritWrapper(session, origin);
  for (const folder of [directory, ...movedFrom]) if (folder !== session.directory) noteMovedFrom(session, folder);
}

/** A tombstone is not updated when one of its origins is later kept local, so the origins are checked here. */
export async function tombstoneAsOrigin(db: Database, tombstone: Tombstone): Promise<OriginSession> {
  const ancestors = tombstone.keepLocal ? [] : await ancestorsOf(db, tombstone);
  return { ...tombstone, keepLocal: tombstone.keepLocal || ancestors.some(({ keepLocal }) => keepLocal) };
}

export function addOrigin(session: Session, origin: OriginSession): void {
  inheritPrivacy(session, origin);
  if (!session.origins?.includes(origin.id)) session.origins = [...(session.origins ?? []), origin.id];
}

/** OpenCode 1 names a fork's origin only by its title. */
async function findOriginsByTitle(
  db: Database,
  draft: Draft,
  fork: Session,
  titles: string[],
): Promise<OriginSession[]> {
  const hasOriginTitle = ({ about, directory }: Session): boolean =>
    !!about?.title &&
    titles.includes(about.title) &&
    directory === fork.directory &&
    about.created <= (fork.about?.created ?? 0);
  const [stored, tombstones] = await Promise.all([
    db.sessions.filter(hasOriginTitle).toArray(),
    db.tombstones.where("signs").anyOf(titles.map(hash64)).toArray(),
  ]);
  return [...stored, ...[...draft.sessions.values()].filter(hasOriginTitle), ...tombstones];
}

async function byId(db: Database, draft: Draft, id: SessionId): Promise<OriginSession> {
  const session = draft.sessions.get(id) ?? (await db.sessions.get(id));
  const tombstone = session ? undefined : await db.tombstones.get(id);
  return session ?? (tombstone ? tombstoneAsOrigin(db, tombstone) : { id });
}

/**
 * For a session that continues after being deleted or pruned. It has lost the copied messages that identified its
 * origins.
 */
export async function restoreOrigins(
  db: Database,
  draft: Draft,
  session: Session,
  tombstone: Tombstone,
): Promise<void> {
  for (const id of tombstone.origins ?? []) addOrigin(session, await byId(db, draft, id));
  inheritWrapper(session, tombstone);
  if (tombstone.isTraced) session.copy = { ...session.copy, isTraced: true };
}

export async function inheritFromOrigins(db: Database, draft: Draft, session: Session): Promise<void> {
  const { about, origins } = session;
  if (!about) return;
  const named = [about.parentId, about.fork?.ofId].flatMap((id) => (id && !origins?.includes(id) ? id : []));
  const titles = (origins ? undefined : about.fork?.ofTitles) ?? [];
  session.origins ??= [];
  if (named.length + titles.length === 0) return;
  const found = await Promise.all([
    ...named.map((id) => byId(db, draft, id)),
    titles.length > 0 ? findOriginsByTitle(db, draft, session, titles) : [],
  ]);
  for (const origin of found.flat()) addOrigin(session, origin);
}
