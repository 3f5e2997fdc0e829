// The periods that Home sums up: a calendar day, week or month.

import { addDays, type DayRange, firstOfMonth, mondayOf, startOf } from "../../usage/days";

export const PERIODS = ["day", "week", "month"] as const;
export type Period = (typeof PERIODS)[number];

/** The period that contains a day. */
export function periodAround(day: string, period: Period): DayRange {
  if (period === "day") return { first: day, last: day };
  if (period === "week") return { first: mondayOf(day), last: addDays(mondayOf(day), 6) };
  return { first: firstOfMonth(day), last: addDays(firstOfMonth(addDays(firstOfMonth(day), 31)), -1) };
}

export function daysIn({ first, last }: DayRange): string[] {
  const days: string[] = [];
  for (let day = first; day <= last && days.length < 31; day = addDays(day, 1)) days.push(day);
  return days;
}

const DATE_FORMATS: Record<Period, Intl.DateTimeFormatOptions> = {
  day: { dateStyle: "full" },
  week: { dateStyle: "medium" },
  month: { month: "long", year: "numeric" },
};

export const describePeriod = ({ first, last }: DayRange, period: Period): string =>
  new Intl.DateTimeFormat(undefined, DATE_FORMATS[period]).formatRange(startOf(first), startOf(last));
