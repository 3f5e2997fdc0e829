// Scores the turns of one session, and picks the messages that stand for them.

import { STATE } from "../matching/match-segment";
import { DOC_FLAGS } from "../model/index-rows";
import { bm25 } from "./bm25";
import { copyWeight } from "./frequencies";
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

export interface RankedDoc extends DocPlace {
  turn: Turn;
  state: number;
  score: number;
  created: number;
  hasChange: boolean;
}

/**
 * Returns each message that has all the words, and the best message of each turn that has none such. They are in no
 * particular order.
 */
export function scoreTurns(blocks: ScoredBlock[], rarities: number[]): RankedDoc[] {
  const docs: RankedDoc[] = [];
  const [ofTurn, ofDoc] = [new Float64Array(rarities.length), new Float64Array(rarities.length)];
  let turn: Turn = { prompt: undefined, score: 0 };
  let bestPartial: RankedDoc | undefined;
  let turnStates = 0;
  function beginTurn(prompt?: DocPlace): void {
    turn.score = bm25(ofTurn, rarities) * boostOf(turnStates);
    if (bestPartial && !(turnStates & STATE.hasAllWords)) docs.push(bestPartial);
    ofTurn.fill(0);
    turn = { prompt, score: 0 };
    bestPartial = undefined;
    turnStates = 0;
  }
  const inOrder = blocks.toSorted(
    ({ block: a }, { block: b }) =>
      Number(a.sessionId > b.sessionId) - Number(a.sessionId < b.sessionId) || a.from - b.from,
  );
  for (const [i, scored] of inOrder.entries()) {
    const { block, segment, states } = scored;
    if (block.sessionId !== inOrder[i - 1]?.block.sessionId) beginTurn();
    for (let index = 0, doc = block.firstDoc; index < states.length; index++, doc++) {
      const flags = segment.flags[doc] ?? 0;
      const state = states[index] ?? 0;
      if (flags & DOC_FLAGS.beginsTurn) beginTurn({ scored, index });
      if (!(state & STATE.isResult)) continue;
      const weight = copyWeight(flags);
      for (let word = 0; word < ofDoc.length; word++) {
        const frequency = weight * (segment.frequencies[word]?.[doc] ?? 0);
        ofDoc[word] = frequency;
        ofTurn[word] = (ofTurn[word] ?? 0) + frequency;
      }
      turnStates |= state;
      const score = (bm25(ofDoc, rarities) + BASE_SCORE * weight) * boostOf(state);
      const created = segment.created[doc] ?? 0;
      const ranked = { scored, index, turn, state, score, created, hasChange: !!segment.changed?.[doc] };
      if (state & STATE.hasAllWords) docs.push(ranked);
      else if (score > (bestPartial?.score ?? 0)) bestPartial = ranked;
    }
  }
  beginTurn();
  return docs;
}
