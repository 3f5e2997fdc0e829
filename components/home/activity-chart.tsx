import type { JSX } from "preact";
import { daysIn } from "../../lib/activity/model/periods";
import type { PeriodSummary } from "../../lib/activity/read-period";
import { plural } from "../../lib/format/plural";
import { number, day as shortDay } from "../../lib/format/units";
import { startOf } from "../../lib/usage/days";
import { homeLink } from "../../lib/view/routes";
import { type Bar, BarChart } from "../ui/bar-chart";

const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric" });

export function ActivityChart({ summary: { period, range, turns } }: { summary: PeriodSummary }): JSX.Element {
  function bar(key: string, label: string, href?: string): Bar {
    const value = turns.get(key) ?? 0;
    return { label, value, href, description: `${label}: ${plural(value, "turn")}` };
  }
  const bars =
    period === "day"
      ? Array.from({ length: 24 }, (_, hour) => bar(String(hour), `${String(hour).padStart(2, "0")}:00`))
      : daysIn(range).map((day) =>
          bar(day, period === "week" ? WEEKDAY.format(startOf(day)) : shortDay(startOf(day)), homeLink(day)),
        );
  const title = `Turns by ${period === "day" ? "hour" : "day"}`;
  return (
    <div>
      <p class="dim caption">{title}</p>
      <BarChart title={title} bars={bars} format={number} least={2} />
    </div>
  );
}
