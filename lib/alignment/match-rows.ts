// Pairs rows that something else wrote, which carry no ids, with a session's messages: in order, and each row once.
import { diffArrays } from "diff";
import { digest } from "../transcript/digest";
import { withoutPrivate, withoutRecalled } from "../transcript/spans";

/** A text of a row or of a message. */
export interface Said {
  /** A hash of it and its role. */
  said: string;
}

/** Undefined if there is no text. Plugins differ in the white space that they keep. */
export function hashOfSaid(role: string, texts: readonly string[]): string | undefined {
  const text = texts
    .map((one) => withoutPrivate(withoutRecalled(one)))
    .join("")
    .replace(/\s+/g, "")
    .toWellFormed();
  return text ? digest(`${role}\n${text}`) : undefined;
}

/** The longest such pairing. */
export function pairInOrder<R extends Said, M extends Said>(allRows: R[], allMessages: M[]): [R, M][] {
  // The search takes time for each item that it must pass over, so those with no counterpart at all go first.
  function withCounterpart<T extends Said>(items: T[], others: Said[]): T[] {
    const keys = new Set(others.map(({ said }) => said));
    return items.filter((item) => keys.has(item.said));
  }
  const [rows, messages] = [withCounterpart(allRows, allMessages), withCounterpart(allMessages, allRows)];
  const comparator = (a: Said, b: Said): boolean => a.said === b.said;
  const pairs: [R, M][] = [];
  let [r, m] = [0, 0];
  for (const { added, removed, count } of diffArrays<Said>(rows, messages, { comparator })) {
    for (let i = 0; i < count; i++) {
      const [row, message] = [added ? undefined : rows[r++], removed ? undefined : messages[m++]];
      if (row && message) pairs.push([row, message]);
    }
  }
  return pairs;
}
