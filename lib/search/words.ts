// The words of a search: which texts they accept, and how well.

import { type Term, toComparable } from "../log/filter-syntax";
import { phraseMatcher, phrasePattern } from "./phrase";

export interface Words {
  /** Every text that is accepted holds all of these. */
  needed: string[];
  /** Undefined if the text, in its comparable form, is not accepted. Above `LITERAL` if it holds the query as typed. */
  score(comparable: string): number | undefined;
  /** Finds the best there is to find in a text as it was written: the query as typed, or else any of its words. */
  matcherFor(text: string): RegExp | undefined;
}

const LITERAL = 100;
const WHOLE_WORD = 4;
/** Further matches in one text add nothing. */
const MOST_COUNTED = 4;
const LETTER = /[\p{L}\p{N}]/u;

/** 0 if there is no match. Otherwise more for more matches, and for one that is a word of its own. */
function strength(comparable: string, pattern: RegExp): number {
  let [count, bonus] = [0, 0];
  pattern.lastIndex = 0;
  for (let found = pattern.exec(comparable); found; found = pattern.exec(comparable)) {
    const around = comparable.charAt(found.index - 1) + comparable.charAt(pattern.lastIndex);
    if (!LETTER.test(around)) bonus = WHOLE_WORD;
    if (++count === MOST_COUNTED) break;
  }
  return count && Math.log2(1 + count) + bonus;
}

/** `typed` is the query less its keys. It may have been meant as it stands, like `git commit -m "fix"`. */
export function wordsOf(typed: string, terms: readonly Term[]): Words {
  const literal = terms.length > 1 || terms[0]?.negated ? toComparable(typed.trim()) : undefined;
  const needed = terms.flatMap((term) => (term.negated ? [] : term.text));
  const wanted = needed.map(phrasePattern);
  const unwanted = terms.flatMap((term) => (term.negated ? phrasePattern(term.text) : []));
  const asTyped = literal === undefined ? undefined : phrasePattern(literal);
  const matchers = { literal: phraseMatcher(literal ? [literal] : []), any: phraseMatcher(needed) };
  return {
    needed,
    score(comparable) {
      let sum = 0;
      for (const pattern of wanted) {
        const found = strength(comparable, pattern);
        if (!found) return undefined;
        sum += found / wanted.length;
      }
      const exact = asTyped && strength(comparable, asTyped);
      if (exact) return LITERAL + exact;
      return unwanted.some((pattern) => comparable.search(pattern) >= 0) ? undefined : sum;
    },
    matcherFor: (written) => (asTyped && toComparable(written).search(asTyped) >= 0 ? matchers.literal : matchers.any),
  };
}
