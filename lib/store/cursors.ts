// How far each of the companion's files has been read.

import type { Resume } from "../sources/companion-protocol";
import type { Bookmark } from "../sources/journal-reading";
import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";

export interface Cursor {
  /** The file's format and path. A file that has moved is read anew, which adds nothing twice. */
  key: string;
  /** Indexed. The key and the file's stamp, if it was then read to its end. */
  seen?: string;
  resume: Resume;
  bookmark?: Bookmark;
  /** Those whose messages it holds. */
  sessionIds: SessionId[];
  /** Indexed. Sessions that it told of in vain, since they were not yet stored, or were deleted here. It is read again once one is. */
  awaited: SessionId[];
}

export const getCursor = (db: Database, key: string): Promise<Cursor | undefined> => db.cursors.get(key);

export const seenFiles = async (db: Database): Promise<Set<unknown>> =>
  new Set(await db.cursors.orderBy("seen").keys());

export async function dropCursors(db: Database, isGone: (key: string) => boolean): Promise<void> {
  await db.cursors.bulkDelete((await db.cursors.toCollection().primaryKeys()).filter(isGone));
}

export const dropCursor = (db: Database, key: string): Promise<void> => db.cursors.delete(key);

export const filesAwaiting = async (db: Database, ids: SessionId[]): Promise<string[]> =>
  (await Promise.all(ids.map((id) => db.cursors.where("awaited").equals(id).primaryKeys()))).flat();

/** Those of the files that have not been read to their end. */
export async function halfReadSessions(db: Database): Promise<Set<SessionId>> {
  const finished = new Set(await db.cursors.orderBy("seen").primaryKeys());
  const keys = (await db.cursors.toCollection().primaryKeys()).filter((key) => !finished.has(key));
  return new Set((await db.cursors.bulkGet(keys)).flatMap((cursor) => cursor?.sessionIds ?? []));
}

/** Those that the companion has told of. */
export const followedSessions = async (db: Database): Promise<Set<SessionId>> =>
  new Set((await db.cursors.toArray()).flatMap(({ sessionIds }) => sessionIds));
