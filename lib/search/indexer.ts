// The background job that keeps the search index and the usage ledgers up to date with the messages.

import { NEVER } from "../jobs/loop";
import { toComparable } from "../query/syntax";
import type { Database } from "../store/core/database";
import { getMeta, readConfig } from "../store/core/meta";
import { getBloomFilter, unslicedFilters } from "../store/search/read-index";
import { lastStaleId, staleRows } from "../store/search/stale";
import { type IndexChange, markForRepricing, resetIndex, saveIndexChange } from "../store/search/write-index";
import { addLedgerToTotals } from "../usage/ledger";
import { createEstimator, PRICE_LIST } from "../usage/prices";
import { repricedModels, usesAnyModel } from "../usage/repricing";
import { addToFilter, emptyFilterBits, FILTERS_PER_SEGMENT, toBitSlices } from "./bloom-filter";
import { compressDocs } from "./compression";
import type { BloomFilter, IndexState } from "./model/index-rows";
import { joinSpans } from "./model/spans";
import { type RebuiltBlocks, rebuildBlocks } from "./rebuild-blocks";

/**
 * In characters of text: a Bloom filter's capacity, and the overhead counted for each block so that a filter never
 * covers hundreds.
 */
const LOAD = { bin: 64_000, block: 1000 };
/** The most work in one step, so that recording never waits long for it. */
const STEP = { rows: 500, sessions: 50, load: 1_000_000 };
/** Recording has priority: the indexer waits for a pause in it, but only up to `longest`. */
const WAIT_MS = { pause: 1000, longest: 10_000 };

/**
 * Raise the number when the way messages are indexed or counted changes. The time zone is included because usage is
 * summed by local day.
 */
const currentIndexVersion = (): string =>
  [5, PRICE_LIST.version, PRICE_LIST.date, new Intl.DateTimeFormat().resolvedOptions().timeZone].join(" ");

/**
 * The Bloom filter with that number, added to this step's changes. Undefined if it is in a segment or does not exist
 * yet.
 */
async function unslicedFilter(
  db: Database,
  { filters }: IndexChange,
  number: number,
): Promise<BloomFilter | undefined> {
  const taken = filters.find((filter) => filter.number === number);
  const stored = taken ? undefined : await getBloomFilter(db, number);
  if (stored) filters.push(stored);
  return taken ?? stored;
}

/** Adds a load to the open Bloom filter, or to a new one if it does not fit. */
async function filterWithRoom(db: Database, change: IndexChange, load: number): Promise<BloomFilter> {
  const { state, filters } = change;
  if (state.load > 0 && state.load + load > LOAD.bin) [state.bin, state.load] = [state.bin + 1, 0];
  state.load += load;
  const open = (await unslicedFilter(db, change, state.bin)) ?? { number: state.bin, signature: emptyFilterBits() };
  if (!filters.includes(open)) filters.push(open);
  return open;
}

/**
 * Adds a session's new blocks to Bloom filters, and returns their load. A rebuilt block keeps its filter until it has
 * doubled in size. Otherwise a live session would use up a filter with each change.
 */
async function addBlocks(db: Database, change: IndexChange, { blocks, replaced }: RebuiltBlocks): Promise<number> {
  change.replaced.push(...replaced);
  let added = 0;
  for (const { docs, ...block } of blocks) {
    const load = docs.reduce((sum, { text }) => sum + text.length, LOAD.block);
    const old = replaced.find((one) => one.from === block.from && load < 2 * one.load);
    const kept = old && (await unslicedFilter(db, change, old.bin));
    const filter = kept ?? (await filterWithRoom(db, change, load));
    for (const { text } of docs) await addToFilter(filter.signature, toComparable(text));
    change.blocks.push({ ...block, ...(await compressDocs(docs)), bin: filter.number, load: kept ? old.load : load });
    added += load;
  }
  return added;
}

