// The background job that keeps the search index and the usage ledgers up to date with the messages.

import { NEVER } from "../../jobs/loop";
import { packJson } from "../../store/core/compression";
import type { Database } from "../../store/core/database";
import { getMeta, readConfig } from "../../store/core/meta";
import { lastStaleId, staleRows } from "../../store/search/stale";
import { type IndexChange, markForRepricing, resetIndex, saveIndexChange } from "../../store/search/write-index";
import { isCatchingUp } from "../../store/usage/ledgers";
import { addLedgerToTotals } from "../../usage/ledger";
import { createEstimator, PRICE_LIST } from "../../usage/prices";
import { repricedModels, usesAnyModel } from "../../usage/repricing";
import type { IndexState } from "../model/index-rows";
import { joinSpans, type StaleRow, type StaleSpan } from "../model/spans";
import { mergeIfDue, summaryOf } from "./merging";
import { type RebuiltBlocks, rebuildBlocks } from "./rebuild-blocks";
import { createSegmentBuilder, type SegmentBuilder } from "./segment-builder";

/** The most work in one step, which makes one segment. The builder's memory grows with the characters. */
const STEP = { rows: 1000, sessions: 500, characters: 24_000_000 };
/** The indexer waits for a pause in recording, but only up to `longest`. */
const WAIT_MS = { pause: 1000, longest: 10_000 };
/**
 * While history is being read, a step begins at once, and then waits this long for each further session. Small segments
 * would soon have to be merged, which costs time and leaves dead space on the disk.
 */
const NEXT_SESSION_MS = 250;

/**
 * Raise the number when the way messages are indexed or counted changes. The time zone is included because usage is
 * summed by local day.
 */
const currentIndexVersion = (): string =>
  [9, PRICE_LIST.version, PRICE_LIST.date, new Intl.DateTimeFormat().resolvedOptions().timeZone].join(" ");

async function addBlocks(change: IndexChange, builder: SegmentBuilder, rebuilt: RebuiltBlocks): Promise<void> {
  const { session, blocks, replaced } = rebuilt;
  const { state } = change;
  change.replaced.push(...replaced);
  for (const { number } of replaced) state.segments.find(({ lastBlock }) => number <= lastBlock)?.obsolete.push(number);
  if (!session) return;
  for (const { docs, ...block } of blocks) {
    const number = state.nextBlock++;
    await builder.add(session, block, number, docs);
    change.blocks.push({ ...block, heads: packJson(docs.map(({ head }) => head)), number });
  }
}

function addLedger(change: IndexChange, { before, after }: RebuiltBlocks): void {
  if (before) addLedgerToTotals(change.totalsChange, before, -1);
  if (after) addLedgerToTotals(change.totalsChange, after, 1);
  if (after) change.ledgers.push(after);
  else if (before) change.removedSessions.push(before.id);
}

async function currentState(db: Database): Promise<IndexState> {
  const [stored, { settings }] = await Promise.all([getMeta(db, "index"), readConfig(db)]);
  const { prices } = settings;
  if (stored?.basis !== currentIndexVersion()) {
    const state = { basis: currentIndexVersion(), nextBlock: 0, segments: [], hasDeletedText: false, prices };
    await resetIndex(db, state);
    return state;
  }
  const models = repricedModels(stored.prices, prices);
  if (models.length > 0) await markForRepricing(db, prices, (ledger) => usesAnyModel(ledger, models));
  return { ...stored, prices };
}

/** Yields the spans to index, one for each session, with the stale rows that they cover. */
async function* staleSpans(db: Database, first: StaleRow[], waitMs: number): AsyncGenerator<[StaleSpan, StaleRow[]]> {
  const taken = new Set<string>();
  let after = 0;
  async function newRows(): Promise<StaleRow[]> {
    const rows = await staleRows(db, after, STEP.rows);
    after = rows.at(-1)?.id ?? after;
    return rows.filter(({ sessionId }) => !taken.has(sessionId));
  }
  for (let rows = first; rows.length > 0; ) {
    after = Math.max(after, rows.at(-1)?.id ?? 0);
    for (const span of joinSpans(rows).values()) {
      taken.add(span.sessionId);
      yield [span, rows.filter(({ sessionId }) => sessionId === span.sessionId)];
      if (taken.size === STEP.sessions) return;
    }
    rows = await newRows();
    if (rows.length === 0 && waitMs > 0)
      rows = await new Promise((resolve) => setTimeout(resolve, waitMs)).then(newRows);
  }
}

/**
 * Merges some segments, or else indexes some of the stale rows after the given id. Resolves with the id to continue
 * from, or undefined if there was nothing to do.
 */
export async function indexSome(db: Database, after = 0, waitMs = 0): Promise<number | undefined> {
  const state = await currentState(db);
  const first = await staleRows(db, after, STEP.rows);
  if (await mergeIfDue(db, state, first.length === 0)) return after;
  if (first.length === 0) return undefined;
  const lists = { left: [], replaced: [], blocks: [], ledgers: [], removedSessions: [], done: [] };
  const change: IndexChange = { ...lists, state, totalsChange: new Map() };
  const [estimate, builder] = [createEstimator(state.prices), createSegmentBuilder()];
  for await (const [span, rows] of staleSpans(db, first, waitMs)) {
    const rebuilt = await rebuildBlocks(db, span, estimate);
    await addBlocks(change, builder, rebuilt);
    addLedger(change, rebuilt);
    change.left.push(...rebuilt.left);
    change.done.push(...rows.map(({ id }) => id));
    state.hasDeletedText ||= rows.some(({ isDeletion }) => isDeletion);
    if (builder.characters() > STEP.characters) break;
  }
  if (change.blocks.length > 0) {
    change.segment = await builder.finish();
    state.segments.push(summaryOf(change.segment));
  }
  await saveIndexChange(db, change);
  const [next] = await staleRows(db, after, 1);
  return next ? next.id - 1 : change.done.reduce((highest, id) => Math.max(highest, id), after);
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
    const isHistory = newest > 0 && (await isCatchingUp(db));
    if (!isHistory && newest > seenId && now() - waitingSince < WAIT_MS.longest) {
      seenId = newest;
      return now() + WAIT_MS.pause;
    }
    const index = (): Promise<number | undefined> => indexSome(db, after, isHistory ? NEXT_SESSION_MS : 0);
    const next = await (newest > 0 ? keepAwake(index) : index());
    after = next ?? after;
    seenId = newest;
    if (next === undefined || next >= newest) waitingSince = undefined;
    return next === undefined ? NEVER : 0;
  };
}
