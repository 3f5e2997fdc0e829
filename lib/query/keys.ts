// Builders for the common kinds of filter key.

import { type FilterKey, toComparable } from "./syntax";

/** A key whose value is one of a few words, or a prefix of one. */
export function oneOf<T, W extends string>(words: readonly W[], has: (item: T, word: W) => boolean): FilterKey<T> {
  return {
    takes: words.join(", "),
    values: () => words.map((value) => ({ value })),
    test(value) {
      const meant = words.filter((word) => word.startsWith(value));
      return meant.length > 0 ? (item) => meant.some((word) => has(item, word)) : undefined;
    },
  };
}

export function containing<T>(takes: string, textOf: (item: T) => string): FilterKey<T> {
  return { takes, test: (value) => (item) => toComparable(textOf(item)).includes(value) };
}

const UNITS = new Map([
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
  ["d", 86_400_000],
  ["w", 604_800_000],
]);

/** Parses an age such as `15m`, or a date such as `2026-01-31` as its start in local time. */
export function parseMoment(value: string, now: number): number | undefined {
  const [, amount, unit = ""] = value.match(/^(\d+(?:\.\d+)?)([smhdw])$/) ?? [];
  const moment = amount
    ? now - Number(amount) * (UNITS.get(unit) ?? 0)
    : /^\d{4}-\d\d-\d\d$/.test(value)
      ? Date.parse(`${value}T00:00`)
      : Number.NaN;
  return Number.isNaN(moment) ? undefined : moment;
}

export function timeKeys<T>(timeOf: (item: T) => number, now: number): Record<"since" | "before", FilterKey<T>> {
  const key = (after: boolean): FilterKey<T> => ({
    takes: "an age such as 15m, 2h or 7d, or a date such as 2026-01-31",
    narrows: true,
    values: () => ["15m", "1h", "1d", "7d"].map((value) => ({ value })),
    test(value) {
      const moment = parseMoment(value, now);
      return moment === undefined ? undefined : (item) => timeOf(item) >= moment === after;
    },
  });
  return { since: key(true), before: key(false) };
}
