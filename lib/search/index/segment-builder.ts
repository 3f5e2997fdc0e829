// Builds a segment from blocks of messages, in one pass over their text.

import { createPacer, type Pacer, STEP_SIZE } from "../../jobs/pacer";
import { toComparable } from "../../query/syntax";
import type { Session } from "../../transcript/session";
import type { DocFields, SearchDoc } from "../doc";
import { fieldTermsOf, titleTermsOf } from "../fields";
import { DOC_FLAGS, type SegmentBlock, type SegmentWithPostings } from "../model/index-rows";
import type { MessageSpan } from "../model/spans";
import { WITHIN } from "../phrase";
import { createPostingsWriter, USUAL_POSTING_BYTES } from "./postings";
import { TermCounts } from "./term-counts";
import {
  ALL_NEIGHBOUR_BITS,
  camelCasePartsOf,
  isIndexedAsNgrams,
  isUnspaced,
  MAX_TOKEN_LENGTH,
  MAX_WORD_LENGTH,
  neighbourBit,
  nextToken,
  type TokenPlace,
  termsOf,
} from "./tokens";

const MAX_LENGTH = 65_535;
const RECENT_TOKENS = 65_536;
const TERMS_PER_STEP = 1024;
const SPACE = 32;
const MARKER_CODES = [..."*_~`"].map((marker) => marker.charCodeAt(0));
/** A search finds a word across these, as the reader sees it. */
const ONLY_MARKERS = new RegExp(`^${WITHIN}$`);

interface Token {
  written: string;
  comparable: string;
  /** The first and the last code unit of `comparable`. */
  firstCode: number;
  lastCode: number;
  /** The id of the token's own term, or 0 if it is indexed as n-grams. */
  word: number;
  /** The ids of its n-grams, and of its parts in camel case. */
  pieces: number[] | undefined;
}

/** How far a message's text has been indexed. */
interface Scan {
  doc: number;
  text: string;
  /** Tokens that begin before this count as the author's own. */
  saidLength: number;
  /** The end of `previous`. */
  end: number;
  previous: Token | undefined;
  /** The latest tokens that have nothing but Markdown's markers between them. Empty unless there are several. */
  joined: string;
  /** The numbers of tokens. */
  said: number;
  other: number;
}

export interface SegmentBuilder {
  add(session: Session, span: MessageSpan, number: number, docs: readonly SearchDoc[]): Promise<void>;
  /** The length of the text that has been added. */
  characters(): number;
  finish(): Promise<SegmentWithPostings>;
}

const flagsOf = (head: DocFields): number =>
  Number(head.beginsTurn) * DOC_FLAGS.beginsTurn +
  Number(head.isPrompt) * DOC_FLAGS.isPrompt +
  Number(head.isCopy) * DOC_FLAGS.isCopy +
  Number(head.isOriginalRecorded) * DOC_FLAGS.isOriginalRecorded;

