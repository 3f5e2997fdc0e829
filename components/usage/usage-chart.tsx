import type { ComponentChildren, JSX } from "preact";
import { chartPeriods } from "../../lib/activity/model/chart-periods";
import { describePeriod } from "../../lib/activity/model/periods";
import { dollars, number, day as shortDay } from "../../lib/format/units";
import { addDays, type DayRange, isDay, startOf } from "../../lib/usage/days";
import { NANO, spentOf, type Usage } from "../../lib/usage/ledger";
import { homeLink } from "../../lib/view/routes";
import { type Bar, BarChart } from "../ui/bar-chart";

export const MEASURES = {
  cost: { label: "Cost", of: (usage: Usage) => spentOf(usage) / NANO, show: dollars },
  tokens: { label: "Tokens", of: (usage: Usage) => usage.input + usage.output, show: number },
  "cache reads": { label: "Cache reads", of: (usage: Usage) => usage.cacheRead, show: number },
};
export type MeasureName = keyof typeof MEASURES;

const MIN_DAYS = 14;
const MONTH = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

/** `days` must be newest first. `children` are shown beside the chart's title. */
export function UsageChart({
  days,
  range,
  name,
  children,
}: {
  days: [string, Usage][];
  range: DayRange;
  name: MeasureName;
  children: ComponentChildren;
}): JSX.Element {
  const { of, show } = MEASURES[name];
  const last = isDay(range.last) ? range.last : (days[0]?.[0] ?? "");
  const [first = last] = isDay(range.first) ? [range.first] : [days.at(-1)?.[0], addDays(last, 1 - MIN_DAYS)].sort();
  const { period, ranges } = chartPeriods({ first, last });
  const bars = ranges.map((own): Bar => {
    const value = days.reduce((sum, [day, usage]) => (day >= own.first && day <= own.last ? sum + of(usage) : sum), 0);
    const label = period === "month" ? MONTH.format(startOf(own.first)) : shortDay(startOf(own.first));
    return {
      label,
      value,
      description: `${describePeriod(own, period)}: ${show(value)}`,
      href: homeLink(own.first, period),
    };
  });
  const isCut = (ranges[0]?.first ?? first) > first;
  return (
    <>
      <div class="row">
        <span class="grow dim">
          By {period}
          {isCut && `, for the last ${ranges.length}`}
        </span>
        {children}
      </div>
      <BarChart title={`Chart of ${name} by ${period}`} bars={bars} format={show} least={name === "cost" ? 0.02 : 2} />
    </>
  );
}
