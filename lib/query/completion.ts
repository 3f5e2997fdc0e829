// Suggests completions for the word that the user is typing in a filter.

import { type FilterKey, QUOTES, toComparable, tokensIn } from "./syntax";

export interface Completion {
  label: string;
  note?: string;
  /** The whole filter after accepting the completion. `caret` is the new caret position. */
  text: string;
  caret: number;
}

const MAX_COMPLETIONS = 5;

export function completionsAt<T>(input: string, caret: number, keys: Record<string, FilterKey<T>>): Completion[] {
  const token = tokensIn(input).find(({ from, to }) => from < caret && caret <= to);
  const item = token?.items.find(({ from, to }) => from <= caret && caret <= to);
  if (!token || !item) return [];
  const typed = toComparable(item.text);
  const inserting = (put: string): Pick<Completion, "text" | "caret"> => ({
    text: input.slice(0, item.from) + put + input.slice(item.to),
    caret: item.from + put.length,
  });

  if (token.key === undefined) {
    const names = Object.entries(keys).filter(([name]) => typed && !item.quoted && name.startsWith(typed));
    return names.map(([name, { takes }]) => ({ label: `${name}:`, note: takes, ...inserting(`${name}:`) }));
  }
  const name = token.key.toLowerCase();
  const taken = new Set(token.items.map(({ text }) => toComparable(text)));
  const offered = Object.hasOwn(keys, name) ? (keys[name]?.values?.() ?? []) : [];
  // A complete value needs no suggestion.
  if (offered.some(({ value }) => toComparable(value) === typed)) return [];
  const placeIn = ({ value, label = value }: (typeof offered)[number]): number => toComparable(label).indexOf(typed);
  const fitting = offered.filter((offer) => placeIn(offer) >= 0 && !taken.has(toComparable(offer.value)));
  return fitting
    .sort((a, b) => Math.sign(placeIn(a)) - Math.sign(placeIn(b)))
    .slice(0, MAX_COMPLETIONS)
    .map(({ value, label = value, note }) => {
      const written = /[\s,]|^[/\\:]/.test(value) && !QUOTES.test(value) ? `"${value}"` : value;
      return { label, note, ...inserting(item.to === input.length ? `${written} ` : written) };
    });
}
