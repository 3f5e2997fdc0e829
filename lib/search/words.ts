// Matches a text against the words of a search.

import { type Term, toComparable, type Words } from "../query/syntax";
import { phraseMatcher, phrasePattern } from "./phrase";

interface WordMatch {
  /** The text has every quoted phrase and nothing that is negated, so it can be a result. */
  isEligible: boolean;
  hasAllWords: boolean;
  /** The text has the query exactly as typed. It then counts as eligible, whatever the query negates. */
  hasLiteral: boolean;
}

export interface WordMatcher {
  /** The words and phrases that are not negated. */
  needed: string[];
  /** Takes text normalised by `toComparable`. */
  match(comparable: string): WordMatch;
  /** The pattern to highlight in the original text: the whole query if it appears, and otherwise any of its words. */
  matcherFor(text: string): RegExp | undefined;
}

export function createWordMatcher({ terms, literal }: Words): WordMatcher {
  const needed = terms.flatMap((term) => (term.negated ? [] : term.text));
  const patternsOf = (isWanted: (term: Term) => boolean): RegExp[] =>
    terms.filter(isWanted).map(({ text }) => phrasePattern(text));
  const unwanted = patternsOf(({ negated }) => negated);
  const required = patternsOf(({ negated, quoted }) => quoted && !negated);
  const optional = patternsOf(({ negated, quoted }) => !quoted && !negated);
  const asTyped = literal === undefined ? undefined : phrasePattern(literal);
  const matchers = { literal: phraseMatcher(literal ? [literal] : []), any: phraseMatcher(needed) };
  return {
    needed,
    match(comparable) {
      const has = (pattern: RegExp): boolean => comparable.search(pattern) >= 0;
      const hasRequired = required.every(has);
      const hasNeeded = hasRequired && optional.every(has);
      const hasLiteral = hasNeeded && !!asTyped && has(asTyped);
      const isEligible = hasLiteral || (hasRequired && !unwanted.some(has));
      return { isEligible, hasAllWords: isEligible && hasNeeded, hasLiteral };
    },
    matcherFor: (written) => (asTyped && toComparable(written).search(asTyped) >= 0 ? matchers.literal : matchers.any),
  };
}
