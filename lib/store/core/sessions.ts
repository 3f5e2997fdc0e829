// Reads sessions. To change them, use `edit`.

import type { SessionId } from "../../transcript/ids";
import type { Session } from "../../transcript/session";
import type { Database } from "./database";

export const getSession = (db: Database, id: SessionId): Promise<Session | undefined> => db.sessions.get(id);

/** Leaves out ids that are not stored. */
export const getSessions = async (db: Database, ids: SessionId[]): Promise<Session[]> =>
  (await db.sessions.bulkGet(ids)).filter((session) => session !== undefined);

export const allSessions = (db: Database): Promise<Session[]> => db.sessions.toArray();

export const allSessionIds = (db: Database): Promise<SessionId[]> => db.sessions.toCollection().primaryKeys();

export const sessionsStartingWith = (db: Database, start: string): Promise<Session[]> =>
  db.sessions.where(":id").startsWith(start).toArray();

/** The sessions that were started with this one's brief. */
export const continuationsOf = (db: Database, id: SessionId): Promise<Session[]> =>
  db.sessions.where("continues").equals(id).toArray();

export const countSessions = (db: Database): Promise<number> => db.sessions.count();

export const sessionsSavedSince = (db: Database, time: number): Promise<Session[]> =>
  db.sessions.where("savedAt").aboveOrEqual(time).toArray();

/** Most recently active first. */
export const newestSessions = (db: Database, limit: number): Promise<Session[]> =>
  db.sessions.orderBy("activeAt").reverse().limit(limit).toArray();

export const newestSessionIds = (db: Database, limit = Number.POSITIVE_INFINITY): Promise<SessionId[]> =>
  db.sessions.orderBy("activeAt").reverse().limit(limit).primaryKeys();

/** The most recently active of the `wanted` sessions that have been active after `time`. */
export const sessionsActiveAfter = (
  db: Database,
  time: number,
  limit: number,
  wanted: (session: Session) => boolean,
): Promise<Session[]> => db.sessions.where("activeAt").above(time).reverse().filter(wanted).limit(limit).toArray();

/** Most recently active first. Neither bound is included. */
export const idsActiveBetween = (db: Database, after: number, before: number): Promise<SessionId[]> =>
  db.sessions.where("activeAt").between(after, before, false).reverse().primaryKeys();

export const idsWithPending = (db: Database): Promise<SessionId[]> =>
  db.sessions.filter((session) => session.counts.pending > 0).primaryKeys();

/** The sessions with a flush request, newest request first, and then those that will be flushed once they are idle. */
export async function idsAwaitingFlush(db: Database): Promise<Set<SessionId>> {
  const requested = await db.sessions.orderBy("wish.at").reverse().primaryKeys();
  const unflushed = await db.sessions.orderBy("unflushedAt").primaryKeys();
  return new Set([...requested, ...unflushed]);
}

/** The addresses of the engines on which some session is marked busy. */
export const enginesBusy = async (db: Database): Promise<Set<string>> =>
  new Set((await db.sessions.orderBy("busyOn").toArray()).flatMap(({ busyOn }) => busyOn ?? []));

export const unreadSessionIds = (db: Database): Promise<SessionId[]> =>
  db.sessions.orderBy("unreadSince").primaryKeys();

/** The `wanted` session that was most recently marked unread. */
export const latestUnread = (db: Database, wanted: (session: Session) => boolean): Promise<Session | undefined> =>
  db.sessions.orderBy("unreadSince").reverse().filter(wanted).first();

/** The ids of these sessions' subagents, at any depth, parents first. Those that are among them are left out. */
async function subagentIdsOf(db: Database, ids: SessionId[]): Promise<SessionId[]> {
  const known = new Set(ids);
  const found: SessionId[] = [];
  for (let parents = [...known]; parents.length > 0; ) {
    const children = await Promise.all(parents.map((id) => db.sessions.where("parentId").equals(id).primaryKeys()));
    parents = children.flat().filter((id) => !known.has(id));
    for (const id of parents) known.add(id);
    found.push(...parents);
  }
  return found;
}

/** These sessions and their subagents, at any depth, parents first. */
export const sessionWithSubagents = async (db: Database, ...ids: SessionId[]): Promise<SessionId[]> => [
  ...ids,
  ...(await subagentIdsOf(db, ids)),
];

/** The subagents of these sessions, at any depth, except those that are among them. */
export const subagentsOf = async (db: Database, sessions: Session[]): Promise<Session[]> =>
  getSessions(
    db,
    await subagentIdsOf(
      db,
      sessions.map(({ id }) => id),
    ),
  );

