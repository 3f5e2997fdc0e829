// Reads the stored search index, which only the indexer writes. `lib/search/bloom-filter.ts` explains its structure.

import type { BitSlice, BloomFilter, IndexBlock, IndexBlockKey } from "../../search/model/index-rows";
import { indexBlockKey } from "../../search/model/index-rows";
import type { MessageSpan } from "../../search/model/spans";
import { joinSpans, wholeSessionSpan } from "../../search/model/spans";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";
import { getMeta } from "../core/meta";
import { allSessionIds } from "../core/sessions";
import { unfinishedMessages } from "../core/unfinished";

const spanOf = ([sessionId, from, to]: IndexBlockKey): MessageSpan => ({ sessionId, from, to });

export const indexBlocksAt = (db: Database, spans: MessageSpan[]): Promise<(IndexBlock | undefined)[]> =>
  db.packs.bulkGet(spans.map(indexBlockKey));

/** The last block that begins at or before `order`. */
export const indexBlockAtOrBefore = (db: Database, id: SessionId, order: number): Promise<IndexBlock | undefined> =>
  db.packs.where(":id").between([id], [id, order, []]).last();

export const indexBlockSpansBetween = async (
  db: Database,
  id: SessionId,
  from: number,
  to: number,
): Promise<MessageSpan[]> => (await db.packs.where(":id").between([id, from], [id, to, []]).primaryKeys()).map(spanOf);

/**
 * What a search must read to see every possible match. The spans in `indexed` do not overlap, nor do those in `stale`.
 */
export interface SearchPlan {
  /**
   * The index blocks, in the order in which they were written. They are out of date wherever a `stale` span overlaps
   * them.
   */
  indexed: MessageSpan[];
  stale: Map<SessionId, MessageSpan>;
}

async function staleSpans(db: Database): Promise<Map<SessionId, MessageSpan>> {
  const [state, rows, unfinished] = await Promise.all([
    getMeta(db, "index"),
    db.stale.toArray(),
    unfinishedMessages(db),
  ]);
  if (!state) return joinSpans((await allSessionIds(db)).map(wholeSessionSpan));
  // Unfinished messages always count as stale, because text streams too often to add a stale row each time.
  return joinSpans([...rows, ...unfinished.map(({ sessionId, order }) => ({ sessionId, from: order, to: order }))]);
}

function readSearchPlan(db: Database, readBlockKeys: () => Promise<IndexBlockKey[]>): Promise<SearchPlan> {
  const tables = [db.meta, db.stale, db.messages, db.sessions, db.packs, db.bins, db.stripes];
  return db.transaction("r", tables, async () => {
    const [stale, keys] = await Promise.all([staleSpans(db), readBlockKeys()]);
    return { stale, indexed: keys.map(spanOf) };
  });
}

export const planSearchOfAll = (db: Database): Promise<SearchPlan> =>
  readSearchPlan(db, () => db.packs.orderBy("bin").primaryKeys());

/**
 * `choose` receives these bit slices of every segment, and the filters that are not in a segment yet. It returns ranges
 * of filter numbers, in order.
 */
export function planSearchByFilters(
  db: Database,
  slices: number[],
  choose: (slices: BitSlice[], unsliced: BloomFilter[]) => [first: number, last: number][],
): Promise<SearchPlan> {
  return readSearchPlan(db, async () => {
    const [unsliced, ...read] = await Promise.all([
      unslicedFilters(db),
      ...slices.map((number) => db.stripes.where(":id").between([number], [number, []]).toArray()),
    ]);
    const runs = choose(read.flat(), unsliced);
    return (
      await Promise.all(
        runs.map((run) =>
          db.packs
            .where("bin")
            .between(...run, true, true)
            .primaryKeys(),
        ),
      )
    ).flat();
  });
}

export async function planSearchOfSession(db: Database, id: SessionId): Promise<SearchPlan> {
  const { indexed: readBlockKeys, stale } = await readSearchPlan(db, () =>
    db.packs
      .where(":id")
      .between(...startingWith(id))
      .primaryKeys(),
  );
  return { indexed: readBlockKeys, stale: new Map([...stale].filter(([other]) => other === id)) };
}

/** The Bloom filters that are not in a segment yet, in order. */
export const unslicedFilters = (db: Database): Promise<BloomFilter[]> => db.bins.toArray();

export const getBloomFilter = (db: Database, number: number): Promise<BloomFilter | undefined> => db.bins.get(number);
