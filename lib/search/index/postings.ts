// Encodes and decodes postings. A posting says that a message has a term. It is the distance from the term's previous
// message as a variable-length integer, then a byte of counts, then a byte of neighbour bits.

import type { Dictionary } from "../model/index-rows";

const MAX_COUNT = 15;

/** How often the term is in the text that the author wrote, and how often in the rest of the message. */
export const saidCount = (counts: number): number => counts >> 4;
export const otherCount = (counts: number): number => counts & MAX_COUNT;

export function withOneMore(counts: number, isSaid: boolean): number {
  if (isSaid) return saidCount(counts) < MAX_COUNT ? counts + 16 : counts;
  return otherCount(counts) < MAX_COUNT ? counts + 1 : counts;
}

export type PostingVisitor = (doc: number, counts: number, neighbourBits: number) => void;

export function forEachPosting(bytes: Uint8Array, visit: PostingVisitor): void {
  for (let at = 0, doc = 0; at < bytes.length; at += 2) {
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
      byte = bytes[at++] ?? 0;
      doc += (byte & 127) << shift;
    }
    visit(doc, bytes[at] ?? 0, bytes[at + 1] ?? 0);
  }
}

interface PostingsWriter {
  /** A term's messages must come in ascending order. */
  add: PostingVisitor;
  /** Names the postings added since the last call. Terms must come in ascending order. One without any is left out. */
  endTerm(term: string): void;
  finish(): { dictionary: Dictionary; postings: Uint8Array };
}

const MAX_POSTING_BYTES = 7;
export const USUAL_POSTING_BYTES = 4;

/** The buffer doubles when it is full. With `expectedBytes`, it does not leave as much again as garbage. */
export function createPostingsWriter(expectedBytes = 0): PostingsWriter {
  const [terms, termStarts, postingStarts] = [[""], [1], [0]];
  let bytes = new Uint8Array(expectedBytes + 1024);
  let [length, previous] = [0, 0];
  return {
    add(doc, counts, neighbourBits) {
      if (length + MAX_POSTING_BYTES > bytes.length) {
        const larger = new Uint8Array(2 * bytes.length);
        larger.set(bytes);
        bytes = larger;
      }
      let distance = doc - previous;
      for (; distance >= 128; distance >>= 7) bytes[length++] = distance | 128;
      bytes[length++] = distance;
      bytes[length++] = counts;
      bytes[length++] = neighbourBits;
      previous = doc;
    },
    endTerm(term) {
      if (length === postingStarts.at(-1)) return;
      terms.push(term);
      termStarts.push((termStarts.at(-1) ?? 0) + term.length + 1);
      postingStarts.push(length);
      previous = 0;
    },
    finish: () => ({
      dictionary: {
        terms: `${terms.join("\n")}\n`,
        termStarts: Uint32Array.from(termStarts),
        postingStarts: Uint32Array.from(postingStarts),
      },
      postings: bytes.subarray(0, length),
    }),
  };
}
