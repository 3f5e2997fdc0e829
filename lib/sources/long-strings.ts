// Lets through JSON that is past the size limit only for a few huge strings, by putting a note in place of each.

import { tooLargeNotice } from "../transcript/markers";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export function withoutLongStrings(longest: number): TransformStream<Uint8Array, Uint8Array> {
  /** The string that is being read, while it may still be short enough. */
  let held: Uint8Array[] = [];
  let length = 0;
  let inString = false;
  let escaped = false;

  /** The place of the quote that ends the string, or the piece's length. */
  function endOfString(piece: Uint8Array, from: number): number {
    let at = from;
    for (; at < piece.length && (escaped || piece[at] !== QUOTE); at++) escaped = !escaped && piece[at] === BACKSLASH;
    return at;
  }

  return new TransformStream({
    transform(piece, out) {
      for (let at = 0; at < piece.length; ) {
        if (!inString) {
          const quote = piece.indexOf(QUOTE, at);
          inString = quote >= 0;
          const end = inString ? quote + 1 : piece.length;
          out.enqueue(piece.subarray(at, end));
          at = end;
          continue;
        }
        const end = endOfString(piece, at);
        length += end - at;
        if (length > longest) held = [];
        else held.push(piece.subarray(at, end));
        if (end === piece.length) return;
        for (const kept of length > longest ? [new TextEncoder().encode(tooLargeNotice(length))] : held)
          out.enqueue(kept);
        out.enqueue(piece.subarray(end, end + 1));
        [held, length, inString, at] = [[], 0, false, end + 1];
      }
    },
  });
}
