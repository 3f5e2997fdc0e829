// Splits text into tokens, and tokens into the terms of the index.
// - A token is a run of letters, digits and marks. Scripts that are written without spaces form runs of their own.
// - Every term is a piece of the text. So a term that contains a searched piece proves a match.
// - A token that is not a word, such as a hash or a Chinese sentence, is indexed as n-grams. That keeps the dictionary
//   small, but n-grams prove only a piece that fits in one of them.

import { toComparable } from "../../query/syntax";

const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const UNSPACED = `[${["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"].map((name) => `\\p{sc=${name}}`).join("")}ー]`;
/** A longer run is cut, because the regular expression needs memory for each of its characters. */
export const MAX_TOKEN_LENGTH = 1000;
export const MAX_WORD_LENGTH = 48;
const TOKEN = `[${LETTER}--${UNSPACED}]{1,${MAX_TOKEN_LENGTH}}|[${LETTER}&&${UNSPACED}]{1,${MAX_TOKEN_LENGTH}}`;
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, "v");
const LOOKS_RANDOM = /^(?=.{7})(?:(?:\D*\d){5}|\D*(?:\d+\D+){2}\d)/;
const CAMEL_CASE_BOUNDARY = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Sorts before every token, and after the terms of fields. */
export const NGRAM_PREFIX = "#";

export const tokenPattern = (): RegExp => new RegExp(TOKEN, "gv");
const ALL_TOKENS = tokenPattern();
export const tokensOf = (text: string): string[] => text.normalize().match(ALL_TOKENS) ?? [];

export const isUnspaced = (token: string): boolean => STARTS_UNSPACED.test(token);

export const isIndexedAsNgrams = (token: string): boolean =>
  token.length > MAX_WORD_LENGTH || isUnspaced(token) || LOOKS_RANDOM.test(token);

/** A token that is too short for its n-grams has one: itself. */
export function ngramsOf(comparable: string): string[] {
  const size = isUnspaced(comparable) ? 2 : 3;
  const count = Math.max(1, comparable.length - size + 1);
  return Array.from({ length: count }, (_, i) => NGRAM_PREFIX + comparable.slice(i, i + size));
}

/** The words of a name in camel case, normalised. There are none if it is a single word. */
export function camelCasePartsOf(token: string): string[] {
  const parts = token.split(CAMEL_CASE_BOUNDARY);
  return parts.length > 1 && !LOOKS_RANDOM.test(token) ? parts.map(toComparable) : [];
}

/** The terms that a whole token is indexed under. `comparable` is the normalised token. */
export const termsOf = (comparable: string): string[] =>
  isIndexedAsNgrams(comparable) ? ngramsOf(comparable) : [comparable];

/**
 * One of eight bits, chosen by the letters at which two neighbouring tokens meet. The postings of both tokens have it,
 * so a message in which either lacks it does not contain them as a phrase.
 */
export const neighbourBit = (lastCode: number, firstCode: number): number =>
  1 << (Math.imul(lastCode * 131 + firstCode, 0x9e3779b1) >>> 29);

export const ALL_NEIGHBOUR_BITS = 255;
