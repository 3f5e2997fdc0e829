// The user's own patterns. They run on RE2, which never backtracks, so none can hang the background.
import { RE2JS } from "re2js";
import type { Finder, Span } from "./span";

/**
 * Each search can read to the end of its line. So a long line may have only so many matches, and is hidden from the
 * next one on.
 */
const mostMatches = (lineLength: number): number => Math.max(32, 4_000_000 / lineLength);

/** Throws an error that says what is wrong. */
function compile(source: string, flags: string): RE2JS {
  let native: RegExp;
  try {
    native = new RegExp(source, `m${flags.replace(/[^isu]/g, "")}`);
  } catch {
    throw new Error("is not a regular expression");
  }
  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(RE2JS.translateRegExp(native), RE2JS.LOOKBEHINDS);
  } catch {
    throw new Error("looks ahead, refers back or repeats over 1,000 times, which could take for ever");
  }
  if (pattern.test("")) throw new Error("matches empty text");
  return pattern;
}

function search(pattern: RE2JS, text: string): Span[] {
  const spans: Span[] = [];
  const matcher = pattern.matcher(text);
  let lineEnd = -1;
  let left = 0;
  for (let found = matcher.find(); found; ) {
    const start = matcher.start();
    if (start > lineEnd) {
      const next = text.indexOf("\n", start);
      lineEnd = next < 0 ? text.length : next;
      left = mostMatches(lineEnd - start);
    }
    const crowded = left-- <= 0;
    const end = Math.max(matcher.end(), crowded ? lineEnd : 0);
    spans.push([start, end]);
    found = crowded ? matcher.find(end) : matcher.find();
  }
  return spans;
}

/** Takes `ACME-\d+` or `/ACME-\d+/i`. Throws an error that ends the sentence "This pattern…". */
export function patternFinder(typed: string): Finder {
  const [, inner, flags = ""] = typed.match(/^\/(.+)\/([gimsuy]*)$/) ?? [];
  // Text between slashes may also be meant as it stands, as in `/home/ann/`.
  const patterns = [compile(typed, ""), ...(inner ? [compile(inner, flags)] : [])];
  // RE2 ends a line only at "\n", where JavaScript knows three more.
  const readings = (text: string): string[] => [...new Set([text, text.replace(/[\r\u2028\u2029]/g, "\n")])];
  return (text) => readings(text).flatMap((reading) => patterns.flatMap((pattern) => search(pattern, reading)));
}
