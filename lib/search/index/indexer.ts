// The background job that keeps the search index and the usage ledgers up to date with the messages.

import { NEVER } from "../../jobs/loop";
import type { Database } from "../../store/core/database";
import { getMeta, readConfig } from "../../store/core/meta";
import { lastStaleId, staleRows } from "../../store/search/stale";
import { type IndexChange, markForRepricing, resetIndex, saveIndexChange } from "../../store/search/write-index";
import { isCatchingUp } from "../../store/usage/ledgers";
import { addLedgerToTotals } from "../../usage/ledger";
import { createEstimator, PRICE_LIST } from "../../usage/prices";
import { repricedModels, usesAnyModel } from "../../usage/repricing";
import type { IndexState } from "../model/index-rows";
import { joinSpans } from "../model/spans";
import { mergeIfDue, summaryOf } from "./merging";
import { type RebuiltBlocks, rebuildBlocks } from "./rebuild-blocks";
import { createSegmentBuilder, type SegmentBuilder } from "./segment-builder";

/** The most work in one step, so that recording never waits long for it. */
const STEP = { rows: 1000, sessions: 500, characters: 8_000_000 };
/**
 * The indexer waits for a pause in recording, but only up to `longest`. While history is being read, it waits just long
 * enough to fill a step, because small segments must soon be merged.
 */
const WAIT_MS = { pause: 1000, longest: 10_000 };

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
    change.blocks.push({ ...block, heads: JSON.stringify(docs.map(({ head }) => head)), number });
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

/**
 * Merges some segments, or else indexes some of the stale rows after the given id. Resolves with the id to continue
 * from, or undefined if there was nothing to do.
 */
export async function indexSome(db: Database, after = 0): Promise<number | undefined> {
  const state = await currentState(db);
  const rows = await staleRows(db, after, STEP.rows);
  if (await mergeIfDue(db, state, rows.length === 0)) return after;
  if (rows.length === 0) return undefined;
  const lists = { left: [], replaced: [], blocks: [], ledgers: [], removedSessions: [], done: [] };
  const change: IndexChange = { ...lists, state, totalsChange: new Map() };
  const [estimate, builder] = [createEstimator(state.prices), createSegmentBuilder()];
  const taken = new Set<string>();
  for (const span of joinSpans(rows).values()) {
    const rebuilt = await rebuildBlocks(db, span, estimate);
    await addBlocks(change, builder, rebuilt);
    addLedger(change, rebuilt);
    change.left.push(...rebuilt.left);
    if (taken.add(span.sessionId).size === STEP.sessions || builder.characters() > STEP.characters) break;
  }
  change.done = rows.flatMap(({ id, sessionId }) => (taken.has(sessionId) ? id : []));
  state.hasDeletedText ||= rows.some(({ isDeletion }) => isDeletion);
  if (change.blocks.length > 0) {
    change.segment = await builder.finish();
    state.segments.push(summaryOf(change.segment));
  }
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
    const longest = newest > seenId && (await isCatchingUp(db)) ? WAIT_MS.pause : WAIT_MS.longest;
    if (newest > seenId && now() - waitingSince < longest) {
      seenId = newest;
      return now() + WAIT_MS.pause;
    }
    const next = await (newest > 0 ? keepAwake(() => indexSome(db, after)) : indexSome(db, after));
    after = next ?? after;
    seenId = newest;
    if (next === undefined || next >= newest) waitingSince = undefined;
    return next === undefined ? NEVER : 0;
  };
}
