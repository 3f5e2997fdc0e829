// How far each of the companion's files has been read.

import type { FileCursor } from "../../recording/model/file-cursor";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";

export const getCursor = (db: Database, key: string): Promise<FileCursor | undefined> => db.cursors.get(key);

export const seenFiles = async (db: Database): Promise<Set<unknown>> =>
  new Set(await db.cursors.orderBy("seen").keys());

export const cursorKeys = (db: Database): Promise<string[]> => db.cursors.toCollection().primaryKeys();

export const dropCursors = (db: Database, keys: string[]): Promise<void> => db.cursors.bulkDelete(keys);

export const filesAwaiting = async (db: Database, ids: SessionId[]): Promise<string[]> =>
  (await Promise.all(ids.map((id) => db.cursors.where("awaited").equals(id).primaryKeys()))).flat();

/** The sessions of each file that has not been read to its end. */
export async function halfReadFiles(db: Database): Promise<Map<string, SessionId[]>> {
  const finished = new Set(await db.cursors.orderBy("seen").primaryKeys());
  const keys = (await cursorKeys(db)).filter((key) => !finished.has(key));
  return new Map(
    (await db.cursors.bulkGet(keys)).flatMap((cursor) => (cursor ? [[cursor.key, cursor.sessionIds]] : [])),
  );
}

/** The sessions that the companion has recorded. */
export const followedSessions = async (db: Database): Promise<Set<SessionId>> =>
  new Set((await db.cursors.toArray()).flatMap(({ sessionIds }) => sessionIds));
