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

export const withoutPrivate = (text: string): string => withoutSpans(text, /<(\/?)private>/gi, false);

/** The tags in which memory plugins wrap what they add to a prompt, whichever agent they run in. */
const RECALLED = /<(\/?)(?:openviking-context|relevant-memories)(?: [^<>]{0,200})?>/g;

export const withoutRecalled = (text: string): string => withoutSpans(text, RECALLED, true);

export const isOnlyRecalled = (text: string): boolean => text.trim() !== "" && withoutRecalled(text).trim() === "";
