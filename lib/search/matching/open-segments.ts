// Opens the segments that a search reads: those in the index, and temporary ones for messages that are not indexed yet.

import { concatUint8Arrays } from "uint8array-extras";
import type { Database } from "../../store/core/database";
import { getSession } from "../../store/core/sessions";
import { getSegment, postingsPagesAt, readSearchPlan } from "../../store/search/read-index";
import type { SessionId } from "../../transcript/ids";
import { postingsRange } from "../index/dictionary";
import { createSegmentBuilder } from "../index/segment-builder";
import {
  POSTINGS_PAGE_SIZE,
  type Segment,
  type SegmentBlock,
  type SegmentSummary,
  type SegmentWithPostings,
} from "../model/index-rows";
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

interface CachedSegment {
  segment: Segment;
  blocks: OpenBlock[];
  /** The pages of postings that have been asked for, by number. */
  pages: Map<number, Promise<Uint8Array>>;
}

/** Segments never change, so a page keeps them from one search to the next, as from one letter to the next. */
const caches = new WeakMap<Database, CachedSegment[]>();
/** About 32 MB. With more, the next search starts without any. */
const MAX_CACHED_PAGES = 2000;

function blocksOf({ blocks }: Segment): OpenBlock[] {
  let docs = 0;
  return blocks.map((block) => ({ ...block, firstDoc: (docs += block.docs) - block.docs }));
}

function pagesOf(segment: Segment, term: number): number[] {
  const [from, to] = postingsRange(segment, term);
  const numbers: number[] = [];
  for (let number = Math.floor(from / POSTINGS_PAGE_SIZE); number * POSTINGS_PAGE_SIZE < to; number++)
    numbers.push(number);
  return numbers;
}

function openStored(db: Database, { segment, pages }: CachedSegment, blocks: OpenBlock[]): OpenSegment {
  function missingFor(terms: number[]): number[] {
    const missing = new Set<number>();
    for (const term of terms) for (const number of pagesOf(segment, term)) if (!pages.has(number)) missing.add(number);
    return [...missing];
  }
  function load(numbers: number[]): void {
    const loading = postingsPagesAt(db, segment.id, numbers);
    async function bytesAt(i: number): Promise<Uint8Array> {
      const page = (await loading)[i];
      if (!page) throw new SegmentReplacedError();
      return page.bytes;
    }
    for (const [i, number] of numbers.entries()) pages.set(number, bytesAt(i));
    // A read that failed must not fail the next search too.
    loading.catch(() => caches.delete(db));
  }
  async function postingsOf(term: number): Promise<Uint8Array> {
    const [from, to] = postingsRange(segment, term);
    const loaded = await Promise.all(pagesOf(segment, term).flatMap((number) => pages.get(number) ?? []));
    const bytes = loaded.length === 1 && loaded[0] ? loaded[0] : concatUint8Arrays(loaded);
    const start = from % POSTINGS_PAGE_SIZE;
    return bytes.subarray(start, start + to - from);
  }
  return {
    segment,
    blocks,
    costOf: (terms) => missingFor(terms).length,
    read(terms) {
      const missing = missingFor(terms);
      if (missing.length > 0) load(missing);
      return Promise.all(terms.map(postingsOf));
    },
  };
}

async function cachedSegments(db: Database, summaries: SegmentSummary[]): Promise<CachedSegment[]> {
  const cached = caches.get(db) ?? [];
  const isFull = cached.reduce((sum, { pages }) => sum + pages.size, 0) > MAX_CACHED_PAGES;
  const segments = await Promise.all(
    summaries.map(async ({ id }) => {
      const known = cached.find(({ segment }) => segment.id === id);
      const segment = known?.segment ?? (await getSegment(db, id));
      if (!segment) throw new SegmentReplacedError();
      return { segment, blocks: known?.blocks ?? blocksOf(segment), pages: known && !isFull ? known.pages : new Map() };
    }),
  );
  caches.set(db, segments);
  return segments;
}

/** Limits a search to some sessions. */
export type SessionFilter = (id: SessionId) => boolean;

export async function openIndex(db: Database, isWanted: SessionFilter = () => true): Promise<OpenIndex> {
  const { segments: summaries, stale } = await readSearchPlan(db);
  const segments = await cachedSegments(db, summaries);
  const obsolete = new Set(summaries.flatMap((summary) => summary.obsolete));
  const inUse = segments.map(({ blocks }) =>
    blocks.filter(({ number, sessionId }) => !obsolete.has(number) && isWanted(sessionId)),
  );
  const isCurrent = (block: OpenBlock): boolean => !isStale(block, stale);
  return {
    stored: segments.map((segment, i) => openStored(db, segment, inUse[i]?.filter(isCurrent) ?? [])).reverse(),
    outdated: outdatedSpans(inUse.flat(), stale)
      .filter(({ sessionId }) => isWanted(sessionId))
      .reverse(),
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
      yield [openTemporary(await builder.finish()), i / spans.length];
      builder = createSegmentBuilder();
    }
  }
  yield [openTemporary(await builder.finish()), 1];
}

export async function allSegments(db: Database, isWanted?: SessionFilter): Promise<OpenSegment[]> {
  try {
    const { stored, outdated } = await openIndex(db, isWanted);
    for await (const [temporary] of temporarySegments(db, outdated)) stored.push(temporary);
    return stored;
  } catch (error) {
    if (error instanceof SegmentReplacedError) return allSegments(db, isWanted);
    throw error;
  }
}