/** These sessions and all of their subagents and forks, at any depth. Some ids may belong to tombstones. */
export async function descendantsOf(db: Database, ...ids: SessionId[]): Promise<SessionId[]> {
  const found = new Set(ids);
  for (let latest = ids; latest.length > 0; ) {
    const derived = latest.flatMap((id) => [
      ...["parentId", "origins"].map((index) => db.sessions.where(index).equals(id).primaryKeys()),
      db.tombstones.where("origins").equals(id).primaryKeys(),
    ]);
    latest = [...new Set((await Promise.all(derived)).flat())].filter((id) => !found.has(id));
    for (const id of latest) found.add(id);
  }
  return [...found];
}

type Ancestor = Pick<Session, "id" | "origins" | "keepLocal">;

/**
 * The sessions that this one came from, at any depth. For one with neither a row nor a tombstone, only the id is known.
 */
export async function ancestorsOf(db: Database, { id: own, origins }: Ancestor): Promise<Ancestor[]> {
  const [ids, found] = [new Set(origins), [] as Ancestor[]];
  for (const id of ids) {
    if (id === own) continue;
    const ancestor = (await db.sessions.get(id)) ?? (await db.tombstones.get(id)) ?? { id, origins: [] };
    found.push(ancestor);
    for (const next of ancestor.origins ?? []) ids.add(next);
  }
  return found;
}

/** The latest timestamp that any agent has given a session or a message. */
export const latestActivity = async (db: Database): Promise<number> =>
  (await db.sessions.orderBy("activeAt").last())?.activeAt ?? 0;

/** In the order of their ids. */
export const sessionIdsAfter = (db: Database, id: string, limit: number): Promise<SessionId[]> =>
  db.sessions.where(":id").above(id).limit(limit).primaryKeys();

/** The sessions that this install is withdrawing from a destination, in the order requested. */
export const sessionsWithdrawing = (
  db: Database,
  destination: string,
  limit = Number.POSITIVE_INFINITY,
): Promise<Session[]> =>
  db.sessions
    .orderBy("withdrawing.at")
    .filter(({ withdrawing }) => withdrawing?.destination === destination)
    .limit(limit)
    .toArray();

const MAX_WITH_PROBLEMS = 100;

/** The sessions with a problem that may need the user's attention, most recent first. */
export const sessionsWithProblems = async (db: Database, wanted = (_: Session) => true): Promise<Session[]> =>
  (await db.sessions.orderBy("troubledAt").reverse().limit(MAX_WITH_PROBLEMS).toArray()).filter(wanted);

/** The `known` sessions, those with these `ids`, and the parents of any that are subagents, at any depth. */
export async function withParents(db: Database, known: Session[], ids: SessionId[]): Promise<Map<SessionId, Session>> {
  const found = new Map<SessionId, Session>();
  for (let [sessions, wanted] = [known, ids]; ; wanted = []) {
    for (const session of sessions) found.set(session.id, session);
    const parents = sessions.flatMap(({ parentId }) => parentId ?? []);
    const missing = new Set([...wanted, ...parents].filter((id) => !found.has(id)));
    if (missing.size === 0) return found;
    sessions = await getSessions(db, [...missing]);
  }
}

export const idsBusyOn = (db: Database, engine: string): Promise<SessionId[]> =>
  db.sessions.where("busyOn").equals(engine).primaryKeys();

/** The private sessions with content on the memory server, most recent first. */
export const exposedSessions = (db: Database, limit = Number.POSITIVE_INFINITY): Promise<Session[]> =>
  db.sessions.orderBy("exposedSince").reverse().limit(limit).toArray();

export const sessionsSentWrongly = (db: Database, limit = Number.POSITIVE_INFINITY): Promise<Session[]> =>
  db.sessions.orderBy("sentWrongly.since").reverse().limit(limit).toArray();

/** The sessions whose removal has yet to be checked, or left something behind, in order of their next check. */
export const sessionsWithRemovalCheck = (db: Database, limit = Number.POSITIVE_INFINITY): Promise<Session[]> =>
  db.sessions.orderBy("removalCheck.at").limit(limit).toArray();

export const nextRemovalCheck = (db: Database, destination: string): Promise<Session | undefined> =>
  db.sessions
    .orderBy("removalCheck.at")
    .filter(({ removalCheck }) => removalCheck?.destination === destination)
    .first();
