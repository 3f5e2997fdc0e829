// Counts tokens for a limit, so the count errs on the high side: by a third in English prose, and more in code.

/** About the smallest pieces into which a tokenizer splits words, numbers and punctuation. A single space is free. */
const PIECE = /[A-Z][a-z]{3,4}|[a-z]{1,4}|\d{1,2}|\n| {2,4}|[^ ]/gu;

/** A character takes up to a token for each of its bytes after the first. */
function costOf(piece: string): number {
  const code = piece.codePointAt(0) ?? 0;
  return code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
}

export function countTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += costOf(piece);
  return tokens;
}

/** The length of the longest start of the text that has at most this many tokens. */
export function lengthWithin(text: string, tokens: number): number {
  let left = tokens;
  for (const { 0: piece, index } of text.matchAll(PIECE)) if ((left -= costOf(piece)) < 0) return index;
  return text.length;
}

const ELLIPSIS = "…";

/** Mask the text first, because a cut can leave half a secret that no rule matches. */
export function cutToTokens(text: string, tokens: number): string {
  if (lengthWithin(text, tokens) === text.length) return text;
  return text.slice(0, lengthWithin(text, tokens - countTokens(ELLIPSIS))).trimEnd() + ELLIPSIS;
}
