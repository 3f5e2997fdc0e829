// Decides when to merge segments, and stores the result. Only neighbours merge, so a segment's blocks are a range of
// numbers. The decision follows from the stored state alone, so a merge that a kill prevented is made later.

import { concatUint8Arrays } from "uint8array-extras";
import type { Database } from "../../store/core/database";
import { allPostingsPages, getSegment } from "../../store/search/read-index";
import { saveMerge } from "../../store/search/write-index";
import type { IndexState, SegmentSummary, SegmentWithPostings } from "../model/index-rows";
import { mergeSegments } from "./merge-segments";

/**
 * A segment merges with those after it once they are this many times its size. Each segment slows a search, and each
 * merge slows indexing, so most merging waits until there is nothing to index.
 */
const MERGE_RATIO = { busy: 5, idle: 0.5 };
/**
 * In bytes. Smaller segments count as `least`. A `large` one is always merged by the busy ratio, because a browser is
 * slow to reclaim its space. `most` bounds the memory and the time of a merge.
 */
const SIZE = { least: 16_000, large: 3_000_000, most: 32_000_000 };
const MAX_OBSOLETE_SHARE = 1 / 3;

export const summaryOf = ({ segment: { id, blocks, terms }, postings }: SegmentWithPostings): SegmentSummary => ({
  id,
  lastBlock: blocks.at(-1)?.number ?? 0,
  blocks: blocks.length,
  size: postings.length + terms.length,
  obsolete: [],
});

/** The newest segments, back to the oldest one that is small beside those after it. */
function newestToMerge(segments: SegmentSummary[], ratio: number): SegmentSummary[] {
  let [first, later] = [segments.length, 0];
  for (const [i, summary] of [...segments.entries()].reverse()) {
    const size = Math.max(summary.size, SIZE.least);
    if (later + size > SIZE.most) break;
    if (later >= size * (size < SIZE.large ? ratio : MERGE_RATIO.busy)) first = i;
    later += size;
  }
  return segments.slice(first);
}

/** Deleted text is removed only once the indexer `isIdle`, so that deleting many sessions rewrites a segment once. */
function segmentsToMerge({ segments, hasDeletedText }: IndexState, isIdle: boolean): SegmentSummary[] {
  const newest = newestToMerge(segments, isIdle ? MERGE_RATIO.idle : MERGE_RATIO.busy);
  if (newest.length > 0) return newest;
  const allowedShare = hasDeletedText && isIdle ? 0 : MAX_OBSOLETE_SHARE;
  return segments.filter(({ obsolete, blocks }) => obsolete.length > blocks * allowedShare).slice(-1);
}

async function readWithPostings(db: Database, { id }: SegmentSummary): Promise<SegmentWithPostings[]> {
  const [segment, pages] = await Promise.all([getSegment(db, id), allPostingsPages(db, id)]);
  return segment ? [{ segment, postings: concatUint8Arrays(pages.map(({ bytes }) => bytes)) }] : [];
}

/** Resolves with whether there was anything to merge. */
export async function mergeIfDue(db: Database, state: IndexState, isIdle: boolean): Promise<boolean> {
  const chosen = segmentsToMerge(state, isIdle);
  if (chosen.length === 0) return false;
  const inUse = chosen.filter(({ obsolete, blocks }) => obsolete.length < blocks);
  const sources = (await Promise.all(inUse.map((summary) => readWithPostings(db, summary)))).flat();
  const obsolete = new Set(inUse.flatMap((summary) => summary.obsolete));
  const merged = sources.length > 0 ? await mergeSegments(sources, obsolete) : undefined;
  const segments = state.segments.flatMap((summary) => {
    if (!chosen.includes(summary)) return summary;
    return merged && summary === chosen[0] ? summaryOf(merged) : [];
  });
  const hasDeletedText = state.hasDeletedText && (!isIdle || segments.some(({ obsolete }) => obsolete.length > 0));
  const ids = chosen.map(({ id }) => id);
  await saveMerge(db, { ...state, segments, hasDeletedText }, ids, merged);
  return true;
}
