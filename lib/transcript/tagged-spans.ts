// Finds tagged spans in a text: `<private>` text, and memories that a plugin inserted.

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

/** The number of `<private>` spans still open after `text`. A text must not be split into parts while one is open. */
export const countOpenPrivateSpans = (text: string, before = 0): number => scanPrivateTags(text, before).open;

/** The index at which an unclosed `<private>` span begins, or the text's length if there is none. */
export const unclosedPrivateAt = (text: string): number => scanPrivateTags(text, 0).start;

/** How much text `<private>` tags keep from being sent. */
export interface PrivateText {
  characters: number;
  /** The first characters of a span that is never closed, and so runs to the end of its part. */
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

/** The tags in which Keptlog and memory plugins wrap what they add to a prompt, whichever agent they run in. */
const RECALLED = /<(\/?)(?:keptlog-history|openviking-context|relevant-memories)(?: [^<>]{0,200})?>/g;

export const withoutRecalled = (text: string): string => withoutSpans(text, RECALLED, true);

/** The text from the first opening recall tag to the last closing one. Empty if no span is closed. */
export function recalledPartOf(text: string): string {
  const tags = [...text.matchAll(RECALLED)];
  return text.slice(tags.find((tag) => !tag[1])?.index ?? text.length, tags.findLast((tag) => tag[1])?.index ?? 0);
}

export const isOnlyRecalled = (text: string): boolean => text.trim() !== "" && withoutRecalled(text).trim() === "";
