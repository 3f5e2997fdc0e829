// Matches and scores a text against the words of a search.

import { toComparable, type Words } from "../query/syntax";
import { phraseMatcher, phrasePattern } from "./phrase";

export interface WordMatcher {
  /** The strings that every matching text contains. */
  needed: string[];
  /**
   * Takes text normalised by `toComparable`. Undefined if it does not match, and above `LITERAL` if it contains the
   * query as typed.
   */
  score(comparable: string): number | undefined;
  /** The pattern to highlight in the original text: the whole query if it appears, and otherwise any of its words. */
  matcherFor(text: string): RegExp | undefined;
}

const LITERAL = 100;
const WHOLE_WORD = 4;
/** Further matches in one text do not raise its score. */
const MAX_COUNTED_MATCHES = 4;
const LETTER = /[\p{L}\p{N}]/u;

/** 0 if there is no match. Higher for more matches, and for a match that is a whole word. */
function strength(comparable: string, pattern: RegExp): number {
  let [count, bonus] = [0, 0];
  pattern.lastIndex = 0;
  for (let found = pattern.exec(comparable); found; found = pattern.exec(comparable)) {
    const around = comparable.charAt(found.index - 1) + comparable.charAt(pattern.lastIndex);
    if (!LETTER.test(around)) bonus = WHOLE_WORD;
    if (++count === MAX_COUNTED_MATCHES) break;
  }
  return count && Math.log2(1 + count) + bonus;
}

export function createWordMatcher({ terms, literal }: Words): WordMatcher {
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
