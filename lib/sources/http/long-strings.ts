// A stream transform that replaces each huge string in JSON with a placeholder, so that the rest fits within the size
// limit.

import { tooLargeNotice } from "../../transcript/placeholders";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export function withoutLongStrings(maxLength: number): TransformStream<Uint8Array, Uint8Array> {
  /** The current string's bytes, for as long as it is within the limit. */
  let buffered: Uint8Array[] = [];
  let length = 0;
  let inString = false;
  let escaped = false;

  /** The index of the quote that ends the string, or the chunk's length if there is none. */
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
        if (length > maxLength) buffered = [];
        else buffered.push(piece.subarray(at, end));
        if (end === piece.length) return;
        for (const kept of length > maxLength ? [new TextEncoder().encode(tooLargeNotice(length))] : buffered)
          out.enqueue(kept);
        out.enqueue(piece.subarray(end, end + 1));
        [buffered, length, inString, at] = [[], 0, false, end + 1];
      }
    },
  });
}
