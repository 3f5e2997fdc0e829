// Reads tombstones. `removeSession` writes them, and `edit` applies them.

import type { SessionId } from "../../transcript/ids";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "./database";

export const getTombstone = (db: Database, id: SessionId): Promise<Tombstone | undefined> => db.tombstones.get(id);

export const tombstoneIds = (db: Database): Promise<SessionId[]> => db.tombstones.toCollection().primaryKeys();

/** The `ids` that have a tombstone. Only keys are read, because the rows can be large. */
export const idsWithTombstones = (db: Database, ids: SessionId[]): Promise<SessionId[]> =>
  db.tombstones.where(":id").anyOf(ids).primaryKeys();

/** Records that the engine's session, as of its `updated` time, has been checked for new messages. */
export async function noteTombstoneChecked(db: Database, id: SessionId, updated: number): Promise<void> {
  await db.tombstones.update(id, { updated });
}
