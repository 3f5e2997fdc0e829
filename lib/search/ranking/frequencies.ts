// Works out how strongly each message of a segment has each word of a query: the weighted term frequency of BM25F.

import { fieldPrefix } from "../fields";
import { termAt } from "../index/dictionary";
import { forEachPosting, otherCount, saidCount } from "../index/postings";
import { NGRAM_PREFIX } from "../index/tokens";
import { countTermsByDoc, ngramTermsOf } from "../matching/find-phrase";
import type { OpenSegment } from "../matching/open-segments";
import { DOC_FLAGS, type DocColumns } from "../model/index-rows";
import { formsIn, type QueryWord, synonymFormsIn } from "./query-words";

/** How much one occurrence counts in each place. `other` is tool calls, reasoning, and what the agent inserted. */
export const WEIGHTS = { title: 2, prompt: 2, answer: 1.5, other: 0.3 };
/** In words. An occurrence counts for less in a text that is longer than this. */
const USUAL_LENGTH = { said: 50, other: 150 };
const LENGTH_EFFECT = 0.5;

const lengthFactor = (length: number, usual: number): number => 1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / usual;

/** A copy is still found, but counts for next to nothing if its original can be found instead. */
export function copyWeight(flags: number): number {
  if (flags & DOC_FLAGS.isOriginalRecorded) return 0.02;
  return flags & DOC_FLAGS.isCopy ? 0.9 : 1;
}

function frequencyIn({ flags, saidLengths, otherLengths }: DocColumns, doc: number, counts: number): number {
  const ofAuthor = (flags[doc] ?? 0) & DOC_FLAGS.isPrompt ? WEIGHTS.prompt : WEIGHTS.answer;
  return (
    (ofAuthor * saidCount(counts)) / lengthFactor(saidLengths[doc] ?? 0, USUAL_LENGTH.said) +
    (WEIGHTS.other * otherCount(counts)) / lengthFactor(otherLengths[doc] ?? 0, USUAL_LENGTH.other)
  );
}

/** One number for each message of a segment, or undefined if they would all be 0. */
export type Frequencies = Float32Array | undefined;

function add(frequencies: Float32Array, doc: number, frequency: number): void {
  frequencies[doc] = (frequencies[doc] ?? 0) + frequency;
}

async function frequenciesOfForms(open: OpenSegment, word: QueryWord, findForms: typeof formsIn): Promise<Frequencies> {
  const { segment } = open;
  const inTitles = findForms(segment, word, fieldPrefix("title"));
  const forms = [...findForms(segment, word), ...inTitles];
  if (forms.length === 0) return undefined;
  const postings = await open.read(forms.map(([term]) => term));
  const frequencies = new Float32Array(segment.flags.length);
  for (const [i, [term, weight]] of forms.entries()) {
    const [text, isTitle] = [termAt(segment, term), inTitles.has(term)];
    if (!isTitle && !text.startsWith(NGRAM_PREFIX) && (weight > 0.5 || !text.includes(word.text)))
      word.spellings.add(text);
    forEachPosting(postings[i] ?? new Uint8Array(), (doc, counts) =>
      add(frequencies, doc, weight * (isTitle ? WEIGHTS.title : frequencyIn(segment, doc, counts))),
    );
  }
  return frequencies;
}

/** A hash or a long number is in the index only as n-grams. A message that has them all probably has it. */
async function withNgrams(open: OpenSegment, { isPiece, text }: QueryWord, ofForms: Frequencies): Promise<Frequencies> {
  const ngrams = isPiece && /\d/.test(text) ? ngramTermsOf(open, text) : [];
  if (ngrams.length === 0) return ofForms;
  const counts = await countTermsByDoc(open, ngrams);
  const frequencies = ofForms ?? new Float32Array(counts.length);
  for (let doc = 0; doc < counts.length; doc++)
    if (counts[doc] === ngrams.length) add(frequencies, doc, WEIGHTS.answer);
  return frequencies;
}

/**
 * Resolves with two columns for each word: its own frequencies at twice its position, and then those of its synonyms.
 * They are kept apart because a common synonym must not make a rare word count for less.
 */
export const frequenciesOf = (open: OpenSegment, words: QueryWord[]): Promise<Frequencies[]> =>
  Promise.all(
    words.flatMap((word) => [
      frequenciesOfForms(open, word, formsIn).then((ofForms) => withNgrams(open, word, ofForms)),
      frequenciesOfForms(open, word, synonymFormsIn),
    ]),
  );
