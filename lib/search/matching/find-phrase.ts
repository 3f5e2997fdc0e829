// Asks a segment which messages contain a word or a phrase, as `phrasePattern` would find it. The answer is never
// wrong, but it can be `MAYBE`, and then only the message's text can decide.

import { findTerm, postingsSize, termsContaining } from "../index/dictionary";
import { forEachPosting } from "../index/postings";
import { neighbourBit, ngramsOf, tokensOf } from "../index/tokens";
import type { OpenSegment } from "./open-segments";

/** Ordered, so that "and" is the minimum, and "not" is the difference from `YES`. */
export const [NO, MAYBE, YES] = [0, 1, 2];
/** One of those three for each message of a segment. */
export type Answers = Uint8Array;

export const hasAny = (answers: Answers): boolean => answers.includes(YES) || answers.includes(MAYBE);

/** Reading one block takes about as long as reading this many pages of postings. */
const PAGES_PER_BLOCK = 8;
/** Up to this many pages are read at once, without asking whether fewer would do. */
const FEW_PAGES = 24;
/** Listing the terms that contain so short a piece takes as long as reading this many blocks. */
const SHORT_PIECE = { length: 2, blocks: 8 };
/** Once only this share of a segment's blocks is left, reading them is quicker than looking up more words. */
const FEW_BLOCKS_SHARE = 0.01;
const MAX_NGRAMS = 8;

const countBlocksWith = ({ blocks }: OpenSegment, answers: Answers): number =>
  blocks.filter(({ firstDoc, docs }) => hasAny(answers.subarray(firstDoc, firstDoc + docs))).length;

/** The rarest n-grams of a token. There are none if the segment lacks any, because then no message has them all. */
export function ngramTermsOf({ segment }: OpenSegment, token: string): number[] {
  const terms = [...new Set(ngramsOf(token))].map((ngram) => findTerm(segment, ngram));
  if (!terms.every((term) => term !== undefined)) return [];
  return terms.sort((a, b) => postingsSize(segment, a) - postingsSize(segment, b)).slice(0, MAX_NGRAMS);
}

/** Counts for each message how many of the terms it has. */
export async function countTermsByDoc(open: OpenSegment, terms: number[]): Promise<Uint8Array> {
  const counts = new Uint8Array(open.segment.flags.length);
  for (const postings of await open.read(terms))
    forEachPosting(postings, (doc) => (counts[doc] = (counts[doc] ?? 0) + 1));
  return counts;
}

function doubt(answers: Answers, undecided: Answers): void {
  for (let doc = 0; doc < answers.length; doc++) if (undecided[doc]) answers[doc] = MAYBE;
}

/**
 * Lowers the answer of each message that lacks the piece. A short piece is in thousands of terms, so the commonest are
 * read first, and the rest only while that is quicker than reading the undecided messages.
 */
async function requirePiece(open: OpenSegment, piece: string, neededBits: number, answers: Answers): Promise<void> {
  const { segment } = open;
  const undecided = answers.slice();
  const bits = new Uint8Array(answers.length);
  async function lookIn(terms: number[]): Promise<void> {
    for (const postings of await open.read(terms))
      forEachPosting(postings, (doc, _, neighbourBits) => {
        const found = (bits[doc] ?? 0) | neighbourBits;
        bits[doc] = found;
        if ((found & neededBits) === neededBits) undecided[doc] = NO;
      });
  }
  const whole = findTerm(segment, piece);
  if (whole !== undefined) await lookIn([whole]);
  let blocks = countBlocksWith(open, undecided);
  if (blocks === 0) return;
  if (piece.length <= SHORT_PIECE.length && blocks <= SHORT_PIECE.blocks) return doubt(answers, undecided);
  const terms = termsContaining(segment, piece).filter((term) => term !== whole);
  terms.sort((a, b) => postingsSize(segment, b) - postingsSize(segment, a));
  for (let count = 4; terms.length > 0 && blocks > 0; count *= 8) {
    const cost = open.costOf(terms);
    if (count > 4 && cost > blocks * PAGES_PER_BLOCK) return doubt(answers, undecided);
    await lookIn(terms.splice(0, cost <= FEW_PAGES ? terms.length : count));
    if (terms.length > 0) blocks = countBlocksWith(open, undecided);
  }
  const ngrams = blocks > 0 && ngramsOf(piece).length > 1 ? ngramTermsOf(open, piece) : [];
  const counts = ngrams.length > 0 ? await countTermsByDoc(open, ngrams) : undefined;
  for (let doc = 0; doc < answers.length; doc++)
    if (undecided[doc]) answers[doc] = counts?.[doc] === ngrams.length ? MAYBE : NO;
}

const bitBetween = (before?: string, after?: string): number =>
  before && after ? neighbourBit(before.charCodeAt(before.length - 1), after.charCodeAt(0)) : 0;

/** Lowers the answer of each message that lacks the phrase, which is normalised by `toComparable`. */
export async function requirePhrase(open: OpenSegment, phrase: string, answers: Answers): Promise<void> {
  const tokens = tokensOf(phrase);
  // The index knows neither the punctuation of a message nor the exact order of its words.
  if (tokens[0] !== phrase && answers.includes(YES)) doubt(answers, answers);
  const pieces = tokens.map((token, i) => ({
    token,
    bits: bitBetween(tokens[i - 1], token) | bitBetween(token, tokens[i + 1]),
  }));
  for (const { token, bits } of pieces.sort((a, b) => b.token.length - a.token.length)) {
    if (!hasAny(answers)) return;
    if (countBlocksWith(open, answers) <= open.blocks.length * FEW_BLOCKS_SHARE) return doubt(answers, answers);
    await requirePiece(open, token, bits, answers);
  }
}
