// The placeholders that replace masked or truncated text, and how to compare text that has them with the full text.

/** Earlier releases sent `[masked]`, but OpenViking's vault mistakes that for a secret. It leaves this form alone. */
export const MASK = "<masked>";
export const EARLIER_MASK = "[masked]";

export const truncationNotice = (characters: number): string =>
  `\n<cut: ${characters} more characters, past the memory server's limit>`;

/** Stored in place of a text that is too large to read from the engine. */
export const tooLargeNotice = (bytes: number): string => `<too large to keep: ${Math.ceil(bytes / 1e6)} MB>`;

export const countMasks = (text: string): number => text.split(MASK).length - 1;

/** What was removed from a part before sending: the number of masked secrets, and of truncated characters. */
export interface LeftOut {
  masked: number;
  cut: number;
}

export function sumLeftOut(parts: readonly { leftOut?: LeftOut }[]): LeftOut {
  const sum = (key: keyof LeftOut): number => parts.reduce((total, { leftOut }) => total + (leftOut?.[key] ?? 0), 0);
  return { masked: sum("masked"), cut: sum("cut") };
}

const LEFT_OUT = /<masked>|\[masked\]|\n<cut: \d+ more characters[^>]{0,60}>/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it finds
const COLOURS = /\x1b\[[\d;:]{0,40}[mK]/g;

export const withoutColours = (text: string): string => text.replace(COLOURS, "");

/** Whether `sent` equals `whole` apart from masked and truncated ranges, whichever masking rules were used. */
export function matchesWithOmissions(sent: string, whole: string): boolean {
  const text = withoutColours(whole).toWellFormed();
  const [first = "", ...others] = withoutColours(sent).split(LEFT_OUT);
  const last = others.pop();
  if (last === undefined) return first === text;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of others) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
