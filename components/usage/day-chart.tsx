import type { JSX } from "preact";
import { dollars, number } from "../../lib/format/units";
import { addDays, type DayRange, isDay } from "../../lib/usage/days";
import { NANO, spentOf, type Usage } from "../../lib/usage/ledger";

export const MEASURES = {
  cost: { of: (usage: Usage) => spentOf(usage) / NANO, show: dollars },
  tokens: { of: (usage: Usage) => usage.input + usage.output, show: number },
  "cache reads": { of: (usage: Usage) => usage.cacheRead, show: number },
};
export type MeasureName = keyof typeof MEASURES;

const DAYS = { most: 90, fewest: 14 };

/** `days` must be newest first. Days without usage are drawn as gaps. */
export function DayChart({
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
  const tallest = Math.max(...shown.map((day) => values.get(day) ?? 0));
  return (
    <div>
      <div class="columns" role="img" aria-label={`Chart of ${name} by day. The table by day has its figures.`}>
        {shown.map((day) => (
          <span
            key={day}
            title={`${day}: ${show(values.get(day) ?? 0)}`}
            style={{ height: `${(100 * (values.get(day) ?? 0)) / (tallest || 1)}%` }}
          />
        ))}
      </div>
      <p class="row dim axis">
        <span>{shown[0]}</span>
        <span>
          {name} a day, at most {show(tallest)}
        </span>
        <span>{shown.at(-1)}</span>
      </p>
    </div>
  );
}
