// Scores the turns of one session, and picks the messages that stand for them.

import type { SessionId } from "../../transcript/ids";
import { STATE } from "../matching/match-segment";
import { DOC_FLAGS } from "../model/index-rows";
import { bm25 } from "./bm25";
import { copyWeight } from "./frequencies";
import type { Rank } from "./rank";
import type { ScoredBlock } from "./scored-blocks";

/** Factors for a message that has all the words, and for one that probably has them in the order typed. */
const BOOST = { allWords: 1.15, literal: 1.4 };
/** Gives a score to a message that matches only by a key or by a piece of a word. */
const BASE_SCORE = 0.001;

export function boostOf(state: number): number {
  if (state & (STATE.hasLiteral | STATE.mayHaveLiteral)) return BOOST.literal;
  return state & STATE.hasAllWords ? BOOST.allWords : 1;
}

/** A message's place: its block, and its index there. */
export interface DocPlace {
  scored: ScoredBlock;
  index: number;
}

interface Turn {
  prompt: DocPlace | undefined;
  score: number;
}

/** Its score includes its turn's. */
export interface RankedDoc extends DocPlace, Rank {
  turn: Turn;
  state: number;
}

const inReadingOrder = ({ block: a }: ScoredBlock, { block: b }: ScoredBlock): number =>
  Number(a.sessionId > b.sessionId) - Number(a.sessionId < b.sessionId) || a.from - b.from;

/** The index at which the block's last turn begins. That turn may go on in the next block. */
function lastTurnIn({ block, segment }: ScoredBlock): number {
  let index = Math.max(0, block.docs - 1);
  while (index > 0 && !((segment.flags[block.firstDoc + index] ?? 0) & DOC_FLAGS.beginsTurn)) index--;
  return index;
}

/**
 * Returns each message that has all the words, and the best message of each turn that has none such. They are in no
 * particular order. `exact` is the state of an exact match.
 */
export function scoreTurns(blocks: ScoredBlock[], rarities: number[], exact: number): RankedDoc[] {
  const docs: RankedDoc[] = [];
  const [ofTurn, ofDoc] = [new Float64Array(rarities.length), new Float64Array(rarities.length)];
  let turn: Turn = { prompt: undefined, score: 0 };
  let [firstOfTurn, turnStates] = [0, 0];
  function beginTurn(prompt?: DocPlace): void {
    if (turnStates) {
      turn.score = bm25(ofTurn, rarities) * boostOf(turnStates);
      for (let i = firstOfTurn; i < docs.length; i++) (docs[i] as RankedDoc).score += turn.score;
      ofTurn.fill(0);
    }
    turn = { prompt, score: 0 };
    firstOfTurn = docs.length;
    turnStates = 0;
  }
  function addResult(scored: ScoredBlock, index: number, state: number): void {
    const { segment } = scored;
    const doc = scored.block.firstDoc + index;
    const weight = copyWeight(segment.flags[doc] ?? 0);
    for (let column = 0; column < ofDoc.length; column++) {
      const frequency = weight * (segment.frequencies[column]?.[doc] ?? 0);
      ofDoc[column] = frequency;
      ofTurn[column] = (ofTurn[column] ?? 0) + frequency;
    }
    const score = (bm25(ofDoc, rarities) + BASE_SCORE * weight) * boostOf(state);
    const hadAllWords = turnStates & STATE.hasAllWords;
    turnStates |= state;
    if (!(state & STATE.hasAllWords) && (hadAllWords || score <= (docs[firstOfTurn]?.score ?? 0))) return;
    const [created, hasChange] = [segment.created[doc] ?? 0, !!segment.changed?.[doc]];
    const ranked = { scored, index, turn, state, score, created, hasChange, isExact: !!(state & exact) };
    docs[hadAllWords ? docs.length : firstOfTurn] = ranked;
  }
  let sessionId: SessionId | undefined;
  for (const scored of blocks.toSorted(inReadingOrder)) {
    const { block, segment, states } = scored;
    if (block.sessionId !== sessionId) beginTurn();
    sessionId = block.sessionId;
    for (let index = scored.isRuledOut ? lastTurnIn(scored) : 0; index < states.length; index++) {
      if ((segment.flags[block.firstDoc + index] ?? 0) & DOC_FLAGS.beginsTurn) beginTurn({ scored, index });
      const state = states[index] ?? 0;
      if (state & STATE.isResult) addResult(scored, index, state);
    }
  }
  beginTurn();
  return docs;
}
