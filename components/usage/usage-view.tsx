import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { dollars, number } from "../../lib/format/units";
import { usageCsv } from "../../lib/format/usage-csv";
import { addUsage, DIMENSIONS, type Dimension, noUsage, type Usage, usageBy } from "../../lib/transcript/usage";
import { dateStamp, download } from "../../lib/view/download";
import { useUsage } from "../../lib/view/worker";

const MEASURES = {
  cost: { of: (usage: Usage) => usage.cost, show: dollars },
  tokens: { of: (usage: Usage) => usage.input + usage.output, show: number },
  "cache reads": { of: (usage: Usage) => usage.cacheRead, show: number },
};
type Measure = (typeof MEASURES)[keyof typeof MEASURES];

const CHARTED_DAYS = 90;
const known = (usage: Usage, text: string): string => (usage.unknown === usage.answers ? "unknown" : text);
const hitRate = ({ input, cacheRead, cacheWrite }: Usage): string =>
  `${Math.round((100 * cacheRead) / (input + cacheRead + cacheWrite || 1))}%`;

/** Days without use keep their place. */
function DayChart({ days, measure, name }: { days: [string, Usage][]; measure: Measure; name: string }): JSX.Element {
  const values = new Map(days.map(([day, usage]) => [day, measure.of(usage)]));
  const last = Date.parse(days[0]?.[0] ?? "") || 0;
  const first = days.at(-1)?.[0] ?? "";
  const all = Array.from({ length: CHARTED_DAYS }, (_, i) =>
    new Date(last - (CHARTED_DAYS - 1 - i) * 86_400_000).toISOString().slice(0, 10),
  );
  const shown = all.filter((day, i) => day >= first || i >= CHARTED_DAYS - 14);
  const tallest = Math.max(...shown.map((day) => values.get(day) ?? 0));
  return (
    <div>
      <div class="columns" role="img" aria-label={`Chart of ${name} by day. The table below has its figures.`}>
        {shown.map((day) => (
          <span
            key={day}
            title={`${day}: ${measure.show(values.get(day) ?? 0)}`}
            style={{ height: `${(100 * (values.get(day) ?? 0)) / (tallest || 1)}%` }}
          />
        ))}
      </div>
      <p class="row dim axis">
        <span>{shown[0]}</span>
        <span>
          {name} a day, at most {measure.show(tallest)}
        </span>
        <span>{shown.at(-1)}</span>
      </p>
    </div>
  );
}

function UsageTable({
  groups,
  by,
  measure,
}: {
  groups: [string, Usage][];
  by: Dimension;
  measure: Measure;
}): JSX.Element {
  const most = Math.max(...groups.map(([, usage]) => measure.of(usage)));
  return (
    <table>
      <thead>
        <tr>
          <th>{by.replace(/^./, (letter) => letter.toUpperCase())}</th>
          <th class="share">
            <span class="unseen">Share</span>
          </th>
          {["Answers", "Input", "Output", "Cache read", "Cache write", "Cache hits", "Cost"].map((name) => (
            <th key={name} class={name.startsWith("Cache ") ? "figure minor" : "figure"}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {groups.map(([key, usage]) => (
          <tr key={key}>
            <th scope="row">{key || "unknown"}</th>
            <td class="share">
              <span style={{ width: `${(100 * measure.of(usage)) / (most || 1)}%` }} />
            </td>
            <td class="figure">{number(usage.answers)}</td>
            {[
              number(usage.input),
              number(usage.output),
              number(usage.cacheRead),
              number(usage.cacheWrite),
              hitRate(usage),
              dollars(usage.cost),
            ].map((text, i) => (
              <td key={i} class={i >= 2 && i <= 4 ? "figure minor" : "figure"}>
                {known(usage, text)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function UsageView(): JSX.Element {
  const rows = useUsage();
  const [by, setBy] = useState<Dimension>("day");
  const [[name, measure], setMeasure] = useState<[string, Measure]>(["cost", MEASURES.cost]);
  if (!rows?.length)
    return (
      <div class="stack">
        <h2>Usage</h2>
        <p class="empty" role="status">
          {rows ? "No answers are recorded yet. Usage appears here as you use OpenCode." : "Adding up…"}
        </p>
      </div>
    );
  const total = rows.reduce<Usage>(addUsage, noUsage());
  const tiles = {
    Cost: dollars(total.cost),
    "Input tokens": number(total.input),
    "Output tokens": number(total.output),
    "Cache hits": hitRate(total),
  };
  return (
    <div class="stack usage">
      <div class="row">
        <h2 class="grow">Usage</h2>
        <button
          type="button"
          onClick={() => download(`keptlog-usage-${dateStamp()}.csv`, new Blob([usageCsv(rows)], { type: "text/csv" }))}
        >
          Export CSV
        </button>
      </div>
      <dl class="tiles">
        {Object.entries(tiles).map(([label, text]) => (
          <div key={label}>
            <dt class="dim">{label}</dt>
            <dd>{known(total, text)}</dd>
          </div>
        ))}
      </dl>
      <div class="row wrap">
        {Object.entries(MEASURES).map((entry) => (
          <button key={entry[0]} type="button" aria-pressed={entry[0] === name} onClick={() => setMeasure(entry)}>
            Chart {entry[0]}
          </button>
        ))}
      </div>
      <DayChart days={usageBy(rows, "day")} measure={measure} name={name} />
      <div class="row wrap">
        {DIMENSIONS.map((dimension) => (
          <button key={dimension} type="button" aria-pressed={dimension === by} onClick={() => setBy(dimension)}>
            By {dimension}
          </button>
        ))}
      </div>
      <UsageTable groups={usageBy(rows, by)} by={by} measure={measure} />
      <p class="dim">
        As the engine reported it. Output includes reasoning, and history that a fork copied counts once.
        {total.unknown > 0 && ` ${plural(total.unknown, "answer")} came without figures, and are not in the sums.`}
      </p>
    </div>
  );
}
