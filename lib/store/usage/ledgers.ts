// Reads ledgers: each session's usage, summed by day. Only the indexer writes them.

import type { SessionId } from "../../transcript/ids";
import type { DayRange } from "../../usage/days";
import type { Ledger } from "../../usage/ledger";
import type { Database } from "../core/database";
import { getMeta } from "../core/meta";
import { staleRows } from "../search/stale";

/** A live session adds fewer stale rows than this between two runs of the indexer. */
const MAX_LIVE_STALE_ROWS = 100;

export const ledgersOf = (db: Database, ids: SessionId[]): Promise<(Ledger | undefined)[]> => db.ledgers.bulkGet(ids);

/** The ledgers with activity in the range. Undefined if they have more than `limit` session-days in it. */
export async function fewLedgersIn(
  db: Database,
  { first, last }: DayRange,
  limit: number,
): Promise<Ledger[] | undefined> {
  const ids = await db.ledgers
    .where("days")
    .between(first, last, true, true)
    .limit(limit + 1)
    .primaryKeys();
  return ids.length > limit
    ? undefined
    : (await ledgersOf(db, [...new Set(ids)])).filter((ledger) => ledger !== undefined);
}

/** Passes ledgers to `isEnough`, most expensive first, until it returns true. */
export async function eachLedgerByCost(db: Database, isEnough: (next: Ledger) => boolean): Promise<void> {
  await db.ledgers
    .where("spent")
    .above(0)
    .reverse()
    .until(isEnough)
    .each(() => {});
}

/** Whether the usage totals are still missing whole sessions, or many changes. */
export async function isCatchingUp(db: Database): Promise<boolean> {
  const [state, rows] = await Promise.all([getMeta(db, "index"), staleRows(db, 0, MAX_LIVE_STALE_ROWS)]);
  return (
    !state || rows.some(({ from, to }) => to - from > Number.MAX_SAFE_INTEGER) || rows.length === MAX_LIVE_STALE_ROWS
  );
}
