// Matches foreign rows, which have no message ids, with a session's messages by their text: in order, and each row
// once.
import { diffArrays } from "diff";
import { hash64 } from "../../transcript/hash";
import { withoutPrivate, withoutRecalled } from "../../transcript/tagged-spans";

/** A server row or a stored message. */
export interface HasTextHash {
  /** A hash of the role and the text. */
  textHash: string;
}

/** Undefined if there is no text. White space is ignored, because plugins differ in how much of it they keep. */
export function hashMessageText(role: string, texts: readonly string[]): string | undefined {
  const text = texts
    .map((one) => withoutPrivate(withoutRecalled(one)))
    .join("")
    .replace(/\s+/g, "")
    .toWellFormed();
  return text ? hash64(`${role}\n${text}`) : undefined;
}

/** Returns the longest common subsequence of the rows and the messages, as pairs. */
export function pairInOrder<R extends HasTextHash, M extends HasTextHash>(allRows: R[], allMessages: M[]): [R, M][] {
  // The diff is slower for each item that it must skip, so items with no match at all are removed first.
  function withCounterpart<T extends HasTextHash>(items: T[], others: HasTextHash[]): T[] {
    const keys = new Set(others.map(({ textHash }) => textHash));
    return items.filter((item) => keys.has(item.textHash));
  }
  const [rows, messages] = [withCounterpart(allRows, allMessages), withCounterpart(allMessages, allRows)];
  const comparator = (a: HasTextHash, b: HasTextHash): boolean => a.textHash === b.textHash;
  const pairs: [R, M][] = [];
  let [r, m] = [0, 0];
  for (const { added, removed, count } of diffArrays<HasTextHash>(rows, messages, { comparator })) {
    for (let i = 0; i < count; i++) {
      const [row, message] = [added ? undefined : rows[r++], removed ? undefined : messages[m++]];
      if (row && message) pairs.push([row, message]);
    }
  }
  return pairs;
}
