// Local calendar days, written as 2026-01-31 so that they sort as text.

export function dayOf(time: number): string {
  const date = new Date(time);
  const pad = (n: number, digits: number): string => String(n).padStart(digits, "0");
  return `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1, 2)}-${pad(date.getDate(), 2)}`;
}

export const startOf = (day: string): number => Date.parse(`${day}T00:00`);

/** Uses calendar arithmetic, because a day is not 24 hours long when the clocks change. */
export function addDays(day: string, days: number): string {
  const date = new Date(startOf(day));
  return dayOf(date.setDate(date.getDate() + days));
}

/** Weeks begin on Monday. */
export const mondayOf = (day: string): string => addDays(day, -((new Date(startOf(day)).getDay() + 6) % 7));

export const firstOfMonth = (day: string): string => `${day.slice(0, 7)}-01`;

export const isDay = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text) && dayOf(startOf(text)) === text;

/** Both days are included. */
export interface DayRange {
  first: string;
  last: string;
}

export const ALL_DAYS: DayRange = { first: "0000", last: "9999" };
