// Merges segments into one, and leaves out their obsolete blocks.

import { createPacer } from "../../jobs/pacer";
import type { DocColumns, SegmentWithPostings } from "../model/index-rows";
import { countTerms, postingsRange, termAt } from "./dictionary";
import { createPostingsWriter, forEachPosting } from "./postings";

const DROPPED = -1;
const TERMS_PER_STEP = 256;
/** Merged postings can be longer, because a term's first message in each source moves further from the one before. */
const EXPECTED_GROWTH = 1.1;

export async function mergeSegments(
  sources: SegmentWithPostings[],
  obsolete: ReadonlySet<number>,
): Promise<SegmentWithPostings> {
  let docs = 0;
  const cursors = sources.map(({ segment, postings }) => ({
    segment,
    postings,
    /** The number of each message in the merged segment. */
    newDocs: segment.blocks.flatMap((block) =>
      Array.from({ length: block.docs }, () => (obsolete.has(block.number) ? DROPPED : docs++)),
    ),
    term: 0,
    text: termAt(segment, 0),
  }));
  const sourceBytes = sources.reduce((sum, { postings }) => sum + postings.length, 0);
  const [writer, pacer] = [createPostingsWriter(Math.ceil(sourceBytes * EXPECTED_GROWTH)), createPacer()];
  for (let step = 0; ; step++) {
    const open = cursors.filter(({ segment, term }) => term < countTerms(segment));
    if (open.length === 0) break;
    const { text } = open.reduce((a, b) => (b.text < a.text ? b : a));
    for (const cursor of open) {
      if (cursor.text !== text) continue;
      const { segment, postings, newDocs } = cursor;
      forEachPosting(postings.subarray(...postingsRange(segment, cursor.term)), (doc, counts, neighbourBits) => {
        const newDoc = newDocs[doc] ?? DROPPED;
        if (newDoc !== DROPPED) writer.add(newDoc, counts, neighbourBits);
      });
      cursor.text = termAt(segment, ++cursor.term);
    }
    writer.endTerm(text);
    if (step % TERMS_PER_STEP === 0 && pacer.isDue()) await pacer.pause();
  }
  const column = (name: keyof DocColumns): number[] =>
    cursors.flatMap(({ segment, newDocs }) => [...segment[name]].filter((_, doc) => newDocs[doc] !== DROPPED));
  const { dictionary, postings } = writer.finish();
  const segment = {
    id: crypto.randomUUID(),
    blocks: sources.flatMap(({ segment }) => segment.blocks).filter(({ number }) => !obsolete.has(number)),
    ...dictionary,
    created: new Float64Array(column("created")),
    flags: new Uint8Array(column("flags")),
    saidLengths: new Uint16Array(column("saidLengths")),
    otherLengths: new Uint16Array(column("otherLengths")),
  };
  return { segment, postings };
}
