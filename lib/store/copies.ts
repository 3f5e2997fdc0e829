// What a memory server held of a session, copied before it was taken back or replaced.

import type { SessionId } from "../transcript/ids";
import { type Database, startingWith } from "./database";
import { editSessions, transact } from "./edit";

export interface CopiedFile {
  sessionId: SessionId;
  /** The id of the withdrawal that it was copied for. */
  withdrawal: string;
  /** It begins with the name of its memory session. */
  path: string;
  at: number;
  text: string;
  /** Of the rows that it holds. */
  rowIds: string[];
}

const copiesOf = (db: Database, id: SessionId) => db.copies.where(":id").between(...startingWith(id));

export async function saveCopies(db: Database, files: CopiedFile[]): Promise<void> {
  await db.copies.bulkPut(files);
}

export const countCopiedFiles = (db: Database, id: SessionId): Promise<number> => copiesOf(db, id).count();

/** One at a time, since a session's archives can be large. */
export async function* copiedFilesOf(db: Database, id: SessionId): AsyncGenerator<CopiedFile> {
  for (const key of await copiesOf(db, id).primaryKeys()) {
    const file = await db.copies.get(key);
    if (file) yield file;
  }
}

export async function copiedRowIds(db: Database, id: SessionId): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { rowIds } of copiedFilesOf(db, id)) for (const rowId of rowIds) ids.add(rowId);
  return ids;
}

export function discardCopies(db: Database, id: SessionId, now: number): Promise<void> {
  return transact(db, async () => {
    await copiesOf(db, id).delete();
    await editSessions(db, [id], now, (session) => delete session.soleCopy);
  });
}
