// Decides what to highlight in each result. The results of a search share three patterns, because compiling one takes
// longer than matching it.

import { matcherOfTexts, patternInAnyCase, toComparable } from "../../query/syntax";
import { phraseMatcher } from "../phrase";
import type { Search } from "../query";
import type { QueryWord } from "../ranking/query-words";

const MAX_SHORT_FORM = 4;

export interface Highlights {
  /** The words of the query as the message spells them, or else the whole query. */
  found: string[];
  /** Finds those in the message. */
  matcher: RegExp | undefined;
}

export type Highlighter = (text: string, hasAllWords: boolean) => Highlights;

const ofPhrases = (found: string[]): Highlights => ({ found, matcher: phraseMatcher(found) });

export function createHighlighter(search: Search, words: QueryWord[]): Highlighter {
  // Small words such as "a" would be highlighted inside every other word.
  const isRanked = (term: string): boolean => words.length === 0 || words.some((word) => term.includes(word.text));
  const ofAllWords = ofPhrases(search.words.needed.filter(isRanked));
  const ofLiteral = search.literal && ofPhrases([search.literal]);
  const spellings = new Set(words.flatMap((word) => [...word.spellings]));
  // A short form such as "db" or "time" is also a piece of unrelated words.
  const matcher = matcherOfTexts([...spellings], (form) =>
    form.length > MAX_SHORT_FORM || words.some(({ text }) => text === form)
      ? patternInAnyCase(form)
      : `(?<![a-z])${patternInAnyCase(form)}(?![a-z])`,
  );
  return (text, hasAllWords) => {
    if (hasAllWords) return ofLiteral && search.words.match(toComparable(text)).hasLiteral ? ofLiteral : ofAllWords;
    const found = new Set(Array.from((matcher && text.match(matcher)) ?? [], toComparable));
    return { found: [...found].filter((spelling) => spellings.has(spelling)), matcher };
  };
}
