// Builds a segment from blocks of messages, in one pass over their text.

import { toComparable } from "../../query/syntax";
import type { Session } from "../../transcript/session";
import type { DocFields, SearchDoc } from "../doc";
import { fieldTermsOf, titleTermsOf } from "../fields";
import { DOC_FLAGS, type SegmentBlock, type SegmentWithPostings } from "../model/index-rows";
import type { MessageSpan } from "../model/spans";
import { WITHIN } from "../phrase";
import { createPacer, STEP_SIZE } from "./pacer";
import { createPostingsWriter, withOneMore } from "./postings";
import {
  ALL_NEIGHBOUR_BITS,
  camelCasePartsOf,
  isIndexedAsNgrams,
  isUnspaced,
  MAX_TOKEN_LENGTH,
  MAX_WORD_LENGTH,
  neighbourBit,
  termsOf,
  tokenPattern,
} from "./tokens";

const MAX_LENGTH = 65_535;
/** A search finds a word across these, as the reader sees it. */
const ONLY_MARKERS = new RegExp(`^${WITHIN}$`);

/** A term's postings so far. Each is one number: the message, then a byte of counts, then a byte of neighbour bits. */
interface TermPostings {
  earlier: number[];
  /** The latest posting, which still changes. */
  doc: number;
  counts: number;
  neighbourBits: number;
}

interface Token {
  comparable: string;
  /** The token's own term, unless it is indexed as n-grams. */
  word: TermPostings | undefined;
  /** Its n-grams, and its parts in camel case. */
  pieces: TermPostings[];
}

export interface SegmentBuilder {
  add(session: Session, span: MessageSpan, number: number, docs: readonly SearchDoc[]): Promise<void>;
  /** The length of the text that has been added. */
  characters(): number;
  finish(): SegmentWithPostings;
}

const flagsOf = (head: DocFields): number =>
  Number(head.beginsTurn) * DOC_FLAGS.beginsTurn +
  Number(head.isPrompt) * DOC_FLAGS.isPrompt +
  Number(head.isCopy) * DOC_FLAGS.isCopy +
  Number(head.isOriginalRecorded) * DOC_FLAGS.isOriginalRecorded;

function count(term: TermPostings, doc: number, isSaid: boolean, neighbourBits: number): void {
  if (term.doc !== doc) {
    if (term.doc >= 0) term.earlier.push(term.doc * 65_536 + term.counts * 256 + term.neighbourBits);
    term.doc = doc;
    term.counts = term.neighbourBits = 0;
  }
  term.counts = withOneMore(term.counts, isSaid);
  term.neighbourBits |= neighbourBits;
}

export function createSegmentBuilder(): SegmentBuilder {
  const blocks: SegmentBlock[] = [];
  const rows: { head: DocFields; said: number; other: number }[] = [];
  const terms = new Map<string, TermPostings>();
  /** By their text as it was written. Most tokens repeat, so this saves normalising and splitting them again. */
  const tokens = new Map<string, Token>();
  const [pattern, pacer] = [tokenPattern(), createPacer()];
  let characters = 0;

  function postingsOf(term: string): TermPostings {
    let postings = terms.get(term);
    if (!postings) terms.set(term, (postings = { earlier: [], doc: -1, counts: 0, neighbourBits: 0 }));
    return postings;
  }

  function newToken(written: string): Token {
    const comparable = toComparable(written);
    const isWord = !isIndexedAsNgrams(comparable);
    const pieces = [
      ...(isWord ? [] : termsOf(comparable)),
      ...(written === comparable ? [] : camelCasePartsOf(written)),
    ];
    const token = { comparable, word: isWord ? postingsOf(comparable) : undefined, pieces: pieces.map(postingsOf) };
    if (isWord) tokens.set(written, token);
    return token;
  }

  /** Resolves with the number of tokens. Those that begin before `saidLength` count as the author's own. */
  async function addText(doc: number, text: string, saidLength: number): Promise<{ said: number; other: number }> {
    const lengths = { said: 0, other: 0 };
    let previous: Token | undefined;
    /** The latest tokens that have nothing but Markdown's markers between them. Empty unless there are several. */
    let joined = "";
    let [end, nextPause] = [0, 0];
    function endJoined(): void {
      for (const term of termsOf(joined)) count(postingsOf(term), doc, end <= saidLength, ALL_NEIGHBOUR_BITS);
    }
    for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
      const token = tokens.get(found[0]) ?? newToken(found[0]);
      const { comparable, word, pieces } = token;
      const [isSaid, gap] = [found.index < saidLength, found.index - end];
      let bit = 0;
      if (previous) {
        const before = previous.comparable;
        bit = neighbourBit(before.charCodeAt(before.length - 1), comparable.charCodeAt(0));
        if (previous.word) previous.word.neighbourBits |= bit;
        const isJoined =
          gap <= 4 &&
          text[end] !== " " &&
          ONLY_MARKERS.test(text.slice(end, found.index)) &&
          isUnspaced(before) === isUnspaced(comparable);
        if (joined && (!isJoined || joined.length > MAX_TOKEN_LENGTH)) {
          endJoined();
          // Enough is kept for the rest to be indexed as n-grams too.
          joined = isJoined ? joined.slice(-2 * MAX_WORD_LENGTH) : "";
        }
        if (isJoined) joined = (joined || before) + comparable;
      }
      if (word) count(word, doc, isSaid, bit);
      for (const piece of pieces) count(piece, doc, isSaid, word ? 0 : ALL_NEIGHBOUR_BITS);
      if (isSaid) lengths.said++;
      else lengths.other++;
      previous = token;
      end = pattern.lastIndex;
      if (end < nextPause) continue;
      nextPause = end + STEP_SIZE;
      if (pacer.isDue()) await pacer.pause();
    }
    if (joined) endJoined();
    return lengths;
  }

  return {
    characters: () => characters,
    async add(session, { sessionId, from, to }, number, docs) {
      const length = { said: 0, other: 0 };
      blocks.push({ sessionId, from, to, number, parentId: session.parentId, docs: docs.length, length });
      for (const { head, text } of docs) {
        const doc = rows.length;
        for (const term of [...fieldTermsOf(head, session), ...titleTermsOf(head, session)])
          count(postingsOf(term), doc, true, 0);
        const saidLength = text.slice(0, head.said).normalize().length;
        const words = await addText(doc, text.normalize(), saidLength);
        const [said, other] = [Math.min(words.said, MAX_LENGTH), Math.min(words.other, MAX_LENGTH)];
        rows.push({ head, said, other });
        length.said += said;
        length.other += other;
        characters += text.length;
      }
    },
    finish() {
      const writer = createPostingsWriter();
      for (const term of [...terms.keys()].sort()) {
        const { earlier, doc, counts, neighbourBits } = postingsOf(term);
        for (const posting of earlier) writer.add(Math.floor(posting / 65_536), (posting >> 8) & 255, posting & 255);
        writer.add(doc, counts, neighbourBits);
        writer.endTerm(term);
      }
      const { dictionary, postings } = writer.finish();
      const segment = {
        id: crypto.randomUUID(),
        blocks,
        ...dictionary,
        created: Float64Array.from(rows, ({ head }) => head.created),
        flags: Uint8Array.from(rows, ({ head }) => flagsOf(head)),
        saidLengths: Uint16Array.from(rows, ({ said }) => said),
        otherLengths: Uint16Array.from(rows, ({ other }) => other),
      };
      return { segment, postings };
    },
  };
}
