// Bloom filters let a search skip text that cannot contain a piece of a word, in any script, without reading it.
// - Messages are stored in compressed blocks. Each Bloom filter covers the blocks for about 64 kB of text.
// - A filter has one bit set for each n-gram in its text. If it lacks one of the query's bits, its blocks cannot match.
//   Otherwise they are read, so a false positive costs time but never changes a result.
// - Every 128 filters form a segment, which is stored as bit slices: the same 32 bytes of each filter. A query reads
//   one slice for each of its bits, which is 1/256 of the segment.

import { inSteps } from "./in-steps";
import type { BitSlice, BloomFilter } from "./model/index-rows";
import { withoutFormatting } from "./phrase";

const FILTER_BYTES = 8192;
const SLICE_BYTES = 32;
export const FILTERS_PER_SEGMENT = 128;
const NGRAM_LENGTH = 4;
/** Testing more bits would exclude almost nothing more. */
const MAX_QUERY_BITS = 10;

/** Words are shorter in the scripts from Hiragana on, so two of their characters make an n-gram. */
const weightOf = (unit: number): number => (unit < 0x3040 ? 1 : 2);

/**
 * An n-gram depends only on its own characters, so a substring's bits are a subset of those of any text that contains
 * it.
 */
function eachBit(text: string, visit: (bit: number) => void): void {
  for (let start = 0; start < text.length; start++) {
    let [hash, weight] = [0, 0];
    for (let i = start; weight < NGRAM_LENGTH && i < text.length; i++) {
      const unit = text.charCodeAt(i);
      hash = Math.imul(hash ^ (hash >>> 15) ^ unit, 0x9e3779b1);
      weight += weightOf(unit);
    }
    if (weight >= NGRAM_LENGTH) visit(hash >>> 16);
  }
}

export const emptyFilterBits = (): Uint8Array => new Uint8Array(FILTER_BYTES);

export function addToFilter(signature: Uint8Array, comparable: string): Promise<void> {
  const text = withoutFormatting(comparable);
  return inSteps(text.length, (from, to) =>
    eachBit(text.slice(from, to + NGRAM_LENGTH - 1), (bit) => {
      signature[bit >> 3] = (signature[bit >> 3] ?? 0) | (1 << (bit & 7));
    }),
  );
}

/** The bits that a text must have to contain all of these strings. Empty if they are too short to have an n-gram. */
export function bitsOf(pieces: readonly string[]): number[] {
  const all = new Set<number>();
  for (const piece of pieces) eachBit(withoutFormatting(piece), (bit) => all.add(bit));
  const step = Math.ceil(all.size / MAX_QUERY_BITS);
  return [...all].filter((_, i) => i % step === 0);
}

export const sliceOf = (bit: number): number => Math.floor((bit >> 3) / SLICE_BYTES);

/** `filters` must be all the filters of one segment, in order. */
export function toBitSlices(segment: number, filters: readonly BloomFilter[]): BitSlice[] {
  return Array.from({ length: FILTER_BYTES / SLICE_BYTES }, (_, number) => {
    const bits = new Uint8Array(FILTERS_PER_SEGMENT * SLICE_BYTES);
    for (const [i, { signature }] of filters.entries())
      bits.set(signature.subarray(number * SLICE_BYTES, (number + 1) * SLICE_BYTES), i * SLICE_BYTES);
    return { number, shelf: segment, bits };
  });
}

const isSet = (byte: number | undefined, bit: number): boolean => (((byte ?? 0) >> (bit & 7)) & 1) === 1;

/**
 * The filters that have all of the bits, as ranges of filter numbers. `slices` are every segment's slices that contain
 * those bits.
 */
export function filtersWith(
  bits: readonly number[],
  slices: readonly BitSlice[],
  unsliced: readonly BloomFilter[],
): [number, number][] {
  const segments: Uint8Array[][] = [];
  for (const { shelf: segment, number, bits: slice } of slices) (segments[segment] ??= [])[number] = slice;
  const ranges: [number, number][] = [];
  function take(filterNumber: number): void {
    const last = ranges.at(-1);
    if (last?.[1] === filterNumber - 1) last[1] = filterNumber;
    else ranges.push([filterNumber, filterNumber]);
  }
  for (const [segment, segmentSlices] of segments.entries())
    for (let i = 0; i < FILTERS_PER_SEGMENT; i++)
      if (bits.every((bit) => isSet(segmentSlices[sliceOf(bit)]?.[i * SLICE_BYTES + ((bit >> 3) % SLICE_BYTES)], bit)))
        take(segment * FILTERS_PER_SEGMENT + i);
  for (const { number, signature } of unsliced) if (bits.every((bit) => isSet(signature[bit >> 3], bit))) take(number);
  return ranges;
}
