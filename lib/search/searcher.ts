// Searches all sessions. For a page it runs in that page, a little work at a time, because starting a worker takes longer
// than most searches.

import { inBatches } from "../store/core/batches";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { STATE } from "./matching/match-segment";
import { type OpenSegment, openIndex, SegmentReplacedError, temporarySegments } from "./matching/open-segments";
import { findLiteral, hasState, type SearchContext, verifyBlocks } from "./matching/verify";
import { parseSearch } from "./query";
import { type QueryWord, queryWordsOf } from "./ranking/query-words";
import { type RankedSession, rankSessions } from "./ranking/rank-sessions";
import { type ScoredBlock, scoreSegment } from "./ranking/scored-blocks";
import { noTotals, type Totals, tallySessions } from "./ranking/tally";
import { BLOCKS_AT_ONCE } from "./read-docs";
import { type Group, readGroups } from "./results/read-results";

/** The time between reports of a long search. Each ranks and shows all that was found so far, which delays the last. */
const REPORT_MS = 500;
/** Stored segments are read side by side, up to about this many messages. */
const DOCS_AT_ONCE = 300_000;

export interface SearchProgress extends Totals {
  /** The best sessions, with about as many hits in total as were requested. */
  groups: Group[];
  /** The number of sessions that have only some of the words, or have them in different messages. */
  partialSessions: number;
  hasMore: boolean;
  /** Words that were searched for too, because the query's own look like typos. */
  corrections: string[];
  /** From 0 to 1. */
  searched: number;
}

export const noResults = (): SearchProgress => ({
  ...noTotals(),
  groups: [],
  partialSessions: 0,
  hasMore: false,
  corrections: [],
  searched: 0,
});

/** What a search has learned so far. */
interface Findings {
  words: QueryWord[];
  blocks: ScoredBlock[];
}

function* segmentBatches(segments: OpenSegment[]): Generator<OpenSegment[]> {
  let [batch, docs] = [[] as OpenSegment[], 0];
  for (const open of segments) {
    batch.push(open);
    docs += open.segment.flags.length;
    if (docs < DOCS_AT_ONCE) continue;
    yield batch;
    [batch, docs] = [[], 0];
  }
  yield batch;
}

/** Fills `findings` afresh, and yields the fraction that is done after each piece of work. */
async function* matchAll(context: SearchContext, findings: Findings): AsyncGenerator<number> {
  const { stored, outdated } = await openIndex(context.db, context.isWanted);
  findings.blocks = [];
  let isFirst = true;
  for await (const [temporary, done] of temporarySegments(context.db, outdated)) {
    const segments = isFirst ? [temporary, ...stored] : [temporary];
    if (isFirst)
      findings.words = queryWordsOf(
        context.search.terms,
        segments.map(({ segment }) => segment),
      );
    isFirst = false;
    const before = findings.blocks.length;
    for (const batch of segmentBatches(segments)) {
      const scored = await Promise.all(batch.map((open) => scoreSegment(context, findings.words, open)));
      findings.blocks = findings.blocks.concat(...scored);
      yield done < 1 ? done : 0;
    }
    const undecided = findings.blocks.slice(before).filter((block) => hasState(block, STATE.isUndecided));
    let verified = 0;
    for (const batch of inBatches(undecided, BLOCKS_AT_ONCE)) {
      await verifyBlocks(context, batch);
      yield done < 1 ? done : (verified += batch.length) / (undecided.length + 1);
    }
  }
}

/** Like `matchAll`, but starts again if the indexer replaces a segment that it still needs. */
async function* findMatches(context: SearchContext, findings: Findings): AsyncGenerator<number> {
  for (;;)
    try {
      return yield* matchAll(context, findings);
    } catch (error) {
      if (!(error instanceof SegmentReplacedError)) throw error;
    }
}

async function resultsOf(context: SearchContext, { words, blocks }: Findings, limit: number): Promise<SearchProgress> {
  const { tallies, totals } = tallySessions(blocks);
  const { ranked, found } = rankSessions(context.search, words.length, tallies, limit);
  const groups = await readGroups(context, words, ranked);
  const hits = groups.flatMap((group) => group.hits);
  return {
    ...totals,
    groups,
    partialSessions: found - totals.sessions,
    hasMore: found > ranked.length || totals.total > hits.filter(({ hasAllWords }) => hasAllWords).length,
    corrections: words.flatMap(({ correction }) =>
      correction && hits.some((hit) => hit.found.includes(correction)) ? correction : [],
    ),
    searched: 1,
  };
}

/**
 * Yields after each piece of work: occasionally the results so far, and finally all of them. To cancel, stop iterating.
 */
export async function* searchAll(
  db: Database,
  text: string,
  limit: number,
  now: () => number,
): AsyncGenerator<SearchProgress | undefined> {
  const context = { db, search: parseSearch(text, now()), config: await readConfig(db) };
  const findings: Findings = { words: [], blocks: [] };
  let reportAt: number | undefined;
  async function reportIfDue(searched: number): Promise<SearchProgress | undefined> {
    reportAt ??= now() + REPORT_MS;
    if (now() < reportAt) return undefined;
    const results = await resultsOf(context, findings, limit);
    reportAt = now() + REPORT_MS;
    return { ...results, searched };
  }
  for await (const searched of findMatches(context, findings)) yield await reportIfDue(searched);
  if (context.search.literal !== undefined)
    for await (const _ of findLiteral(context, findings.blocks, limit)) yield await reportIfDue(0.99);
  yield await resultsOf(context, findings, limit);
}

/**
 * The same search in one go, for a caller that reads and describes the results itself. It takes the index's word that a
 * message has the query as typed, because reading the candidates takes longer than all the rest.
 */
export async function rankAll(
  context: SearchContext,
  limit: number,
): Promise<{ words: QueryWord[]; ranked: RankedSession[] }> {
  const findings: Findings = { words: [], blocks: [] };
  for await (const _ of findMatches(context, findings));
  const literalState = STATE.hasLiteral | STATE.mayHaveLiteral;
  const { words, blocks } = findings;
  return {
    words,
    ranked: rankSessions(context.search, words.length, tallySessions(blocks).tallies, limit, literalState).ranked,
  };
}
