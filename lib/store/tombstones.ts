// `forget` writes a tombstone, and `edit` heeds it.

import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";
import type { Tombstone } from "./draft/tombstone";

export const getTombstone = (db: Database, id: SessionId): Promise<Tombstone | undefined> => db.tombstones.get(id);

export const forgottenIds = (db: Database): Promise<SessionId[]> => db.tombstones.toCollection().primaryKeys();

/** Those of `ids` that have a tombstone. Their rows, which can be long, are not read. */
export const forgottenAmong = (db: Database, ids: SessionId[]): Promise<SessionId[]> =>
  db.tombstones.where(":id").anyOf(ids).primaryKeys();

/** Notes that the engine's copy, as it stood at `updated`, has been searched for new messages. */
export async function noteTombstoneChecked(db: Database, id: SessionId, updated: number): Promise<void> {
  await db.tombstones.update(id, { updated });
}
