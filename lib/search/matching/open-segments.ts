// Opens the segments that a search reads: those in the index, and temporary ones for messages that are not indexed yet.

import { concatUint8Arrays } from "uint8array-extras";
import type { Database } from "../../store/core/database";
import { getSession } from "../../store/core/sessions";
import { getSegment, postingsPagesAt, readSearchPlan } from "../../store/search/read-index";
import { postingsRange } from "../index/dictionary";
import { createSegmentBuilder } from "../index/segment-builder";
import { POSTINGS_PAGE_SIZE, type Segment, type SegmentBlock, type SegmentWithPostings } from "../model/index-rows";
import { isStale, type MessageSpan, outdatedSpans } from "../model/spans";
import { freshBlocks } from "../read-docs";

/** In characters: about as much as can be read and indexed between two reports of progress. */
const TEMPORARY_SEGMENT_SIZE = 1_000_000;
/** The number of a block that is not in the index. */
const UNINDEXED = -1;

/** A merge replaced a segment while a search was reading it. The search then starts again. */
export class SegmentReplacedError extends Error {}

export interface OpenBlock extends SegmentBlock {
  /** The number of its first message in the segment. */
  firstDoc: number;
}

export interface OpenSegment {
  segment: Segment;
  /** The blocks that are up to date. The messages of any others must be ignored. */
  blocks: OpenBlock[];
  /** Resolves with the postings of each term. */
  read(terms: number[]): Promise<Uint8Array[]>;
  /** The number of pages that `read` would have to load. */
  costOf(terms: number[]): number;
}

export interface OpenIndex {
  /** Newest first. */
  stored: OpenSegment[];
  /** What must be read from the store. */
  outdated: MessageSpan[];
}

/** Segments never change, so a page keeps them from one search to the next. */
const caches = new WeakMap<Database, Segment[]>();

function blocksOf({ blocks }: Segment): OpenBlock[] {
  let docs = 0;
  return blocks.map((block) => ({ ...block, firstDoc: (docs += block.docs) - block.docs }));
}

function openStored(db: Database, segment: Segment, blocks: OpenBlock[]): OpenSegment {
  const pages = new Map<number, Uint8Array>();
  function pagesOf(term: number): number[] {
    const [from, to] = postingsRange(segment, term);
    const first = Math.floor(from / POSTINGS_PAGE_SIZE);
    return Array.from({ length: Math.ceil(to / POSTINGS_PAGE_SIZE) - first }, (_, i) => first + i);
  }
  const missingFor = (terms: number[]): number[] => [...new Set(terms.flatMap(pagesOf))].filter((n) => !pages.has(n));
  function postingsOf(term: number): Uint8Array {
    const [from, to] = postingsRange(segment, term);
    const pieces = pagesOf(term).flatMap((number) => {
      const start = number * POSTINGS_PAGE_SIZE;
      return pages.get(number)?.subarray(Math.max(0, from - start), to - start) ?? [];
    });
    return pieces.length === 1 && pieces[0] ? pieces[0] : concatUint8Arrays(pieces);
  }
  return {
    segment,
    blocks,
    costOf: (terms) => missingFor(terms).length,
    async read(terms) {
      const missing = missingFor(terms);
      for (const page of missing.length > 0 ? await postingsPagesAt(db, segment.id, missing) : []) {
        if (!page) throw new SegmentReplacedError();
        pages.set(page.number, page.bytes);
      }
      return terms.map(postingsOf);
    },
  };
}

export async function openIndex(db: Database): Promise<OpenIndex> {
  const { segments: summaries, stale } = await readSearchPlan(db);
  const segments = await Promise.all(
    summaries.map(async ({ id }) => {
      const segment = caches.get(db)?.find((cached) => cached.id === id) ?? (await getSegment(db, id));
      if (!segment) throw new SegmentReplacedError();
      return segment;
    }),
  );
  caches.set(db, segments);
  const obsolete = new Set(summaries.flatMap((summary) => summary.obsolete));
  const inUse = segments.map((segment) => blocksOf(segment).filter(({ number }) => !obsolete.has(number)));
  const isCurrent = (block: OpenBlock): boolean => !isStale(block, stale);
  return {
    stored: segments.map((segment, i) => openStored(db, segment, inUse[i]?.filter(isCurrent) ?? [])).reverse(),
    outdated: outdatedSpans(inUse.flat(), stale).reverse(),
  };
}

const openTemporary = ({ segment, postings }: SegmentWithPostings): OpenSegment => ({
  segment,
  blocks: blocksOf(segment),
  costOf: () => 0,
  read: async (terms) => terms.map((term) => postings.subarray(...postingsRange(segment, term))),
});

/** Yields at least one segment, each with the fraction of the spans that has been read. */
export async function* temporarySegments(db: Database, spans: MessageSpan[]): AsyncGenerator<[OpenSegment, number]> {
  let builder = createSegmentBuilder();
  for (const [i, span] of spans.entries()) {
    const session = await getSession(db, span.sessionId);
    if (!session) continue;
    for await (const block of freshBlocks(db, session, span)) {
      await builder.add(session, block, UNINDEXED, block.docs);
      if (builder.characters() < TEMPORARY_SEGMENT_SIZE) continue;
      yield [openTemporary(builder.finish()), i / spans.length];
      builder = createSegmentBuilder();
    }
  }
  yield [openTemporary(builder.finish()), 1];
}
