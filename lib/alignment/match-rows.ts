// Pairs rows that something else wrote, which carry no ids, with a session's messages: in order, and each row once.
import { diffArrays } from "diff";
import type { Content } from "../destinations/outgoing";
import { digest } from "../transcript/digest";
import { withoutPrivate, withoutRecalled } from "../transcript/spans";

/** All that a row or a message is matched by. */
export interface Likeness {
  /** A hash of its role and text, if it has text. */
  said: string | undefined;
  callIds: string[];
}

export function likenessOf(role: string, contents: readonly Content[]): Likeness {
  const texts = contents.flatMap((content) =>
    content.type === "text" ? withoutPrivate(withoutRecalled(content.text)) : [],
  );
  const text = texts.join("").replace(/\s+/g, "").toWellFormed();
  return {
    said: text ? digest(`${role}\n${text}`) : undefined,
    callIds: contents.flatMap((content) => (content.type === "tool" && content.callId ? content.callId : [])),
  };
}

const keysOf = ({ said, callIds }: Likeness): string[] => (said ? [said, ...callIds] : callIds);

/** The longest such pairing. */
export function pairInOrder<R extends Likeness, M extends Likeness>(allRows: R[], allMessages: M[]): [R, M][] {
  // The search takes time for each item that it must pass over, so those with no counterpart at all go first.
  function withCounterpart<T extends Likeness>(items: T[], others: Likeness[]): T[] {
    const keys = new Set(others.flatMap(keysOf));
    return items.filter((item) => keysOf(item).some((key) => keys.has(key)));
  }
  const [rows, messages] = [withCounterpart(allRows, allMessages), withCounterpart(allMessages, allRows)];
  const comparator = (a: Likeness, b: Likeness): boolean => keysOf(a).some((key) => keysOf(b).includes(key));
  const pairs: [R, M][] = [];
  let [r, m] = [0, 0];
  for (const { added, removed, count } of diffArrays<Likeness>(rows, messages, { comparator })) {
    for (let i = 0; i < count; i++) {
      const [row, message] = [added ? undefined : rows[r++], removed ? undefined : messages[m++]];
      if (row && message) pairs.push([row, message]);
    }
  }
  return pairs;
}
