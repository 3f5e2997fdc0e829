// Finds private keys as tools print them: whole, in quoted pieces, or cut off at either end.
import { type Finder, matchAt, type Span } from "./span";

const BEGIN = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const END = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;

/** What may appear between two lines of a key: line ends, quotes and comment markers. */
const BETWEEN = String.raw`[\s"'\`,+>#*]{1,80}?`;
const HEADER = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{1,100}`;
const LINE = new RegExp(`${BETWEEN}(?:${HEADER}|[A-Za-z0-9+/=]{16,})`, "y");
/** Up to the closing line, with the short last line of Base64 before it. */
const CLOSING = new RegExp(`[^]{0,200}?${END.source}`, "y");
/** A short last line that was cut off, or that the text ends with. */
const STUB = /\r?\n[A-Za-z0-9+/=]{1,15}(?=$|\.{3}|…)/y;
/** A line of a key whose BEGIN marker is not in the text. */
const KEY_LINE = /[A-Za-z0-9+/]{60,76}(?![A-Za-z0-9+/=])/g;
const MAX_GAP = 120;

function fromBeginning(text: string): Span[] {
  const spans: Span[] = [];
  for (const begin of text.matchAll(BEGIN)) {
    const body = begin.index + begin[0].length;
    let end = body;
    for (let line = matchAt(LINE, text, end); line; line = matchAt(LINE, text, end)) end += line[0].length;
    // Code that only mentions the two marker lines contains no key.
    if (end > body)
      spans.push([begin.index, end + ((matchAt(CLOSING, text, end) ?? matchAt(STUB, text, end))?.[0].length ?? 0)]);
  }
  return spans;
}

function upToEnd(text: string): Span[] {
  const ends = [...text.matchAll(END)];
  const lines = ends.length > 0 ? [...text.matchAll(KEY_LINE)] : [];
  return ends.reverse().flatMap((end): Span[] => {
    let start = end.index;
    for (let line = lines.at(-1); line; line = lines.at(-1)) {
      if (line.index + line[0].length < start - MAX_GAP) break;
      start = Math.min(start, line.index);
      lines.pop();
    }
    return start < end.index ? [[start, end.index + end[0].length]] : [];
  });
}

export const findPrivateKeys: Finder = (text) =>
  text.includes("PRIVATE KEY") ? [...fromBeginning(text), ...upToEnd(text)] : [];
