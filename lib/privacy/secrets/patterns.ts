// The user's own patterns. They run on RE2, which never backtracks, so none can hang the background.
import { RE2JS } from "re2js";
import type { Finder, Span } from "./span";

/**
 * Each search can scan to the end of its line, so a long line gets a limited number of matches. After that, the rest of
 * the line is masked.
 */
const maxMatches = (lineLength: number): number => Math.max(32, 4_000_000 / lineLength);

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
      left = maxMatches(lineEnd - start);
    }
    const hasTooManyMatches = left-- <= 0;
    const end = Math.max(matcher.end(), hasTooManyMatches ? lineEnd : 0);
    spans.push([start, end]);
    found = hasTooManyMatches ? matcher.find(end) : matcher.find();
  }
  return spans;
}

/** Takes `ACME-\d+` or `/ACME-\d+/i`. Throws an error that ends the sentence "This pattern…". */
export function patternFinder(typed: string): Finder {
  const [, inner, flags = ""] = typed.match(/^\/(.+)\/([gimsuy]*)$/) ?? [];
  // Text between slashes may also be meant literally, as in `/home/ann/`.
  const patterns = [compile(typed, ""), ...(inner ? [compile(inner, flags)] : [])];
  // RE2 recognises only the line feed as a line end, and JavaScript recognises three more characters.
  const variants = (text: string): string[] => [...new Set([text, text.replace(/[\r\u2028\u2029]/g, "\n")])];
  return (text) => variants(text).flatMap((variant) => patterns.flatMap((pattern) => search(pattern, variant)));
}