function addLedger(change: IndexChange, { before, after }: RebuiltBlocks): void {
  if (before) addLedgerToTotals(change.totalsChange, before, -1);
  if (after) addLedgerToTotals(change.totalsChange, after, 1);
  if (after) change.ledgers.push(after);
  else if (before) change.removedSessions.push(before.id);
}

/**
 * Slices a segment once all its filters are full. A step fills fewer filters than a segment has, so at most one is
 * complete.
 */
async function sliceFullSegment(db: Database, change: IndexChange, firstOpen: number): Promise<void> {
  const segment = Math.floor(firstOpen / FILTERS_PER_SEGMENT);
  const last = (segment + 1) * FILTERS_PER_SEGMENT - 1;
  if (change.state.bin <= last) return;
  const latest = new Map([...(await unslicedFilters(db)), ...change.filters].map((filter) => [filter.number, filter]));
  const filters = [...latest.values()].filter(({ number }) => number <= last);
  change.slices = toBitSlices(segment, filters);
  change.slicedThrough = last;
}

async function currentState(db: Database): Promise<IndexState> {
  const [stored, { settings }] = await Promise.all([getMeta(db, "index"), readConfig(db)]);
  const { prices } = settings;
  if (stored?.basis !== currentIndexVersion()) {
    const state = { basis: currentIndexVersion(), bin: 0, load: 0, prices };
    await resetIndex(db, state);
    return state;
  }
  const models = repricedModels(stored.prices, prices);
  if (models.length > 0) await markForRepricing(db, prices, (ledger) => usesAnyModel(ledger, models));
  return { ...stored, prices };
}

/**
 * Indexes some of the stale rows after the given id. Resolves with the id to continue from, or undefined if there were
 * none.
 */
export async function indexSome(db: Database, after = 0): Promise<number | undefined> {
  const state = await currentState(db);
  const firstOpen = state.bin;
  const rows = await staleRows(db, after, STEP.rows);
  if (rows.length === 0) return undefined;
  const lists = { left: [], replaced: [], blocks: [], slices: [], ledgers: [], removedSessions: [], done: [] };
  const change: IndexChange = {
    ...lists,
    state,
    filters: [],
    slicedThrough: 0,
    totalsChange: new Map(),
  };
  const estimate = createEstimator(state.prices);
  const taken = new Set<string>();
  let load = 0;
  for (const span of joinSpans(rows).values()) {
    const rebuilt = await rebuildBlocks(db, span, estimate);
    load += await addBlocks(db, change, rebuilt);
    addLedger(change, rebuilt);
    change.left.push(...rebuilt.left);
    if (taken.add(span.sessionId).size === STEP.sessions || load > STEP.load) break;
  }
  change.done = rows.flatMap(({ id, sessionId }) => (taken.has(sessionId) ? id : []));
  await sliceFullSegment(db, change, firstOpen);
  await saveIndexChange(db, change);
  return (rows.find(({ sessionId }) => !taken.has(sessionId))?.id ?? (rows.at(-1)?.id ?? 0) + 1) - 1;
}

export function createIndexer(
  db: Database,
  now: () => number,
  keepAwake: <T>(work: () => Promise<T>) => Promise<T>,
): () => Promise<number> {
  /** Each read starts after the rows already handled, because Chromium steps over deleted rows one by one. */
  let after = 0;
  let seenId = 0;
  let waitingSince: number | undefined;
  return async () => {
    const newest = await lastStaleId(db);
    waitingSince ??= now();
    if (newest > seenId && now() - waitingSince < WAIT_MS.longest) {
      seenId = newest;
      return now() + WAIT_MS.pause;
    }
    const next = await (newest > 0 ? keepAwake(() => indexSome(db, after)) : indexSome(db, after));
    after = next ?? after;
    seenId = await lastStaleId(db);
    if (next !== undefined) return 0;
    waitingSince = undefined;
    return NEVER;
  };
}
