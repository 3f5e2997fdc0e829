// How far each of the companion's files has been read.

import type { Resume } from "../sources/companion-protocol";
import type { Bookmark } from "../sources/journal-reading";
import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";
import { getSessions } from "./sessions";

export interface Cursor {
  /** The file's format and path. A file that has moved is read anew, which adds nothing twice. */
  key: string;
  /** Indexed. The key and the file's stamp, if it was then read to its end. */
  seen?: string;
  resume: Resume;
  bookmark?: Bookmark;
  /** Those whose messages it holds. */
  sessionIds: SessionId[];
  /** Indexed. Sessions that it only names or rewinds, and that were not stored. It is read again once one is. */
  awaited: SessionId[];
}

/** A session that was deleted here can wake up, and then needs what its file says of it at the start. */
export async function cursorToResume(db: Database, key: string): Promise<Cursor | undefined> {
  const cursor = await db.cursors.get(key);
  const held = await getSessions(db, cursor?.sessionIds ?? []);
  return held.length === cursor?.sessionIds.length ? cursor : undefined;
}

export const seenFiles = async (db: Database): Promise<Set<unknown>> =>
  new Set(await db.cursors.orderBy("seen").keys());

export async function dropCursors(db: Database, isGone: (key: string) => boolean): Promise<void> {
  await db.cursors.bulkDelete((await db.cursors.toCollection().primaryKeys()).filter(isGone));
}

export const dropCursor = (db: Database, key: string): Promise<void> => db.cursors.delete(key);

/** Resolves with the keys of the files, which are then read from their start. */
export async function dropCursorsAwaiting(db: Database, ids: SessionId[]): Promise<string[]> {
  const keys = (await Promise.all(ids.map((id) => db.cursors.where("awaited").equals(id).primaryKeys()))).flat();
  await db.cursors.bulkDelete(keys);
  return keys;
}
