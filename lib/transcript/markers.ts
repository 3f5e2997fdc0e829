// What stands in a sent text in place of what was left out, and how such a text compares with the whole one.

/** OpenViking's vault takes `[masked]`, which earlier releases sent, for a secret. It never takes this. */
export const MASK = "<masked>";
export const EARLIER_MASK = "[masked]";

export const cutNote = (characters: number): string =>
  `\n<cut: ${characters} more characters, past the memory server's limit>`;

/** Stands in our own copy, for a text that is too large to read from the engine. */
export const tooLargeNote = (bytes: number): string => `<too large to keep: ${Math.ceil(bytes / 1e6)} MB>`;

export const masksIn = (text: string): number => text.split(MASK).length - 1;

/** What a part lost on its way out: how many secrets were masked, and how many characters did not fit. */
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

/** Whether `sent` is `whole` with some stretches left out, by whatever rules. */
export function agrees(sent: string, whole: string): boolean {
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
