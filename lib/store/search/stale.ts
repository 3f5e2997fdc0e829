// A stale row names a range of a session's messages that the index does not reflect yet. Every change to a message adds
// one in the same transaction, so the indexer can always catch up, and a search knows which messages to read directly.

import { type StaleRow, type StaleSpan, wholeSessionSpan } from "../../search/model/spans";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";

export const markStale = (db: Database, spans: StaleSpan[]): Promise<unknown> => db.stale.bulkAdd(spans);

export const markStaleAfterDeletion = (db: Database, id: SessionId): Promise<unknown> =>
  markStale(db, [{ ...wholeSessionSpan(id), isDeletion: true }]);

/** Oldest first, beginning after the row with that id. */
export const staleRows = (db: Database, after: number, limit: number): Promise<StaleRow[]> =>
  db.stale.where(":id").above(after).limit(limit).toArray();

export const countStaleRows = (db: Database): Promise<number> => db.stale.count();

export const lastStaleId = async (db: Database): Promise<number> =>
  (await db.stale.orderBy(":id").reverse().limit(1).primaryKeys())[0] ?? 0;
