// Divides a range of days into the bars of a chart.

import { addDays, type DayRange } from "../../usage/days";
import { PERIODS, type Period, periodAround } from "./periods";

export const MAX_BARS = 90;

/** The last periods of a range, oldest first. It stops at one more than fit in a chart. */
function lastPeriods({ first, last }: DayRange, period: Period): DayRange[] {
  const found: DayRange[] = [];
  for (let day = last; day >= first && found.length <= MAX_BARS; day = addDays(found[0]?.first ?? day, -1))
    found.unshift(periodAround(day, period));
  return found;
}

/** Takes the shortest period with which the whole range fits. If not even its months do, the last ones are given. */
export function chartPeriods(range: DayRange): { period: Period; ranges: DayRange[] } {
  const period = PERIODS.find((one) => lastPeriods(range, one).length <= MAX_BARS) ?? "month";
  return { period, ranges: lastPeriods(range, period).slice(-MAX_BARS) };
}