function isWrittenAt(text: string, start: number, end: number, written: string): boolean {
  if (written.length !== end - start) return false;
  for (let i = 0; i < written.length; i++) if (written.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  return true;
}

/** A quick test, which nearly all gaps between tokens fail. */
const mayBeOnlyMarkers = (text: string, from: number, to: number): boolean =>
  from === to || (to - from <= 4 && text.charCodeAt(from) !== SPACE && MARKER_CODES.includes(text.charCodeAt(from)));

export function createSegmentBuilder(pacer: Pacer = createPacer()): SegmentBuilder {
  const blocks: SegmentBlock[] = [];
  const rows: { created: number; flags: number; said: number; other: number }[] = [];
  const terms = new TermCounts();
  /** By their text as it was written. Most tokens repeat, so this saves normalising and splitting them again. */
  const tokens = new Map<string, Token>();
  /** By hash. A token that is found here need not be copied out of its text. */
  const recentTokens = new Array<Token | undefined>(RECENT_TOKENS).fill(undefined);
  let characters = 0;

  function newToken(written: string): Token {
    const comparable = toComparable(written);
    const isWord = !isIndexedAsNgrams(comparable);
    const pieces = [
      ...(isWord ? [] : termsOf(comparable)),
      ...(written === comparable ? [] : camelCasePartsOf(written)),
    ];
    const token = {
      written,
      comparable,
      firstCode: comparable.charCodeAt(0),
      lastCode: comparable.charCodeAt(comparable.length - 1),
      word: isWord ? terms.idOf(comparable) : 0,
      pieces: pieces.length > 0 ? pieces.map((piece) => terms.idOf(piece)) : undefined,
    };
    if (isWord) tokens.set(written, token);
    return token;
  }

  function tokenAt(text: string, { start, end, hash }: TokenPlace): Token {
    const slot = (hash ^ (hash >>> 16)) & (RECENT_TOKENS - 1);
    const recent = recentTokens[slot];
    if (recent && isWrittenAt(text, start, end, recent.written)) return recent;
    const written = text.slice(start, end);
    return (recentTokens[slot] = tokens.get(written) ?? newToken(written));
  }

  function endJoined({ doc, joined, end, saidLength }: Scan): void {
    for (const term of termsOf(joined)) terms.count(terms.idOf(term), doc, end <= saidLength, ALL_NEIGHBOUR_BITS);
  }

  function noteJoin(scan: Scan, previous: Token, token: Token, start: number): void {
    const isJoined =
      ONLY_MARKERS.test(scan.text.slice(scan.end, start)) &&
      isUnspaced(previous.comparable) === isUnspaced(token.comparable);
    if (scan.joined && (!isJoined || scan.joined.length > MAX_TOKEN_LENGTH)) {
      endJoined(scan);
      // Enough is kept for the rest to be indexed as n-grams too.
      scan.joined = isJoined ? scan.joined.slice(-2 * MAX_WORD_LENGTH) : "";
    }
    if (isJoined) scan.joined = (scan.joined || previous.comparable) + token.comparable;
  }

  /** Returns whether there is more text. It is not asynchronous, because the compiler optimises such loops less. */
  function addSomeTokens(scan: Scan): boolean {
    const { text, doc, saidLength } = scan;
    const [place, stop] = [{ start: 0, end: scan.end, hash: 0 }, scan.end + STEP_SIZE];
    while (nextToken(text, place)) {
      const token = tokenAt(text, place);
      const { previous, end } = scan;
      const { word, pieces } = token;
      const isSaid = place.start < saidLength;
      let bit = 0;
      if (previous) {
        bit = neighbourBit(previous.lastCode, token.firstCode);
        if (previous.word) terms.addNeighbourBits(previous.word, bit);
        if (scan.joined || mayBeOnlyMarkers(text, end, place.start)) noteJoin(scan, previous, token, place.start);
      }
      if (word) terms.count(word, doc, isSaid, bit);
      if (pieces) for (const piece of pieces) terms.count(piece, doc, isSaid, word ? 0 : ALL_NEIGHBOUR_BITS);
      if (isSaid) scan.said++;
      else scan.other++;
      scan.previous = token;
      scan.end = place.end;
      if (place.end > stop) return true;
    }
    if (scan.joined) endJoined(scan);
    return false;
  }

  async function addText(doc: number, text: string, saidLength: number): Promise<Scan> {
    const scan: Scan = { doc, text, saidLength, end: 0, previous: undefined, joined: "", said: 0, other: 0 };
    for (let hasMore = true; hasMore; ) {
      if (pacer.isDue()) await pacer.pause();
      hasMore = addSomeTokens(scan);
    }
    return scan;
  }

  return {
    characters: () => characters,
    async add(session, { sessionId, from, to }, number, docs) {
      const length = { said: 0, other: 0 };
      blocks.push({ sessionId, from, to, number, parentId: session.parentId, docs: docs.length, length });
      for (const { head, text } of docs) {
        const doc = rows.length;
        for (const term of [...fieldTermsOf(head, session), ...titleTermsOf(head, session)])
          terms.count(terms.idOf(term), doc, true, 0);
        const saidLength = text.slice(0, head.said).normalize().length;
        const words = await addText(doc, text.normalize(), saidLength);
        const [said, other] = [Math.min(words.said, MAX_LENGTH), Math.min(words.other, MAX_LENGTH)];
        rows.push({ created: head.created, flags: flagsOf(head), said, other });
        length.said += said;
        length.other += other;
        characters += text.length;
      }
    },
    async finish() {
      const writer = createPostingsWriter(terms.size() * USUAL_POSTING_BYTES);
      for (const [i, term] of terms.sortedTerms().entries()) {
        if (i % TERMS_PER_STEP === 0 && pacer.isDue()) await pacer.pause();
        terms.write(term, writer);
      }
      const { dictionary, postings } = writer.finish();
      const segment = {
        id: crypto.randomUUID(),
        blocks,
        ...dictionary,
        created: Float64Array.from(rows, ({ created }) => created),
        flags: Uint8Array.from(rows, ({ flags }) => flags),
        saidLengths: Uint16Array.from(rows, ({ said }) => said),
        otherLengths: Uint16Array.from(rows, ({ other }) => other),
      };
      return { segment, postings };
    },
  };
}
