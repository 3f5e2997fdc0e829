// Looks up terms in a segment's dictionary. A term is identified by its position there.

import type { Dictionary } from "../model/index-rows";
import { NGRAM_PREFIX } from "./tokens";

export const countTerms = ({ termStarts }: Dictionary): number => termStarts.length - 1;

export const termAt = ({ terms, termStarts }: Dictionary, term: number): string =>
  terms.slice(termStarts[term], (termStarts[term + 1] ?? 0) - 1);

export const termLength = ({ termStarts }: Dictionary, term: number): number =>
  (termStarts[term + 1] ?? 0) - (termStarts[term] ?? 0) - 1;

/** The first and the last byte of a term's postings, the last not included. */
export const postingsRange = ({ postingStarts }: Dictionary, term: number): [number, number] => [
  postingStarts[term] ?? 0,
  postingStarts[term + 1] ?? 0,
];

/** In bytes. A message takes three or four, so this also says how common the term is. */
export const postingsSize = ({ postingStarts }: Dictionary, term: number): number =>
  (postingStarts[term + 1] ?? 0) - (postingStarts[term] ?? 0);

/** Binary search. Returns the number of terms if none passes. */
function firstTermThat(dictionary: Dictionary, passes: (term: number) => boolean): number {
  let [low, high] = [0, countTerms(dictionary)];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

const firstTermFrom = (dictionary: Dictionary, text: string): number =>
  firstTermThat(dictionary, (term) => termAt(dictionary, term) >= text);

export function findTerm(dictionary: Dictionary, text: string): number | undefined {
  const term = firstTermFrom(dictionary, text);
  return term < countTerms(dictionary) && termAt(dictionary, term) === text ? term : undefined;
}

/** The first term that starts with the prefix, and the first after it that does not. */
const rangeStartingWith = (dictionary: Dictionary, prefix: string): [from: number, to: number] => [
  firstTermFrom(dictionary, prefix),
  firstTermThat(dictionary, (term) => termAt(dictionary, term).slice(0, prefix.length) > prefix),
];

export function termsStartingWith(dictionary: Dictionary, prefix: string): number[] {
  const [from, to] = rangeStartingWith(dictionary, prefix);
  const terms: number[] = [];
  for (let term = from; term < to; term++) terms.push(term);
  return terms;
}

/** The sum of `postingsSize` for the terms that start with the prefix. */
export function postingsSizeStartingWith(dictionary: Dictionary, prefix: string): number {
  const [from, to] = rangeStartingWith(dictionary, prefix);
  return (dictionary.postingStarts[to] ?? 0) - (dictionary.postingStarts[from] ?? 0);
}

/** The words and n-grams that contain a piece. A line break at its end stands for the end of the term. */
export function termsContaining(dictionary: Dictionary, piece: string): number[] {
  const { terms: text, termStarts } = dictionary;
  const terms: number[] = [];
  let at = text.indexOf(piece, termStarts[firstTermFrom(dictionary, NGRAM_PREFIX)]);
  while (at >= 0) {
    const next = firstTermThat(dictionary, (term) => (termStarts[term] ?? 0) > at);
    terms.push(next - 1);
    at = text.indexOf(piece, termStarts[next]);
  }
  return terms;
}
