// The indexer's writes. Each step is one transaction, so the index is right, with its stale rows, after any kill.

import type { SessionId } from "../transcript/ids";
import type { Ledger, Total } from "../usage/ledger";
import { addAll, type Sums, wordsOf } from "../usage/sums";
import type { Database } from "./database";
import { getMeta, setMeta } from "./meta";
import { type Bin, type IndexState, type Pack, packKey, type Stripe } from "./packs";
import { allSessionIds } from "./sessions";
import { markStale, type Span, wholeOf } from "./stale";
import type { TotalKey } from "./totals";

export interface IndexChange {
  state: IndexState;
  /** The ids of the stale rows that it deals with, and what it leaves for a later step. */
  done: number[];
  left: Span[];
  replaced: Span[];
  packs: Pack[];
  bins: Bin[];
  /** With these, the bins up to `shelvedThrough` leave their table. */
  stripes: Stripe[];
  shelvedThrough: number;
  ledgers: Ledger[];
  forgotten: SessionId[];
  /** What to add to the totals, as `addShares` names it. */
  shares: Map<string, Sums>;
}

const writing = (db: Database, work: () => Promise<void>): Promise<void> =>
  db.transaction("rw", [db.meta, db.sessions, db.stale, db.packs, db.bins, db.stripes, db.ledgers, db.totals], work);

async function addToTotals(db: Database, shares: Map<string, Sums>): Promise<void> {
  const moved = [...shares].filter(([, sums]) => sums.size > 0);
  const keys = moved.map(([name]): TotalKey => {
    const [topic = "", day = "", ...place] = wordsOf(name);
    return [topic, day, place];
  });
  const stored = await db.totals.bulkGet(keys);
  const totals = keys.map(([topic, day, place], i) => {
    const sums = addAll(stored[i]?.sums ?? new Map(), moved[i]?.[1] ?? new Map());
    return { topic, day, place, sums } as Total;
  });
  await Promise.all([
    db.totals.bulkPut(totals.filter(({ sums }) => sums.size > 0)),
    db.totals.bulkDelete(keys.filter((_, i) => totals[i]?.sums.size === 0)),
  ]);
}

export function saveIndexChange(db: Database, change: IndexChange): Promise<void> {
  return writing(db, async () => {
    // The user has asked for a new index meanwhile.
    if (!(await getMeta(db, "index"))) return;
    await Promise.all([db.packs.bulkDelete(change.replaced.map(packKey)), db.bins.bulkPut(change.bins)]);
    await Promise.all([
      db.packs.bulkPut(change.packs),
      db.stripes.bulkPut(change.stripes),
      change.stripes.length > 0 && db.bins.where(":id").belowOrEqual(change.shelvedThrough).delete(),
      db.ledgers.bulkPut(change.ledgers),
      db.ledgers.bulkDelete(change.forgotten),
      addToTotals(db, change.shares),
      db.stale.bulkDelete(change.done),
      markStale(db, change.left),
      setMeta(db, "index", change.state),
    ]);
  });
}

/** Empties the index, and leaves every session to be taken in again. */
export function resetIndex(db: Database, state: IndexState): Promise<void> {
  return writing(db, async () => {
    await Promise.all([db.stale, db.packs, db.bins, db.stripes, db.ledgers, db.totals].map((table) => table.clear()));
    await markStale(db, (await allSessionIds(db)).map(wholeOf));
    await setMeta(db, "index", state);
  });
}
