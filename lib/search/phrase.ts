// Matches phrases as the reader sees them: line breaks, and Markdown's emphasis and code markers, may appear inside a
// phrase.

import { escapedForRegExp, matcherOfTexts, patternInAnyCase } from "../query/syntax";

/**
 * What may appear between two characters, and in place of a space. A line may start with a quote, list or diff marker.
 * Both are bounded for speed.
 */
export const WITHIN = "(?:\\*\\*|__|~~|`){0,2}";
const SPACE = "[*_~`]{0,4}\\s(?:[\\s*_~`>]|(?<=\\n)[+-]){0,200}";

function sourceOf(phrase: string, literal: (character: string) => string): string {
  return phrase
    .split(/\s+/)
    .map((word) => Array.from(word, literal).join(WITHIN))
    .join(SPACE);
}

/** Both the phrase and the text to match must be normalised by `toComparable`. */
export const phrasePattern = (phrase: string): RegExp => new RegExp(sourceOf(phrase, escapedForRegExp), "g");

/** Finds any of the phrases in the original text, for highlighting. */
export const phraseMatcher = (phrases: readonly string[]): RegExp | undefined =>
  matcherOfTexts(phrases, (phrase) => sourceOf(phrase, patternInAnyCase));
