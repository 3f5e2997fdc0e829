// The words by which results are ranked, and the forms in which each may appear.

import { type Term, toComparable } from "../../query/syntax";
import { findTerm, postingsSize, termAt, termsContaining, termsStartingWith } from "../index/dictionary";
import { camelCasePartsOf, isUnspaced, NGRAM_PREFIX, ngramsOf, tokensOf } from "../index/tokens";
import type { Dictionary } from "../model/index-rows";
import { correctionOf } from "./spelling";
import { isEnglish, stemOf } from "./stem";
import { STOP_WORDS } from "./stop-words";
import { synonymsOf } from "./synonyms";

const MAX_WORDS = 24;
/** How much each kind of form counts, against the word itself. */
const WEIGHTS = { inflected: 0.85, joined: 0.85, longer: 0.35, shorter: 0.3, piece: 0.3, corrected: 0.8 };
/** In letters: the shortest word that stands for longer ones, that is a form of another, and that a longer one may be shortened to. */
const MIN_LENGTH = { prefix: 3, inflected: 3, abbreviation: 4 };
/** A piece or a prefix can be in thousands of terms. Only the commonest affect the order. */
const MAX_FORMS = 24;

export interface QueryWord {
  /** Normalised. */
  text: string;
  /** Terms that count as the word whatever their spelling, with their weights. */
  extraForms: Map<string, number>;
  /** No term begins with the word, so it is probably a piece of one. */
  isPiece: boolean;
  /** The word that was probably meant, if this one looks like a typo. */
  correction?: string;
  synonyms: string[];
  /** The texts to highlight. It grows as segments are read. */
  spellings: Set<string>;
}

/** In other languages, words count as forms of each other if they differ only in their last letters. */
const ENDING_LENGTH = 3;
const rootOf = (word: string): string => word.slice(0, Math.max(MIN_LENGTH.abbreviation, word.length - ENDING_LENGTH));

/** The terms that are the word or an inflection of it, or begin with it. `prefix` selects a field. */
function formsOfSpelling(dictionary: Dictionary, word: string, prefix: string): [term: number, weight: number][] {
  const stem = isEnglish(word) && word.length > 2 ? stemOf(word) : undefined;
  const isInflected = !stem && /^[\p{L}\p{M}]{5,}$/u.test(word);
  const start = stem ? stem.replace(/(?<=..)[ie]$/, "") : isInflected ? rootOf(word) : word;
  return termsStartingWith(dictionary, prefix + (word.startsWith(start) ? start : start.slice(0, -1))).flatMap(
    (term) => {
      const text = termAt(dictionary, term).slice(prefix.length);
      if (text === word) return [[term, 1]];
      if (text.length < MIN_LENGTH.inflected) return [];
      if (stem ? stemOf(text) === stem : isInflected && text.length <= word.length + ENDING_LENGTH)
        return [[term, WEIGHTS.inflected]];
      return word.length >= MIN_LENGTH.prefix && text.startsWith(word) ? [[term, WEIGHTS.longer]] : [];
    },
  );
}

/** The terms of a segment that count as the word, with their weights. `prefix` selects a field. */
export function formsIn(dictionary: Dictionary, word: QueryWord, prefix = ""): Map<number, number> {
  const { text, extraForms, isPiece, correction } = word;
  const corrected = correction ? formsOfSpelling(dictionary, correction, prefix) : [];
  const forms = [
    ...(isPiece && !prefix ? termsContaining(dictionary, text) : []).map((term) => [term, WEIGHTS.piece]),
    ...Array.from(extraForms, ([form, weight]) => [findTerm(dictionary, prefix + form), weight]),
    ...corrected.map(([term, weight]) => [term, weight * WEIGHTS.corrected]),
    ...formsOfSpelling(dictionary, text, prefix),
  ].filter((form): form is [number, number] => form[0] !== undefined);
  forms.sort(([a, first], [b, second]) => second - first || postingsSize(dictionary, b) - postingsSize(dictionary, a));
  // A term that is listed twice keeps its greater weight.
  return new Map(forms.slice(0, MAX_FORMS).reverse());
}

