// Stretches of a text that tags set apart from what its speaker means to say.

/** Removes `<tag>…</tag>` spans, nested ones too. An unclosed span runs to the end, unless `keepUnclosed`. */
function withoutSpans(text: string, tags: RegExp, keepUnclosed: boolean): string {
  let kept = "";
  let from = 0;
  let depth = 0;
  for (const tag of text.matchAll(tags)) {
    if (!tag[1]) {
      if (depth++ > 0) continue;
      kept += text.slice(from, tag.index);
      from = tag.index;
    } else if (depth > 0 && --depth === 0) from = tag.index + tag[0].length;
  }
  return depth > 0 && !keepUnclosed ? kept : kept + text.slice(from);
}

const PRIVATE = /<(\/?)private>/gi;

export const withoutPrivate = (text: string): string => withoutSpans(text, PRIVATE, false);

/** How many private spans are open at the end of a text, and where in it the outermost of them begins. */
function scanPrivateTags(text: string, openBefore: number): { open: number; start: number } {
  let [open, start] = [openBefore, 0];
  for (const { index, 1: slash } of text.matchAll(PRIVATE)) {
    if (open === 0) start = index;
    open = slash ? Math.max(0, open - 1) : open + 1;
  }
  return { open, start: open > 0 ? start : text.length };
}

/** How many private spans are open after a stretch of text. Where one is, the text must not be cut into parts. */
export const openPrivateSpans = (text: string, before = 0): number => scanPrivateTags(text, before).open;

/** Where the private span begins that is still open at the end of a text, or else the text's length. */
export const unclosedPrivateAt = (text: string): number => scanPrivateTags(text, 0).start;

/** What `<private>` tags hold back. */
export interface PrivateText {
  characters: number;
  /** How the stretch begins that a tag opens and none closes, which runs to the end of its part. */
  unclosed?: string;
}

export function privateTextIn(texts: readonly string[]): PrivateText | undefined {
  const found: PrivateText = { characters: 0 };
  for (const text of texts.filter((one) => one.search(PRIVATE) >= 0)) {
    const kept = withoutPrivate(text);
    found.characters += text.length - kept.length;
    found.unclosed ??= withoutSpans(text, PRIVATE, true).slice(kept.length, kept.length + 80) || undefined;
  }
  return found.characters > 0 ? found : undefined;
}

/** The tags in which memory plugins wrap what they add to a prompt, whichever agent they run in. */
const RECALLED = /<(\/?)(?:openviking-context|relevant-memories)(?: [^<>]{0,200})?>/g;

export const withoutRecalled = (text: string): string => withoutSpans(text, RECALLED, true);

/** The text from the first such tag to the last, or nothing if no span is closed. */
export function recalledPartOf(text: string): string {
  const tags = [...text.matchAll(RECALLED)];
  return text.slice(tags.find((tag) => !tag[1])?.index ?? text.length, tags.findLast((tag) => tag[1])?.index ?? 0);
}

export const isOnlyRecalled = (text: string): boolean => text.trim() !== "" && withoutRecalled(text).trim() === "";
