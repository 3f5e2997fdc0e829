/** A stretch of a text, from `start` up to `end`. */
export type Span = [start: number, end: number];

/** Finds stretches to hide. Its time must grow no faster than the text. */
export type Finder = (text: string) => Span[];

/** The span of a match's last group, which must end the match. With no group, that of the whole match. */
export function tailOf(match: RegExpExecArray): Span {
  const end = match.index + match[0].length;
  return [end - (match.at(-1) ?? "").length, end];
}

/** In order, with those that overlap joined. */
export function joined(spans: Span[]): Span[] {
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
