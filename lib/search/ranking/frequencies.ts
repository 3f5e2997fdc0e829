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

async function frequenciesOfForms(
  open: OpenSegment,
  word: QueryWord,
  findForms: typeof formsIn,
  hasSomeWord: Uint8Array,
): Promise<Frequencies> {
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
    forEachPosting(postings[i] ?? new Uint8Array(), (doc, counts) => {
      frequencies[doc] =
        (frequencies[doc] ?? 0) + weight * (isTitle ? WEIGHTS.title : frequencyIn(segment, doc, counts));
      hasSomeWord[doc] = 1;
    });
  }
  return frequencies;
}

/** A hash or a long number is in the index only as n-grams. A message that has them all probably has it. */
async function withNgrams(
  open: OpenSegment,
  { isPiece, text }: QueryWord,
  ofForms: Frequencies,
  hasSomeWord: Uint8Array,
): Promise<Frequencies> {
  const ngrams = isPiece && /\d/.test(text) ? ngramTermsOf(open, text) : [];
  if (ngrams.length === 0) return ofForms;
  const counts = await countTermsByDoc(open, ngrams);
  const frequencies = ofForms ?? new Float32Array(counts.length);
  for (let doc = 0; doc < counts.length; doc++) {
    if (counts[doc] !== ngrams.length) continue;
    frequencies[doc] = (frequencies[doc] ?? 0) + WEIGHTS.answer;
    hasSomeWord[doc] = 1;
  }
  return frequencies;
}

interface WordFrequencies {
  /**
   * Two columns for each word: its own frequencies at twice its position, and then those of its synonyms. They are kept
   * apart because a common synonym must not make a rare word count for less.
   */
  frequencies: Frequencies[];
  /** 1 for each message that has a frequency in some column. */
  hasSomeWord: Uint8Array;
}

export async function frequenciesOf(open: OpenSegment, words: QueryWord[]): Promise<WordFrequencies> {
  const hasSomeWord = new Uint8Array(open.segment.flags.length);
  const columns = words.flatMap((word) => [
    frequenciesOfForms(open, word, formsIn, hasSomeWord).then((ofForms) =>
      withNgrams(open, word, ofForms, hasSomeWord),
    ),
    frequenciesOfForms(open, word, synonymFormsIn, hasSomeWord),
  ]);
  return { frequencies: await Promise.all(columns), hasSomeWord };
}
