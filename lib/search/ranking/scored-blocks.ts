// Runs a search on one segment, and divides what it learned about each message among the segment's blocks.

import type { FieldFilter } from "../fields";
import { type FieldValues, matchSegment, readFieldValues } from "../matching/match-segment";
import type { OpenSegment } from "../matching/open-segments";
import type { MatchedBlock, SearchContext } from "../matching/verify";
import type { Segment } from "../model/index-rows";
import { type Frequencies, frequenciesOf } from "./frequencies";
import type { QueryWord } from "./query-words";

const FAILED_COMMANDS: FieldFilter = { field: "failedCommands", accepts: () => true };

/** Each array has an entry for every message of the segment. */
interface ScoredSegment extends Pick<Segment, "created" | "flags" | "saidLengths" | "otherLengths"> {
  /** The columns of `frequenciesOf`. */
  frequencies: Frequencies[];
  /** Of the files that the query asks about: those that a message touched, and those that it changed. */
  files: FieldValues | undefined;
  changed: FieldValues | undefined;
  /** Read only if the query asks about failures. */
  failedCommands: FieldValues | undefined;
}

export interface ScoredBlock extends MatchedBlock {
  segment: ScoredSegment;
}

export async function scoreSegment(
  { search, config }: SearchContext,
  words: QueryWord[],
  open: OpenSegment,
): Promise<ScoredBlock[]> {
  const valuesOf = async (filter?: FieldFilter): Promise<FieldValues | undefined> =>
    filter && readFieldValues(open, filter, config);
  const [frequencies, files, changed, failedCommands] = await Promise.all([
    frequenciesOf(open, words),
    valuesOf(search.files),
    valuesOf(search.files && { ...search.files, field: "changed" }),
    valuesOf(search.subject === "failures" ? FAILED_COMMANDS : undefined),
  ]);
  const hasSomeWord = new Uint8Array(open.segment.flags.length);
  for (const ofWord of frequencies.filter((found) => found !== undefined))
    for (let doc = 0; doc < ofWord.length; doc++) if (ofWord[doc]) hasSomeWord[doc] = 1;
  const states = await matchSegment(open, search, config, hasSomeWord);
  const { created, flags, saidLengths, otherLengths } = open.segment;
  const segment = { created, flags, saidLengths, otherLengths, frequencies, files, changed, failedCommands };
  return open.blocks.map((block) => {
    const range = [block.firstDoc, block.firstDoc + block.docs];
    return { block, segment, states: states.subarray(...range), hasSomeWord: hasSomeWord.subarray(...range) };
  });
}
