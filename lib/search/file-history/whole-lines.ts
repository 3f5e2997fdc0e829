// An agent may report an edit as two pieces of text that begin and end in the middle of a line. Blame needs whole lines.

import type { Edit } from "../../transcript/blocks";

/** How many of the latest edits are looked through for the rest of a line. */
const MAX_REMEMBERED = 200;

/** Returns a function that takes a file's edits in order. It completes their lines from what earlier edits wrote. */
export function createLineCompleter(textsWrittenBy: (edit: Edit) => string[]): (edit: Edit) => Edit {
  let known: string[] = [];
  function completed(edit: Edit): Edit | undefined {
    const { patch, before, after } = edit;
    if (patch || !before || after === undefined) return undefined;
    const i = known.findLastIndex((text) => text.includes(before));
    const text = known[i];
    if (!text) return undefined;
    const at = text.indexOf(before);
    const [head, tail] = [text.slice(0, at), text.slice(at + before.length)];
    known[i] = head + after + tail;
    const start = head.slice(head.lastIndexOf("\n") + 1);
    const end = before.endsWith("\n") ? "" : (tail.split("\n", 1)[0] ?? "");
    return { ...edit, before: start + before + end, after: start + after + end };
  }
  return (edit) => {
    const whole = completed(edit);
    if (!whole) known = [...known, ...textsWrittenBy(edit)].slice(-MAX_REMEMBERED);
    return whole ?? edit;
  };
}
