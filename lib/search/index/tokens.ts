// Splits text into tokens, and tokens into the terms of the index.
// - A token is a run of letters, digits and marks. Scripts that are written without spaces form runs of their own.
// - Every term is a piece of the text. So a term that contains a searched piece proves a match.
// - A token that is not a word, such as a hash or a Chinese sentence, is indexed as n-grams. That keeps the dictionary
//   small, but n-grams prove only a piece that fits in one of them.

import { toComparable } from "../../query/syntax";

const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const UNSPACED = `[${["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"].map((name) => `\\p{sc=${name}}`).join("")}ー]`;
/** A longer run is cut. */
export const MAX_TOKEN_LENGTH = 1000;
export const MAX_WORD_LENGTH = 48;
const IS_LETTER = new RegExp(LETTER, "v");
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, "v");
const LOOKS_RANDOM = /^(?=.{7})(?:(?:\D*\d){5}|\D*(?:\d+\D+){2}\d)/;
const CAMEL_CASE_BOUNDARY = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Sorts before every token, and after the terms of fields. */
export const NGRAM_PREFIX = "#";

const KIND = { unknown: 0, other: 1, letter: 2, unspacedLetter: 3 };
/** By code point, and filled as they are met. Scanning with this is three times as fast as a regular expression. */
const kinds = new Uint8Array(0x110000);

function findKind(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const kind = IS_LETTER.test(character) ? (isUnspaced(character) ? KIND.unspacedLetter : KIND.letter) : KIND.other;
  return (kinds[codePoint] = kind);
}

/** Where a token is in its text, and a hash by which it can be looked up without being copied. */
export interface TokenPlace {
  start: number;
  end: number;
  hash: number;
}

/** Moves `place` to the next token after it. Returns whether there is one. */
export function nextToken(text: string, place: TokenPlace): boolean {
  const { length } = text;
  let at = place.end;
  let start = at;
  let hash = 0;
  let tokenKind = KIND.other;
  while (at < length) {
    let code = text.charCodeAt(at);
    if (code >= 0xd800) code = text.codePointAt(at) ?? 0;
    const kind = kinds[code] || findKind(code);
    if (tokenKind === KIND.other) {
      start = at;
      hash = 0;
      tokenKind = kind;
    } else if (kind !== tokenKind || at - start >= MAX_TOKEN_LENGTH) break;
    hash = (Math.imul(hash, 31) + code) | 0;
    at += code > 0xffff ? 2 : 1;
  }
  place.start = start;
  place.end = at;
  place.hash = hash;
  return tokenKind !== KIND.other;
}

export function tokensOf(given: string): string[] {
  const [text, place, tokens] = [given.normalize(), { start: 0, end: 0, hash: 0 }, [] as string[]];
  while (nextToken(text, place)) tokens.push(text.slice(place.start, place.end));
  return tokens;
}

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
