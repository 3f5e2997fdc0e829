// The background's loop that keeps the index, and the ledgers, in step with the messages.

import { toComparable } from "../log/filter-syntax";
import { NEVER } from "../loops/loop";
import type { Database } from "../store/database";
import { getMeta } from "../store/meta";
import { type BloomFilter, getBloomFilter, type IndexState, unslicedFilters } from "../store/packs";
import { joinSpans, lastStaleId, staleRows } from "../store/stale";
import { type IndexChange, resetIndex, saveIndexChange } from "../store/write-index";
import { addShares } from "../usage/ledger";
import { PRICE_LIST } from "../usage/prices";
import { packDocs } from "./packing";
import { type Repacked, repack } from "./repack";
import { BINS_ON_SHELF, emptySignature, sign, toStripes } from "./signature";

/** In characters of text. A pack counts for some more, so that a bin never holds hundreds. */
const LOAD = { bin: 64_000, pack: 1000 };
/** The most that one step takes on, so that recording never waits long for it. */
const STEP = { rows: 500, sessions: 50, load: 1_000_000 };
/** Recording goes first: the indexer waits for a pause in it, but not for ever. */
const WAIT_MS = { pause: 1000, longest: 10_000 };

/** Raise the number when messages are packed or counted otherwise. Days are those of this computer's time zone. */
const basisNow = (): string => [3, PRICE_LIST.date, new Intl.DateTimeFormat().resolvedOptions().timeZone].join(" ");

/** The bin of that number as this step will store it, unless it is on a shelf or has not been begun. */
async function looseBin(
  db: Database,
  { filters: bins }: IndexChange,
  number: number,
): Promise<BloomFilter | undefined> {
  const taken = bins.find((bin) => bin.number === number);
  const stored = taken ? undefined : await getBloomFilter(db, number);
  if (stored) bins.push(stored);
  return taken ?? stored;
}

/** Counts a load into the open bin, or into the next if it does not fit. */
async function binWithRoom(db: Database, change: IndexChange, load: number): Promise<BloomFilter> {
  const { state, filters: bins } = change;
  if (state.load > 0 && state.load + load > LOAD.bin) [state.bin, state.load] = [state.bin + 1, 0];
  state.load += load;
  const open = (await looseBin(db, change, state.bin)) ?? { number: state.bin, signature: emptySignature() };
  if (!bins.includes(open)) bins.push(open);
  return open;
}

/**
 * Puts a session's new packs into bins, and returns their load. A pack that is made again keeps its bin until it has
 * doubled. Otherwise live sessions would leave a signature behind at each change.
 */
async function addPacks(db: Database, change: IndexChange, { packs, replaced }: Repacked): Promise<number> {
  change.replaced.push(...replaced);
  let added = 0;
  for (const { docs, ...pack } of packs) {
    const load = docs.reduce((sum, { text }) => sum + text.length, LOAD.pack);
    const old = replaced.find((one) => one.from === pack.from && load < 2 * one.load);
    const kept = old && (await looseBin(db, change, old.bin));
    const bin = kept ?? (await binWithRoom(db, change, load));
    for (const { text } of docs) await sign(bin.signature, toComparable(text));
    change.blocks.push({ ...pack, ...(await packDocs(docs)), bin: bin.number, load: kept ? old.load : load });
    added += load;
  }
  return added;
}

function addLedger(change: IndexChange, { before, after }: Repacked): void {
  if (before) addShares(change.totalsChange, before, -1);
  if (after) addShares(change.totalsChange, after, 1);
  if (after) change.ledgers.push(after);
  else if (before) change.removedSessions.push(before.id);
}

/** A step fills fewer bins than a shelf holds, so at most one shelf is complete. */
async function shelve(db: Database, change: IndexChange, firstOpen: number): Promise<void> {
  const shelf = Math.floor(firstOpen / BINS_ON_SHELF);
  const last = (shelf + 1) * BINS_ON_SHELF - 1;
  if (change.state.bin <= last) return;
  const latest = new Map([...(await unslicedFilters(db)), ...change.filters].map((bin) => [bin.number, bin]));
  const bins = [...latest.values()].filter(({ number }) => number <= last);
  change.slices = toStripes(shelf, bins);
  change.slicedThrough = last;
}

async function currentState(db: Database): Promise<IndexState> {
  const stored = await getMeta(db, "index");
  if (stored?.basis === basisNow()) return stored;
  const state = { basis: basisNow(), bin: 0, load: 0 };
  await resetIndex(db, state);
  return state;
}

/** Takes in some of what is stale, from after the row with that id. Resolves with where to go on, unless nothing was. */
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
  const taken = new Set<string>();
  let load = 0;
  for (const span of joinSpans(rows).values()) {
    const repacked = await repack(db, span);
    load += await addPacks(db, change, repacked);
    addLedger(change, repacked);
    change.left.push(...repacked.left);
    if (taken.add(span.sessionId).size === STEP.sessions || load > STEP.load) break;
  }
  change.done = rows.flatMap(({ id, sessionId }) => (taken.has(sessionId) ? id : []));
  await shelve(db, change, firstOpen);
  await saveIndexChange(db, change);
  return (rows.find(({ sessionId }) => !taken.has(sessionId))?.id ?? (rows.at(-1)?.id ?? 0) + 1) - 1;
}

export function createIndexer(
  db: Database,
  now: () => number,
  awake: <T>(work: () => Promise<T>) => Promise<T>,
): () => Promise<number> {
  /** Chromium steps over deleted rows one by one, so each read begins after them. */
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
    const next = await (newest > 0 ? awake(() => indexSome(db, after)) : indexSome(db, after));
    after = next ?? after;
    seenId = await lastStaleId(db);
    if (next !== undefined) return 0;
    waitingSince = undefined;
    return NEVER;
  };
}
