// Finds every message that has some value in a field, and reads such messages from the store.

import type { Config } from "../settings/settings";
import { inBatches } from "../store/core/batches";
import type { Database } from "../store/core/database";
import { fullMessages } from "../store/core/messages";
import type { SessionId } from "../transcript/ids";
import type { FullMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { FieldFilter } from "./fields";
import { readFieldValues } from "./matching/match-segment";
import {
  type OpenBlock,
  type OpenSegment,
  openIndex,
  SegmentReplacedError,
  temporarySegments,
} from "./matching/open-segments";
import { DOC_FLAGS } from "./model/index-rows";
import { createTopSessionLookup } from "./ranking/tally";
import { BLOCKS_AT_ONCE, type BlockDocs, readBlocks } from "./read-docs";

export interface FoundMessage {
  block: OpenBlock;
  /** Its position in the block. */
  index: number;
  created: number;
  /** Its session, or the one that started it if it is a subagent. */
  topSession: SessionId;
  /** Its values that the filter accepts. */
  values: string[];
}

async function allSegments(db: Database): Promise<OpenSegment[]> {
  const { stored, outdated } = await openIndex(db);
  for await (const [temporary] of temporarySegments(db, outdated)) stored.push(temporary);
  return stored;
}

/** Resolves with the messages of each filter, oldest first. A copy is left out if its original is recorded. */
export async function findByFields(db: Database, config: Config, filters: FieldFilter[]): Promise<FoundMessage[][]> {
  try {
    const segments = await allSegments(db);
    const topSessionOf = createTopSessionLookup(segments.flatMap(({ blocks }) => blocks));
    async function foundIn(open: OpenSegment, filter: FieldFilter): Promise<FoundMessage[]> {
      const [ofDocs, { flags, created }] = [await readFieldValues(open, filter, config), open.segment];
      return open.blocks.flatMap((block) =>
        ofDocs.slice(block.firstDoc, block.firstDoc + block.docs).flatMap((values, index) => {
          const doc = block.firstDoc + index;
          if (!values || (flags[doc] ?? 0) & DOC_FLAGS.isOriginalRecorded) return [];
          return { block, index, values, created: created[doc] ?? 0, topSession: topSessionOf(block.sessionId) };
        }),
      );
    }
    const found = await Promise.all(
      filters.map((filter) => Promise.all(segments.map((open) => foundIn(open, filter)))),
    );
    return found.map((lists) => lists.flat().sort((a, b) => a.created - b.created || a.index - b.index));
  } catch (error) {
    if (error instanceof SegmentReplacedError) return findByFields(db, config, filters);
    throw error;
  }
}

export interface ReadMessage {
  found: FoundMessage;
  session: Session;
  full: FullMessage;
}

/** In the order given. A message that has been deleted meanwhile is left out. */
export async function readFound(db: Database, wanted: FoundMessage[]): Promise<ReadMessage[]> {
  const read = new Map<FoundMessage, ReadMessage>();
  const byBlock = new Map<OpenBlock, FoundMessage[]>();
  for (const found of wanted) if (!byBlock.get(found.block)?.push(found)) byBlock.set(found.block, [found]);
  async function readIn({ session, heads }: BlockDocs, ofBlock: FoundMessage[]): Promise<void> {
    const byId = new Map(ofBlock.map((found) => [heads[found.index]?.id ?? "", found]));
    for (const full of await fullMessages(db, session.id, [...byId.keys()])) {
      const found = byId.get(full.message.id);
      if (found) read.set(found, { found, session, full });
    }
  }
  for (const batch of inBatches([...byBlock], BLOCKS_AT_ONCE)) {
    const blocks = await readBlocks(
      db,
      batch.map(([block]) => block),
    );
    await Promise.all(batch.map(async ([, ofBlock], i) => blocks[i] && readIn(blocks[i], ofBlock)));
  }
  return wanted.flatMap((found) => read.get(found) ?? []);
}
