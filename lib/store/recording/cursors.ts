// How far each of the companion's files has been read.

import type { FileCursor } from "../../recording/model/file-cursor";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";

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
