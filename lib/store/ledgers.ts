// Reading the sessions' ledgers. Only the indexer writes them.

import type { SessionId } from "../transcript/ids";
import type { DayRange } from "../usage/days";
import type { Ledger } from "../usage/ledger";
import type { Database } from "./database";
import { getMeta } from "./meta";
import { staleRows } from "./stale";

/** A live session leaves fewer stale rows than this before the indexer comes. */
const FEW_ROWS = 100;

export const ledgersOf = (db: Database, ids: SessionId[]): Promise<(Ledger | undefined)[]> => db.ledgers.bulkGet(ids);

/** Of those that did anything in the range. Undefined if there are more days of sessions than `limit`. */
export async function fewLedgersIn(
  db: Database,
  { first, last }: DayRange,
  limit: number,
): Promise<Ledger[] | undefined> {
  const ids = await db.ledgers
    .where("days")
    .between([first], [last, []])
    .limit(limit + 1)
    .primaryKeys();
  return ids.length > limit
    ? undefined
    : (await ledgersOf(db, [...new Set(ids)])).filter((ledger) => ledger !== undefined);
}

/** The dearest first: gives each to `isEnough`, until that says so. */
export async function eachDearest(db: Database, isEnough: (next: Ledger) => boolean): Promise<void> {
  await db.ledgers
    .where("spent")
    .above(0)
    .reverse()
    .until(isEnough)
    .each(() => {});
}

/** Those of the sessions that were active last. */
export const ledgersOn = (db: Database, day: string, limit: number): Promise<Ledger[]> =>
  db.ledgers.where("days").between([day], [day, []]).reverse().limit(limit).toArray();

/** Whether the totals have yet to take in whole sessions, or many changes. */
export async function isCatchingUp(db: Database): Promise<boolean> {
  const [state, rows] = await Promise.all([getMeta(db, "index"), staleRows(db, 0, FEW_ROWS)]);
  return !state || rows.some(({ from, to }) => to - from > Number.MAX_SAFE_INTEGER) || rows.length === FEW_ROWS;
}
