/** A range of a text, from `start` up to but not including `end`. */
export type Span = [start: number, end: number];

/** Finds the spans to mask. Its running time must be linear in the text's length. */
export type Finder = (text: string) => Span[];

/** The span of a match's last group, which must end the match. With no group, that of the whole match. */
export function lastGroupSpan(match: RegExpExecArray): Span {
  const end = match.index + match[0].length;
  return [end - (match.at(-1) ?? "").length, end];
}

/** Sorts the spans, and merges those that overlap. */
export function mergeSpans(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) result.push([start, end]);
  }
  return result;
}

/** What a sticky pattern matches at a position. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
