// Lets a rule match through the decoration that tools add to text: JSON escapes, line numbers and diff markers.
import type { Finder, Span } from "./span";

interface View {
  text: string;
  /** Maps an index in `text` to the index in the original text. */
  origin: (at: number) => number;
}

const ESCAPE = /\\[\\"'nrt]/g;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
/** As in `12: `, `   12⇥`, `src/a.ts:12:`, `+` and `-`. */
const GUTTER = /^(?: {0,8}(?:[\w./-]{1,80}[:-])?\d{1,7}(?:[:|] ?|[→\t-])|[+-](?!----[A-Z]|-\w)){1,2}/gm;

/** Each replacement must be shorter than its match. */
function rewritten(view: View, pattern: RegExp, replace: (match: string) => string): View {
  const ends: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = view.text.replace(pattern, (match: string, at: number) => {
    const replacement = replace(match);
    ends.push(at - shift + replacement.length);
    shifts.push((shift += match.length - replacement.length));
    return replacement;
  });
  function origin(at: number): number {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) <= at) low = middle + 1;
      else high = middle;
    }
    return view.origin(at + (shifts[low - 1] ?? 0));
  }
  return { text, origin };
}

const unescaped = (view: View): View => rewritten(view, ESCAPE, ([, sign = ""]) => ESCAPED[sign] ?? sign);

/** Searches the text as it is, and again without its decoration. It is unescaped twice, for JSON inside JSON. */
export function throughWrappings(find: Finder): Finder {
  return (given) => {
    const plain: View = { text: given, origin: (at) => at };
    const decoded = unescaped(unescaped(plain));
    return [plain, decoded, rewritten(decoded, GUTTER, () => "")]
      .filter(({ text }, i, views) => text.length !== views[i - 1]?.text.length)
      .flatMap(({ text, origin }) => find(text).map(([start, end]): Span => [origin(start), origin(end)]));
  };
}
