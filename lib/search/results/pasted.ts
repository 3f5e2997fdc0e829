// Recognises a result that only repeats an earlier conversation, because a transcript was pasted or read into it.

import { toComparable } from "../../query/syntax";
import { tokensOf } from "../index/tokens";

/** Each pair of these first results is compared. */
const MAX_COMPARED = 30;
const MAX_CHARACTERS = 200_000;
/** A passage is recognised by a few runs of words, so that a paste may have lost its formatting or its end. */
const SAMPLE = { words: 6, count: 5, share: 0.6 };
/** A prompt that is about as long as an earlier one asks the same again, and does not quote it. */
const MIN_GROWTH = 1.3;

export interface Quotable {
  created: number;
  /** What the user and the model wrote in the result's turn. */
  passages: string[];
  /** The text that could have come from elsewhere: the turn's prompt, and the output of the result's tools. */
  received: string;
}

const wordsOf = (text: string): string[] => tokensOf(toComparable(text.slice(0, MAX_CHARACTERS)));

function samplesOf(passage: string): string[] {
  const words = wordsOf(passage);
  const last = words.length - SAMPLE.words;
  if (last < 0) return [];
  return Array.from({ length: SAMPLE.count }, (_, i) => {
    const from = Math.round((i * last) / (SAMPLE.count - 1));
    return words.slice(from, from + SAMPLE.words).join(" ");
  });
}

/** Moves each origin up to just before the first result that quotes it. Those that quote another are marked. */
export function withOriginsFirst<T extends Quotable>(results: T[]): (T & { isQuote: boolean })[] {
  const compared = results.slice(0, MAX_COMPARED).map((result) => ({
    result,
    text: wordsOf(result.received).join(" "),
    passages: result.passages.map((passage) => ({ length: passage.length, samples: samplesOf(passage) })),
  }));
  type Compared = (typeof compared)[number];
  const quotes = (later: Compared, earlier: Compared): boolean =>
    earlier.result.created < later.result.created &&
    earlier.passages.some(
      ({ length, samples }) =>
        later.result.received.length >= length * MIN_GROWTH &&
        samples.filter((sample) => later.text.includes(sample)).length >= SAMPLE.count * SAMPLE.share,
    );
  const placed = new Map<T, boolean>();
  function place(one: Compared): void {
    if (placed.has(one.result)) return;
    const origins = compared.filter((other) => quotes(one, other));
    origins.forEach(place);
    placed.set(one.result, origins.length > 0);
  }
  compared.forEach(place);
  for (const result of results.slice(MAX_COMPARED)) placed.set(result, false);
  return Array.from(placed, ([result, isQuote]) => ({ ...result, isQuote }));
}
