/** Null stands for a line that was longer than the limit. Its text is not kept. */
export type SplitLine = string | null;

export interface LineSplitter {
  /** Takes the next chunk of text, and returns the lines that it completes. */
  push(text: string): SplitLine[];
  /** The text after the last line break. */
  unfinished(): SplitLine;
}

/** Splits at LF, CRLF and CR. A CRLF that is divided between two chunks gives an extra empty line. */
export function createLineSplitter(maxLength: number): LineSplitter {
  let unfinished: SplitLine = "";
  return {
    unfinished: () => unfinished,
    push(text) {
      const lines: SplitLine[] = [];
      // Splitting at a string is faster, and nearly every file has only LF.
      for (const [i, piece] of text.split(text.includes("\r") ? /\r\n?|\n/ : "\n").entries()) {
        if (i > 0) {
          lines.push(unfinished);
          unfinished = "";
        }
        unfinished = unfinished === null || unfinished.length + piece.length > maxLength ? null : unfinished + piece;
      }
      return lines;
    },
  };
}

const PIECE_BYTES = 16_384;

/** One character beyond Latin-1 doubles the size of its whole string, and slows all that reads it. */
export function* decodeInPieces(decoder: TextDecoder, bytes: Uint8Array): Generator<string> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES)
    yield decoder.decode(bytes.subarray(at, at + PIECE_BYTES), { stream: true });
}