/** Like `formsIn`, for the word's synonyms. */
export const synonymFormsIn = (dictionary: Dictionary, { synonyms }: QueryWord, prefix = ""): Map<number, number> =>
  new Map(
    synonyms
      .flatMap((synonym) => formsOfSpelling(dictionary, synonym, prefix))
      .filter(([, weight]) => weight >= WEIGHTS.inflected),
  );

/** A name in camel case is searched for whole and in parts. A script without spaces is searched for in pairs. */
export function wordsInToken(token: string): string[] {
  const comparable = toComparable(token);
  if (isUnspaced(token)) return ngramsOf(comparable).map((ngram) => ngram.slice(NGRAM_PREFIX.length));
  return [comparable, ...camelCasePartsOf(token)];
}

/** "time zone" also finds "timezone", and "configuration" finds "config". */
function extraFormsOf(text: string, all: string[]): Map<string, number> {
  if (isUnspaced(text)) return new Map([[NGRAM_PREFIX + text, 1]]);
  const at = all.indexOf(text);
  const joined = [all[at - 1] && all[at - 1] + text, all[at + 1] && text + all[at + 1]].filter((form) => !!form);
  const lengths = Array.from({ length: isEnglish(text) ? text.length - 2 : 0 }, (_, i) => i + 1);
  const shorter = lengths.filter((length) => length >= MIN_LENGTH.abbreviation).map((length) => text.slice(0, length));
  return new Map([
    ...shorter.map((form): [string, number] => [form, WEIGHTS.shorter]),
    ...joined.map((form): [string, number] => [form ?? "", WEIGHTS.joined]),
  ]);
}

/** Words such as "the" are left out, unless the query has no others. A quoted word has no typos and no synonyms. */
export function queryWordsOf(terms: Term[], dictionaries: Dictionary[]): QueryWord[] {
  const wordsOf = (wanted: Term[]): string[] => wanted.flatMap(({ typed }) => tokensOf(typed)).flatMap(wordsInToken);
  const all = wordsOf(terms.filter(({ negated }) => !negated));
  const quoted = wordsOf(terms.filter((term) => term.quoted));
  const meaningful = all.filter((text) => !STOP_WORDS.has(text));
  return [...new Set(meaningful.length > 0 ? meaningful : all)].slice(0, MAX_WORDS).map((text) => {
    const sizes = dictionaries.flatMap((dictionary) =>
      formsOfSpelling(dictionary, text, "").map(([term]) => postingsSize(dictionary, term)),
    );
    const size = sizes.reduce((sum, one) => sum + one, 0);
    const correction = quoted.includes(text) ? undefined : correctionOf(text, size, dictionaries);
    const at = all.indexOf(text);
    const synonyms = quoted.includes(text)
      ? []
      : synonymsOf(size === 0 && correction ? correction : text, all[at - 1], all[at + 1], all);
    return {
      text,
      extraForms: extraFormsOf(text, all),
      isPiece: dictionaries.every((dictionary) => termsStartingWith(dictionary, text).length === 0),
      correction,
      synonyms,
      spellings: new Set([text]),
    };
  });
}

/**
 * The words that were typed, and that a session has in no form. `frequencies` are the columns of `frequenciesOf`. A name
 * in camel case counts as found if all of its parts are, and a run of a script without spaces if half of its pairs are.
 */
export function missingWords(terms: Term[], words: QueryWord[], frequencies: number[]): string[] {
  const lacking = words.filter((_, i) => !frequencies[2 * i] && !frequencies[2 * i + 1]).map(({ text }) => text);
  function isMissing(token: string): boolean {
    const all = wordsInToken(token);
    const lacked = all.filter((text) => lacking.includes(text));
    if (isUnspaced(token)) return lacked.length > all.length / 2;
    return lacked[0] === all[0] && (all.length === 1 || lacked.length > 1);
  }
  return [...new Set(terms.flatMap(({ typed, negated }) => (negated ? [] : tokensOf(typed))))].filter(isMissing);
}
