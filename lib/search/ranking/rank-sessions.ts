// Orders sessions by relevance, and chooses the messages to show. `docs/internals/search.md` gives the rules.

import { STATE } from "../matching/match-segment";
import { MAX_SESSIONS_IF_RARE } from "../matching/verify";
import type { Search } from "../query";
import { bm25, raritiesOf } from "./bm25";
import { bestOf, byRank } from "./rank";
import { boostOf, type RankedDoc, scoreTurns } from "./rank-turns";
import type { SessionTally } from "./tally";

/** BM25's b: how much a long session's occurrences are discounted. */
const LENGTH_EFFECT = 0.75;
/** How much a session's best turn counts, against the whole session. */
const TURN_WEIGHT = 0.5;
/** Only the best sessions have their turns scored: at least this many. */
const MIN_SESSIONS_RESCORED = 100;
/** This many messages with all the words are shown of a session, however many sessions match. */
const MIN_HITS_PER_SESSION = 3;
/** A session's heading takes about as much room as a message. */
const MIN_ROWS_PER_SESSION = 2;

export interface RankedSession {
  tally: SessionTally;
  /** Best first. */
  docs: RankedDoc[];
}

/** The state that puts a result before all others, or 0 if too many sessions have it. */
function exactStateOf({ literal, terms }: Search, found: SessionTally[], literalState: number): number {
  const exact = literal === undefined ? STATE.hasAllWords : literalState;
  const sessions = found.filter(({ states }) => states & exact).length;
  // Whoever types `rm -rf` means that command, however common it is, and not "rm" without "rf".
  return sessions <= MAX_SESSIONS_IF_RARE || terms.some(({ negated }) => negated) ? exact : 0;
}

/** Where messages have all the words, another one is shown only if it is the best. */
function docsToShow(docs: RankedDoc[], share: number): RankedDoc[] {
  const withAllWords = docs.filter(({ state }) => state & STATE.hasAllWords);
  if (withAllWords.length === 0) return bestOf(docs, Math.max(1, Math.floor(share / MIN_HITS_PER_SESSION)));
  const count = Math.max(MIN_HITS_PER_SESSION, share);
  return [...new Set([...bestOf(docs, 1), ...bestOf(withAllWords, count)])].slice(0, count);
}

/**
 * Returns the best sessions, with about `limit` messages in all. `found` is the number of sessions with any result.
 * `literalState` has the bits by which a message counts as having the query as typed.
 */
export function rankSessions(
  search: Search,
  words: number,
  tallies: SessionTally[],
  limit: number,
  literalState = STATE.hasLiteral,
): { ranked: RankedSession[]; found: number } {
  const found = tallies.filter(({ states }) => states & STATE.isResult);
  const rarities = raritiesOf(words, tallies);
  const usualLength = tallies.reduce((sum, { length }) => sum + length, 1) / tallies.length;
  const exact = exactStateOf(search, found, literalState);
  const candidates = found
    .map((tally) => {
      const { states, hasChange, newest, frequencies, length } = tally;
      const score = bm25(frequencies, rarities, 1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / usualLength);
      // A copy has the time of its original, so this decides between them when no word does.
      const created = newest - Number(tally.hasOnlyCopies);
      return { tally, isExact: !!(states & exact), hasChange, score: score * boostOf(states), created };
    })
    .sort(byRank)
    .slice(0, Math.max(MIN_SESSIONS_RESCORED, limit))
    .map((candidate) => {
      const docs = scoreTurns(candidate.tally.blocks, rarities, exact);
      const bestTurn = docs.reduce((best, { turn }) => Math.max(best, turn.score), 0);
      return { ...candidate, docs, score: candidate.score + TURN_WEIGHT * bestTurn };
    })
    .sort(byRank);
  const share = Math.floor(limit / (found.filter(({ counts }) => counts.size > 0).length || found.length));
  const ranked: RankedSession[] = [];
  let rows = 0;
  for (const { tally, docs } of candidates) {
    if (rows >= limit) break;
    const shown = docsToShow(docs, tally.counts.size > 0 ? share : limit / found.length);
    ranked.push({ tally, docs: shown });
    rows += Math.max(MIN_ROWS_PER_SESSION, shown.length);
  }
  return { ranked, found: found.length };
}
