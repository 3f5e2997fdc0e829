import type { JSX } from "preact";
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

const DAYS = { most: 90, fewest: 14 };

/** `days` must be newest first. Days without usage are drawn as gaps. */
export function UsageChart({
  days,
  range,
  name,
}: {
  days: [string, Usage][];
  range: DayRange;
  name: MeasureName;
}): JSX.Element {
  const { of, show } = MEASURES[name];
  const values = new Map(days.map(([day, usage]) => [day, of(usage)]));
  const last = isDay(range.last) ? range.last : (days[0]?.[0] ?? "");
  const first = isDay(range.first) ? range.first : [days.at(-1)?.[0] ?? "", addDays(last, 1 - DAYS.fewest)].sort()[0];
  const shown = Array.from({ length: DAYS.most }, (_, i) => addDays(last, i + 1 - DAYS.most)).filter(
    (day) => day >= (first ?? ""),
  );
  const bars = shown.map((day): Bar => {
    const [value, label] = [values.get(day) ?? 0, shortDay(startOf(day))];
    return { label, value, description: `${label}: ${show(value)}`, href: homeLink(day) };
  });
  return <BarChart title={`Chart of ${name} by day`} bars={bars} format={show} least={name === "cost" ? 0.02 : 2} />;
}
