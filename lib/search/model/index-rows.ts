// The rows of the stored search index. `docs/internals/search.md` explains its structure.

import type { CustomPrice } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import type { Sums } from "../../usage/sums";
import type { MessageSpan } from "./spans";

/** A run of one session's messages, in the form that a search reads. */
export interface IndexBlock extends MessageSpan {
  /** Blocks are numbered in the order in which they were written. A rebuilt block gets a new number. */
  number: number;
  /** The block takes no more messages. */
  isFull: boolean;
  /** The messages' `DocFields`, as a compressed JSON array. */
  heads: Uint8Array;
  /** The usage that the block's messages add to the session's ledger. */
  sums: Sums;
}

export type IndexBlockKey = [sessionId: SessionId, from: number, to: number];

/** What a segment knows about one of its blocks. */
export interface SegmentBlock extends MessageSpan {
  number: number;
  parentId: SessionId | undefined;
  /** The number of its messages. */
  docs: number;
  /** The sums of its messages' `saidLengths` and `otherLengths`. */
  length: { said: number; other: number };
}

/** The bits of a message's entry in `Segment.flags`. */
export const DOC_FLAGS = { beginsTurn: 1, isPrompt: 2, isCopy: 4, isOriginalRecorded: 8 };

/** One entry for each message, in the order of the blocks. A message's position here is its `doc` number. */
export interface DocColumns {
  created: Float64Array;
  flags: Uint8Array;
  /** In words: the text that the author wrote, and all other text. */
  saidLengths: Uint16Array;
  otherLengths: Uint16Array;
}

export interface Dictionary {
  /** The terms in ascending order, with a line break before each and after the last. */
  terms: string;
  /** Where each term begins in `terms`, and its postings in the segment's pages. Both have a last entry for the end. */
  termStarts: Uint32Array;
  postingStarts: Uint32Array;
}

/** An inverted index of some blocks. It never changes: a merge replaces it. */
export interface Segment extends Dictionary, DocColumns {
  /** Random, so that a page can cache a segment even across a rebuild. */
  id: string;
  blocks: SegmentBlock[];
}

export const POSTINGS_PAGE_SIZE = 16_000;

export interface PostingsPage {
  segment: string;
  number: number;
  bytes: Uint8Array;
}

export interface SegmentWithPostings {
  segment: Segment;
  postings: Uint8Array;
}

export interface SegmentSummary {
  id: string;
  /** The segment has the blocks after the previous segment's, up to this number. */
  lastBlock: number;
  blocks: number;
  /** In bytes. */
  size: number;
  /** The numbers of its blocks that have since been rebuilt or deleted. */
  obsolete: number[];
}

export interface IndexState {
  /** A hash of everything other than the messages that the index depends on. */
  basis: string;
  nextBlock: number;
  /** Oldest first. */
  segments: SegmentSummary[];
  /** An obsolete block may have words that the user has deleted. */
  hasDeletedText: boolean;
  /** The user's own prices, as the ledgers have them or are marked to get them. */
  prices: CustomPrice[];
}

export const indexBlockKey = ({ sessionId, from, to }: MessageSpan): IndexBlockKey => [sessionId, from, to];
