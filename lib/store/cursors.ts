// How far each of the companion's files has been read.

import type { FileOffset } from "../sources/companion-protocol";
import type { ReaderState } from "../sources/journal-reading";
import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";

export interface FileCursor {
  /** The file's format and path. A file that has moved is read again from its start, which adds no duplicates. */
  key: string;
  /** Indexed. The key plus the file's version stamp, if the file was read to its end. */
  seen?: string;
  resume: FileOffset;
  bookmark?: ReaderState;
  /** The sessions that have messages in the file. */
  sessionIds: SessionId[];
  /**
   * Indexed. Sessions that the file mentions but that were not stored at the time. The file is read again once one of
   * them is stored.
   */
  awaited: SessionId[];
}

export const getCursor = (db: Database, key: string): Promise<FileCursor | undefined> => db.cursors.get(key);

export const seenFiles = async (db: Database): Promise<Set<unknown>> =>
  new Set(await db.cursors.orderBy("seen").keys());

export async function dropCursors(db: Database, isGone: (key: string) => boolean): Promise<void> {
  await db.cursors.bulkDelete((await db.cursors.toCollection().primaryKeys()).filter(isGone));
}

export const dropCursor = (db: Database, key: string): Promise<void> => db.cursors.delete(key);

export const filesAwaiting = async (db: Database, ids: SessionId[]): Promise<string[]> =>
  (await Promise.all(ids.map((id) => db.cursors.where("awaited").equals(id).primaryKeys()))).flat();

/** The sessions of files that have not been read to their end. */
export async function halfReadSessions(db: Database): Promise<Set<SessionId>> {
  const finished = new Set(await db.cursors.orderBy("seen").primaryKeys());
  const keys = (await db.cursors.toCollection().primaryKeys()).filter((key) => !finished.has(key));
  return new Set((await db.cursors.bulkGet(keys)).flatMap((cursor) => cursor?.sessionIds ?? []));
}

/** The sessions that the companion has recorded. */
export const followedSessions = async (db: Database): Promise<Set<SessionId>> =>
  new Set((await db.cursors.toArray()).flatMap(({ sessionIds }) => sessionIds));
