// Settled messages are stored in blocks, because IndexedDB's cost is mostly per row and per index entry.
// - A message is either in `messages` and `bodies`, or in exactly one block. `write.ts` keeps it so.
// - A block holds messages of one session, in order. The ranges of a session's blocks may overlap.
// - The bodies under a block's id never change. A change makes a new block.

import type { SessionId } from "../../transcript/ids";

export type BlockKey = [sessionId: SessionId, id: string];

export interface BlockSummary {
  id: string;
  /** The `order` of its first and of its last message. */
  from: number;
  to: number;
  /** A short hash of each message's id. An index on the ids would cost nearly as much as a row for each. */
  idHashes: number[];
}

export interface BlockList {
  sessionId: SessionId;
  blocks: BlockSummary[];
  /** Indexed. When to look for rows of the session that have settled. */
  compactAt?: number;
}

/** Apart from the bodies, so that lists and counts never load those. */
export interface MessageBlock {
  sessionId: SessionId;
  id: string;
  /** A compressed JSON array. */
  messages: Uint8Array;
  /** Indexed. */
  copyKeys: string[];
}

export interface BodyBlock {
  sessionId: SessionId;
  id: string;
  /** One line of JSON for each message, in UTF-8. */
  bytes: Uint8Array;
  isDeflated: boolean;
}
