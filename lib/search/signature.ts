// How the index tells which text may hold a piece of a word, in any script, without reading it.
// - Messages are stored in compressed packs, and packs go into bins of about 64 kB of text.
// - A bin's signature has one bit set for each short run of characters in its text. A text that lacks one of the
//   query's bits cannot match. One that has them all is read, so a wrong guess costs time and never a result.
// - Each 128 bins form a shelf, which is stored in stripes: the same 32 bytes of each signature. A query reads one
//   stripe for each of its bits, which is a 256th of the shelf.

import type { BitSlice, BloomFilter } from "../store/packs";
import { inSteps } from "./in-steps";
import { withoutMarks } from "./phrase";

const SIGNATURE_BYTES = 8192;
const STRIPE_BYTES = 32;
export const BINS_ON_SHELF = 128;
const RUN = 4;
/** More would rule out next to nothing further. */
const MOST_BITS = 10;

/** Words are shorter in the scripts from Hiragana on, so two of their characters make a run. */
const weightOf = (unit: number): number => (unit < 0x3040 ? 1 : 2);

/** A run depends only on its own characters, so those of a piece are among those of any text that holds it. */
function eachBit(text: string, visit: (bit: number) => void): void {
  for (let start = 0; start < text.length; start++) {
    let [hash, weight] = [0, 0];
    for (let i = start; weight < RUN && i < text.length; i++) {
      const unit = text.charCodeAt(i);
      hash = Math.imul(hash ^ (hash >>> 15) ^ unit, 0x9e3779b1);
      weight += weightOf(unit);
    }
    if (weight >= RUN) visit(hash >>> 16);
  }
}

export const emptySignature = (): Uint8Array => new Uint8Array(SIGNATURE_BYTES);

export function sign(signature: Uint8Array, comparable: string): Promise<void> {
  const text = withoutMarks(comparable);
  return inSteps(text.length, (from, to) =>
    eachBit(text.slice(from, to + RUN - 1), (bit) => {
      signature[bit >> 3] = (signature[bit >> 3] ?? 0) | (1 << (bit & 7));
    }),
  );
}

/** Bits that a text must have to hold all of these pieces. None if they are too short to tell by. */
export function bitsOf(pieces: readonly string[]): number[] {
  const all = new Set<number>();
  for (const piece of pieces) eachBit(withoutMarks(piece), (bit) => all.add(bit));
  const step = Math.ceil(all.size / MOST_BITS);
  return [...all].filter((_, i) => i % step === 0);
}

export const stripeOf = (bit: number): number => Math.floor((bit >> 3) / STRIPE_BYTES);

/** `bins` are all of one shelf's, in order. */
export function toStripes(shelf: number, bins: readonly BloomFilter[]): BitSlice[] {
  return Array.from({ length: SIGNATURE_BYTES / STRIPE_BYTES }, (_, number) => {
    const bits = new Uint8Array(BINS_ON_SHELF * STRIPE_BYTES);
    for (const [i, { signature }] of bins.entries())
      bits.set(signature.subarray(number * STRIPE_BYTES, (number + 1) * STRIPE_BYTES), i * STRIPE_BYTES);
    return { number, shelf, bits };
  });
}

const isSet = (byte: number | undefined, bit: number): boolean => (((byte ?? 0) >> (bit & 7)) & 1) === 1;

/** The bins that have all of the bits, as runs of numbers. `stripes` are those that hold the bits, of every shelf. */
export function binsWith(
  bits: readonly number[],
  stripes: readonly BitSlice[],
  loose: readonly BloomFilter[],
): [number, number][] {
  const shelves: Uint8Array[][] = [];
  for (const { shelf, number, bits: stripe } of stripes) (shelves[shelf] ??= [])[number] = stripe;
  const runs: [number, number][] = [];
  function take(bin: number): void {
    const last = runs.at(-1);
    if (last?.[1] === bin - 1) last[1] = bin;
    else runs.push([bin, bin]);
  }
  for (const [shelf, held] of shelves.entries())
    for (let i = 0; i < BINS_ON_SHELF; i++)
      if (bits.every((bit) => isSet(held[stripeOf(bit)]?.[i * STRIPE_BYTES + ((bit >> 3) % STRIPE_BYTES)], bit)))
        take(shelf * BINS_ON_SHELF + i);
  for (const { number, signature } of loose) if (bits.every((bit) => isSet(signature[bit >> 3], bit))) take(number);
  return runs;
}
