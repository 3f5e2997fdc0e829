// The date ranges that the usage page offers, and how they are written in its URL.

import { parseMoment } from "../query/keys";
import { tokensIn } from "../query/syntax";
import { ALL_DAYS, addDays, type DayRange, dayOf, firstOfMonth, mondayOf } from "./days";

export function namedRanges(today: string): [name: string, DayRange][] {
  const monday = mondayOf(today);
  const lastMonthEnd = addDays(firstOfMonth(today), -1);
  const since = (first: string): DayRange => ({ ...ALL_DAYS, first });
  return [
    ["All time", ALL_DAYS],
    ["Today", since(today)],
    ["Last 7 days", since(addDays(today, -6))],
    ["Last week", { first: addDays(monday, -7), last: addDays(monday, -1) }],
    ["Last 30 days", since(addDays(today, -29))],
    ["This month", since(firstOfMonth(today))],
    ["Last month", { first: firstOfMonth(lastMonthEnd), last: lastMonthEnd }],
  ];
}

/** Writes a range in search syntax, so that the same query finds the messages of those days. */
export const rangeQuery = ({ first, last }: DayRange): string =>
  [first !== ALL_DAYS.first && `since:${first}`, last !== ALL_DAYS.last && `before:${addDays(last, 1)}`]
    .filter(Boolean)
    .join(" ");

/** The days that a query's `since:` and `before:` cover. */
export function rangeIn(query: string, now: number): DayRange {
  const momentOf = (name: string): number | undefined =>
    parseMoment(tokensIn(query).find(({ key }) => key === name)?.items[0]?.text ?? "", now);
  const [since, before] = [momentOf("since"), momentOf("before")];
  return {
    first: since === undefined ? ALL_DAYS.first : dayOf(since),
    last: before === undefined ? ALL_DAYS.last : dayOf(before - 1),
  };
}
