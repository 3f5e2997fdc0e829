// Picks the passage of a message that shows best why it was found.

const SNIPPET = { before: 60, length: 240 };
/** Later matches in a long text are not considered. */
const MAX_MATCHES = 300;

/** The passage of the text that begins at `from`, on one line. */
export function passageAt(text: string, from: number): string {
  const cut = text
    .slice(from, from + SNIPPET.length)
    .replace(/\s+/g, " ")
    .trim()
    .toWellFormed();
  return `${from > 0 ? "…" : ""}${cut}${from + SNIPPET.length < text.trimEnd().length ? "…" : ""}`;
}

/** The passage with the most different matches. Among equals it is the first, because the author's text comes first. */
export function snippetOf(text: string, matcher: RegExp | undefined): string {
  const matches: { at: number; text: string }[] = [];
  for (const { 0: found, index } of matcher ? text.matchAll(matcher) : [])
    if (matches.push({ at: index, text: found.toLowerCase() }) === MAX_MATCHES) break;
  let best = { at: 0, count: 0 };
  for (const [i, { at }] of matches.entries()) {
    const near = matches.slice(i, i + 20).filter((match) => match.at < at + SNIPPET.length - SNIPPET.before);
    const count = new Set(near.map((match) => match.text)).size;
    if (count > best.count) best = { at, count };
  }
  const from = best.at - SNIPPET.before;
  return passageAt(text, from > 0 ? from + text.slice(from, best.at).search(/\s/) + 1 : 0);
}
