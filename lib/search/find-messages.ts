// Finds every message that has some value in a field, and reads such messages from the store.

import type { Config } from "../settings/settings";
import { inBatches } from "../store/core/batches";
import type { Database } from "../store/core/database";
import { fullMessagesAt } from "../store/core/messages";
import type { SessionId } from "../transcript/ids";
import type { FullMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { FieldFilter } from "./fields";
import { readFieldValues } from "./matching/match-segment";
import {
  allSegments,
  type OpenBlock,
  type OpenSegment,
  SegmentReplacedError,
  type SessionFilter,
} from "./matching/open-segments";
import { DOC_FLAGS } from "./model/index-rows";
import { createTopSessionLookup } from "./ranking/tally";
import { readBlocks } from "./read-docs";

const MESSAGES_AT_ONCE = 100;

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

/** Resolves with the messages of each filter, oldest first. A copy is left out if its original is recorded. */
export async function findByFields(
  db: Database,
  config: Config,
  filters: FieldFilter[],
  isWanted?: SessionFilter,
): Promise<FoundMessage[][]> {
  try {
    const segments = await allSegments(db, isWanted);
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
    if (error instanceof SegmentReplacedError) return findByFields(db, config, filters, isWanted);
    throw error;
  }
}

type Place = Pick<FoundMessage, "block" | "index">;

export interface ReadMessage<Found extends Place = FoundMessage> {
  found: Found;
  session: Session;
  full: FullMessage;
}

/** In the order given. A message that has been deleted meanwhile is left out. */
export async function readFound<Found extends Place>(db: Database, wanted: Found[]): Promise<ReadMessage<Found>[]> {
  const read: ReadMessage<Found>[] = [];
  for (const batch of inBatches(wanted, MESSAGES_AT_ONCE)) {
    const blocks = [...new Set(batch.map(({ block }) => block))];
    const docs = await readBlocks(db, blocks);
    const located = batch.flatMap((found) => {
      const { session, heads } = docs[blocks.indexOf(found.block)] ?? {};
      const id = heads?.[found.index]?.id;
      return session && id ? { found, session, id } : [];
    });
    const fulls = await fullMessagesAt(
      db,
      located.map(({ session, id }) => [session.id, id]),
    );
    read.push(...located.flatMap(({ found, session }, i) => (fulls[i] ? { found, session, full: fulls[i] } : [])));
  }
  return read;
}
