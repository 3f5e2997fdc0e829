// What could stand where the user is typing in a filter.

import { type Key, QUOTES, toComparable, tokensIn } from "./filter-syntax";

export interface Completion {
  label: string;
  note?: string;
  /** The whole filter once it is taken, and where the caret then stands. */
  text: string;
  caret: number;
}

const MOST = 5;

export function completionsAt<T>(input: string, caret: number, keys: Record<string, Key<T>>): Completion[] {
  const token = tokensIn(input).find(({ from, to }) => from < caret && caret <= to);
  const item = token?.items.find(({ from, to }) => from <= caret && caret <= to);
  if (!token || !item) return [];
  const typed = toComparable(item.text);
  const putting = (put: string): Pick<Completion, "text" | "caret"> => ({
    text: input.slice(0, item.from) + put + input.slice(item.to),
    caret: item.from + put.length,
  });

  if (token.key === undefined) {
    const names = Object.entries(keys).filter(([name]) => typed && !item.quoted && name.startsWith(typed));
    return names.map(([name, { takes }]) => ({ label: `${name}:`, note: takes, ...putting(`${name}:`) }));
  }
  const name = token.key.toLowerCase();
  const taken = new Set(token.items.map(({ text }) => toComparable(text)));
  const offered = Object.hasOwn(keys, name) ? (keys[name]?.values?.() ?? []) : [];
  // A value that is whole needs nothing more.
  if (offered.some(({ value }) => toComparable(value) === typed)) return [];
  const placeIn = ({ value, label = value }: (typeof offered)[number]): number => toComparable(label).indexOf(typed);
  const fitting = offered.filter((offer) => placeIn(offer) >= 0 && !taken.has(toComparable(offer.value)));
  return fitting
    .sort((a, b) => Math.sign(placeIn(a)) - Math.sign(placeIn(b)))
    .slice(0, MOST)
    .map(({ value, label = value, note }) => {
      const written = /[\s,]|^[/\\:]/.test(value) && !QUOTES.test(value) ? `"${value}"` : value;
      return { label, note, ...putting(item.to === input.length ? `${written} ` : written) };
    });
}
