// The rows of the stored search index. `lib/search/bloom-filter.ts` explains its structure.

import type { CustomPrice } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import type { Sums } from "../../usage/sums";
import type { MessageSpan } from "./spans";

/** A run of one session's messages, in the form that a search reads. */
export interface IndexBlock extends MessageSpan {
  /** Indexed. The number of the Bloom filter that covers this block. */
  bin: number;
  /** How much of its Bloom filter's capacity the block uses. */
  load: number;
  /** The block takes no more messages. */
  isFull: boolean;
  /** The messages' metadata. This and `texts` are compressed. */
  heads: Uint8Array<ArrayBuffer>;
  texts: Uint8Array<ArrayBuffer>;
  /** The usage that the block's messages add to the session's ledger. */
  sums: Sums;
}

export type IndexBlockKey = [sessionId: SessionId, from: number, to: number];

export interface BloomFilter {
  number: number;
  signature: Uint8Array;
}

/** The same range of bits from every Bloom filter in one segment. `shelf` is the segment's number. */
export interface BitSlice {
  number: number;
  shelf: number;
  bits: Uint8Array;
}

export interface IndexState {
  /** A hash of everything other than the messages that the index depends on. */
  basis: string;
  /** The number of the Bloom filter that takes new blocks. `load` is how full it is. */
  bin: number;
  load: number;
  /** The user's own prices, as the ledgers have them or are marked to get them. */
  prices: CustomPrice[];
}

export const indexBlockKey = ({ sessionId, from, to }: MessageSpan): IndexBlockKey => [sessionId, from, to];
