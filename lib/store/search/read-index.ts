// Reads the stored search index, which only the indexer writes.

import type { IndexBlock, IndexBlockKey, PostingsPage, Segment, SegmentSummary } from "../../search/model/index-rows";
import { indexBlockKey } from "../../search/model/index-rows";
import type { MessageSpan } from "../../search/model/spans";
import { joinSpans, wholeSessionSpan } from "../../search/model/spans";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";
import { getMeta } from "../core/meta";
import { allSessionIds } from "../core/sessions";
import { unfinishedMessages } from "../core/unfinished";

const spanOf = ([sessionId, from, to]: IndexBlockKey): MessageSpan => ({ sessionId, from, to });

export const indexBlocksAt = (db: Database, spans: MessageSpan[]): Promise<(IndexBlock | undefined)[]> =>
  db.blocks.bulkGet(spans.map(indexBlockKey));

/** The last block that begins at or before `order`. */
export const indexBlockAtOrBefore = (db: Database, id: SessionId, order: number): Promise<IndexBlock | undefined> =>
  db.blocks.where(":id").between([id], [id, order, []]).last();

export const indexBlockSpansBetween = async (
  db: Database,
  id: SessionId,
  from: number,
  to: number,
): Promise<MessageSpan[]> => (await db.blocks.where(":id").between([id, from], [id, to, []]).primaryKeys()).map(spanOf);

async function staleSpans(db: Database): Promise<Map<SessionId, MessageSpan>> {
  const [state, rows, unfinished] = await Promise.all([
    getMeta(db, "index"),
    db.stale.toArray(),
    unfinishedMessages(db),
  ]);
  if (!state) return joinSpans((await allSessionIds(db)).map(wholeSessionSpan));
  // Unfinished messages always count as stale, because text streams too often to add a stale row each time.
  return joinSpans([...rows, ...unfinished.map(({ sessionId, order }) => ({ sessionId, from: order, to: order }))]);
}

const reading = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", [db.meta, db.stale, db.messages, db.sessions, db.blocks], read);

/** What a search must read to see every message. Blocks are out of date wherever a `stale` span overlaps them. */
export const readSearchPlan = (
  db: Database,
): Promise<{ segments: SegmentSummary[]; stale: Map<SessionId, MessageSpan> }> =>
  reading(db, async () => {
    const [stale, state] = await Promise.all([staleSpans(db), getMeta(db, "index")]);
    return { stale, segments: state?.segments ?? [] };
  });

/** Like `readSearchPlan`, with the spans of one session's blocks in place of the segments. */
export const readSessionPlan = (
  db: Database,
  id: SessionId,
): Promise<{ spans: MessageSpan[]; stale: Map<SessionId, MessageSpan> }> =>
  reading(db, async () => {
    const [stale, spans] = await Promise.all([
      staleSpans(db),
      indexBlockSpansBetween(db, id, -Number.MAX_VALUE, Number.MAX_VALUE),
    ]);
    return { stale, spans };
  });

/** Undefined if a merge has replaced it. So too for its pages. */
export const getSegment = (db: Database, id: string): Promise<Segment | undefined> => db.segments.get(id);

export const postingsPagesAt = (db: Database, id: string, numbers: number[]): Promise<(PostingsPage | undefined)[]> =>
  db.postings.bulkGet(numbers.map((number) => [id, number]));

/** In order. */
export const allPostingsPages = (db: Database, id: string): Promise<PostingsPage[]> =>
  db.postings
    .where(":id")
    .between(...startingWith(id))
    .toArray();
