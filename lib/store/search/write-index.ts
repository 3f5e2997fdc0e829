// The indexer's writes. Each step is one transaction, so the index and its stale rows stay consistent after a kill.

import type { IndexBlock, IndexState, SegmentWithPostings } from "../../search/model/index-rows";
import { indexBlockKey, POSTINGS_PAGE_SIZE } from "../../search/model/index-rows";
import type { MessageSpan } from "../../search/model/spans";
import { wholeSessionSpan } from "../../search/model/spans";
import type { CustomPrice } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import type { Ledger, Total, TotalKey } from "../../usage/ledger";
import { addAll, parseSumKey, type Sums } from "../../usage/sums";
import { inBatches } from "../core/batches";
import { type Database, startingWith } from "../core/database";
import { changeMeta, deleteMeta, getMeta, setMeta } from "../core/meta";
import { allSessionIds } from "../core/sessions";
import { markStale } from "./stale";

export interface IndexChange {
  state: IndexState;
  /** The ids of the stale rows that this step handled. `left` has the spans that remain for a later step. */
  done: number[];
  left: MessageSpan[];
  replaced: MessageSpan[];
  blocks: IndexBlock[];
  /** The inverted index of `blocks`, if there are any. */
  segment?: SegmentWithPostings;
  ledgers: Ledger[];
  removedSessions: SessionId[];
  /** What to add to the totals, keyed as in `addLedgerToTotals`. */
  totalsChange: Map<string, Sums>;
}

const writing = (db: Database, work: () => Promise<void>): Promise<void> =>
  db.transaction(
    "rw",
    [db.meta, db.sessions, db.stale, db.blocks, db.segments, db.postings, db.ledgers, db.totals],
    work,
  );

async function addToTotals(db: Database, totalsChange: Map<string, Sums>): Promise<void> {
  const moved = [...totalsChange].filter(([, sums]) => sums.size > 0);
  const keys = moved.map(([name]): TotalKey => {
    const [topic = "", day = "", ...place] = parseSumKey(name);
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

function putSegment(db: Database, { segment, postings }: SegmentWithPostings): Promise<unknown> {
  const pages = Array.from({ length: Math.ceil(postings.length / POSTINGS_PAGE_SIZE) }, (_, number) => ({
    segment: segment.id,
    number,
    bytes: postings.slice(number * POSTINGS_PAGE_SIZE, (number + 1) * POSTINGS_PAGE_SIZE),
  }));
  return Promise.all([db.segments.put(segment), db.postings.bulkPut(pages)]);
}

/** Replaces segments with the one that they were merged into. There is none if all their blocks were obsolete. */
export function saveMerge(
  db: Database,
  state: IndexState,
  replaced: string[],
  merged: SegmentWithPostings | undefined,
): Promise<void> {
  return writing(db, async () => {
    if (!(await getMeta(db, "index"))) return;
    await Promise.all([
      db.segments.bulkDelete(replaced),
      ...replaced.map((id) =>
        db.postings
          .where(":id")
          .between(...startingWith(id))
          .delete(),
      ),
      merged && putSegment(db, merged),
      setMeta(db, "index", state),
    ]);
  });
}

export function saveIndexChange(db: Database, change: IndexChange): Promise<void> {
  return writing(db, async () => {
    // The user has asked to rebuild the index meanwhile.
    if (!(await getMeta(db, "index"))) return;
    await db.blocks.bulkDelete(change.replaced.map(indexBlockKey));
    await Promise.all([
      db.blocks.bulkPut(change.blocks),
      change.segment && putSegment(db, change.segment),
      db.ledgers.bulkPut(change.ledgers),
      db.ledgers.bulkDelete(change.removedSessions),
      addToTotals(db, change.totalsChange),
      db.stale.bulkDelete(change.done),
      markStale(db, change.left),
      setMeta(db, "index", change.state),
    ]);
  });
}

/**
 * Empties the index, and marks every session as stale. One transaction would hold up recording for many seconds. The
 * state is stored last, so a reset that is killed begins again.
 */
export async function resetIndex(db: Database, state: IndexState): Promise<void> {
  await deleteMeta(db, "index");
  for (const table of [db.blocks, db.segments, db.postings, db.ledgers, db.totals, db.stale]) await table.clear();
  for (const ids of inBatches(await allSessionIds(db), 1000)) await markStale(db, ids.map(wholeSessionSpan));
  await setMeta(db, "index", state);
}

/** Notes the user's new prices, and marks the sessions that they affect as stale. */
export async function markForRepricing(
  db: Database,
  prices: CustomPrice[],
  isAffected: (ledger: Ledger) => boolean,
): Promise<void> {
  // Only the indexer writes ledgers, so they can be scanned without blocking the tables that recording needs.
  const ids = await db.ledgers.filter(isAffected).primaryKeys();
  await writing(db, async () => {
    await markStale(db, ids.map(wholeSessionSpan));
    await changeMeta(db, "index", (state) => state && { ...state, prices });
  });
}
