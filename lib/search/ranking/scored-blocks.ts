// Runs a search on one segment, and divides what it learned about each message among the segment's blocks.

import type { FieldFilter } from "../fields";
import { hasAny } from "../matching/find-phrase";
import { type FieldValues, matchWords, readFieldValues, statesOf } from "../matching/match-segment";
import type { OpenSegment } from "../matching/open-segments";
import type { MatchedBlock, SearchContext } from "../matching/verify";
import type { Segment } from "../model/index-rows";
import { type Frequencies, frequenciesOf } from "./frequencies";
import type { QueryWord } from "./query-words";

const FAILED_COMMANDS: FieldFilter = { field: "failedCommands", accepts: () => true };

/** Each array has an entry for every message of the segment. */
interface ScoredSegment extends Pick<Segment, "created" | "flags"> {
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
  const [{ frequencies, hasSomeWord }, allWords, files, changed, failedCommands] = await Promise.all([
    frequenciesOf(open, words),
    matchWords(open, search, config),
    valuesOf(search.files),
    valuesOf(search.files && { ...search.files, field: "changed" }),
    valuesOf(search.subject === "failures" ? FAILED_COMMANDS : undefined),
  ]);
  const states = await statesOf(open, search, allWords, hasSomeWord);
  const { created, flags } = open.segment;
  const segment = { created, flags, frequencies, files, changed, failedCommands };
  const mayHaveResult = (from: number, to: number): boolean =>
    hasSomeWord.subarray(from, to).includes(1) || hasAny(allWords.needed.subarray(from, to));
  return open.blocks.map((block) => {
    const [from, to] = [block.firstDoc, block.firstDoc + block.docs];
    return {
      block,
      segment,
      states: states.subarray(from, to),
      hasSomeWord: hasSomeWord.subarray(from, to),
      isRuledOut: !mayHaveResult(from, to),
    };
  });
}
