// The memory server's files for a session, saved locally before the session was taken back or replaced.

import type { SessionId } from "../../transcript/ids";
import type { SavedServerFile } from "../../withdrawal/model/saved-file";
import { type Database, startingWith } from "../core/database";
import { editSessions, editTransaction } from "../edit/edit";

const savedFilesQuery = (db: Database, id: SessionId) => db.copies.where(":id").between(...startingWith(id));

export async function saveServerFiles(db: Database, files: SavedServerFile[]): Promise<void> {
  await db.copies.bulkPut(files);
}

export const countSavedFiles = (db: Database, id: SessionId): Promise<number> => savedFilesQuery(db, id).count();

/** Yields one file at a time, because a session's archives can be large. */
export async function* savedFilesOf(db: Database, id: SessionId): AsyncGenerator<SavedServerFile> {
  for (const key of await savedFilesQuery(db, id).primaryKeys()) {
    const file = await db.copies.get(key);
    if (file) yield file;
  }
}

export async function savedRowIds(db: Database, id: SessionId): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { rowIds } of savedFilesOf(db, id)) for (const rowId of rowIds) ids.add(rowId);
  return ids;
}

export function discardSavedFiles(db: Database, id: SessionId, now: number): Promise<void> {
  return editTransaction(db, async () => {
    await savedFilesQuery(db, id).delete();
    await editSessions(db, [id], now, (session) => delete session.soleCopy);
  });
}
