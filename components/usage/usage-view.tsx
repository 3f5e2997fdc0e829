import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { dollars, number } from "../../lib/format/units";
import { tokensIn, withoutKey } from "../../lib/query/syntax";
import { toolsCsv, usageCsv } from "../../lib/usage/csv";
import { ALL_DAYS, type DayRange, dayOf, isDay } from "../../lib/usage/days";
import { hasFigures, NANO, sumUsage, type Usage } from "../../lib/usage/ledger";
import { PRICE_LIST } from "../../lib/usage/prices";
import { namedRanges, rangeIn, rangeQuery } from "../../lib/usage/ranges";
import { DIMENSIONS, type Dimension, usageBy } from "../../lib/usage/report";
import { dateStamp, download } from "../../lib/view/download";
import { useLast, useNow } from "../../lib/view/live";
import { pageLink, replaceRoute } from "../../lib/view/routes";
import { projectName } from "../sessions/list-rows";
import { Icon } from "../ui/icon";
import { CatchingUp } from "./catching-up";
import { DayChart, MEASURES, type MeasureName } from "./day-chart";
import { Money } from "./money";
import { Prices } from "./prices";
import { hitRate, MostExpensive, ToolTable, UsageTable } from "./usage-tables";
import { useMostExpensive, useTools, useUsage } from "./use-usage";

const CHARTED: MeasureName[] = ["cost", "tokens", "cache reads"];

function RangePicker({ query, range, today }: { query: string; range: DayRange; today: string }): JSX.Element {
  const others = withoutKey(withoutKey(query, "since"), "before");
  const go = (to: DayRange): void => replaceRoute(pageLink("usage", `${others} ${rangeQuery(to)}`.trim()), false);
  const named = namedRanges(today);
  const project = tokensIn(query).find(({ key }) => key === "project")?.items[0]?.text;
  const dayField = (end: keyof DayRange, label: string): JSX.Element => (
    <label class="row">
      <span class="dim">{label}</span>
      <input
        type="date"
        value={isDay(range[end]) ? range[end] : ""}
        onChange={({ currentTarget: { value } }) =>
          (isDay(value) || !value) && go({ ...range, [end]: value || ALL_DAYS[end] })
        }
      />
    </label>
  );
  return (
    <div class="row wrap">
      <select
        aria-label="Range"
        value={named.find(([, days]) => rangeQuery(days) === rangeQuery(range))?.[0] ?? ""}
        onChange={(event) => go(named.find(([name]) => name === event.currentTarget.value)?.[1] ?? range)}
      >
        {named.map(([name]) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
        <option value="">Other dates</option>
      </select>
      {dayField("first", "From")}
      {dayField("last", "To")}
      {project !== undefined && (
        <a class="button" href={pageLink("usage", rangeQuery(range))} title="Show all projects">
          Only {projectName(project.replace(/^=/, ""))} <Icon name="close" />
        </a>
      )}
    </div>
  );
}

function Tiles({ total }: { total: Usage }): JSX.Element {
  const tiles = {
    [total.estimate > 0 ? "Cost, with estimates" : "Cost"]: <Money usage={total} />,
    "Input tokens": number(total.input),
    "Output tokens": number(total.output),
    "Cache hits": hitRate(total),
  };
  return (
    <dl class="tiles">
      {Object.entries(tiles).map(([label, value]) => (
        <div key={label}>
          <dt class="dim">{label}</dt>
          <dd>{hasFigures(total) ? value : "unknown"}</dd>
        </div>
      ))}
    </dl>
  );
}

function Caveats({ total: { cost, estimate, unknown } }: { total: Usage }): JSX.Element {
  const caveats = [
    estimate > 0 &&
      `The agent reported ${dollars(cost / NANO)}. The other ${dollars(estimate / NANO)} is an estimate from your prices and the list prices of ${PRICE_LIST.date}, for answers that came with no cost, as on a subscription. ≈ marks a sum that holds some.`,
    unknown > 0 && `${plural(unknown, "answer")} came without figures.`,
    "Output includes reasoning, and history that a fork copied counts once.",
  ];
  return <p class="dim">{caveats.filter(Boolean).join(" ")}</p>;
}

/** `query` comes from the URL, and holds the date range and perhaps a project. */
export function UsageView({ query }: { query: string }): JSX.Element {
  const now = useNow();
  const range = rangeIn(query, now);
  const [by, setBy] = useState<Dimension | "tool">("day");
  const [charted, setCharted] = useState<MeasureName>("cost");
  const [rows, isCatchingUp] = useLast(useUsage(range, query)) ?? [];
  const tools = useTools(by === "tool" ? range : undefined, query);
  const mostExpensive = useLast(useMostExpensive(range, query));
  const days = useMemo(() => usageBy(rows ?? [], "day"), [rows]);
  const total = sumUsage(days.map(([, usage]) => usage));
  function exportCsv(): void {
    const [name, text] = tools ? ["tools", toolsCsv(tools)] : ["usage", usageCsv(rows ?? [])];
    download(`keptlog-${name}-${dateStamp()}.csv`, new Blob([text], { type: "text/csv" }));
  }
  return (
    <div class="stack usage">
      <div class="row">
        <h2 class="grow">Usage</h2>
        {days.length > 0 && (
          <button type="button" onClick={exportCsv}>
            Export CSV
          </button>
        )}
      </div>
      <RangePicker query={query} range={range} today={dayOf(now)} />
      {isCatchingUp && <CatchingUp />}
      {rows?.length === 0 && !isCatchingUp && (
        <p class="empty" role="status">
          {query
            ? "No answers are recorded for this choice."
            : "No answers are recorded yet. Usage appears here as you use your agent."}
        </p>
      )}
      {rows && days.length > 0 && (
        <>
          <Tiles total={total} />
          <Prices rows={rows} />
          <Caveats total={total} />
          <div class="row wrap">
            {CHARTED.map((name) => (
              <button key={name} type="button" aria-pressed={name === charted} onClick={() => setCharted(name)}>
                Chart {name}
              </button>
            ))}
          </div>
          <DayChart days={days} range={range} name={charted} />
          <div class="row wrap">
            {[...DIMENSIONS, "tool" as const].map((dimension) => (
              <button key={dimension} type="button" aria-pressed={dimension === by} onClick={() => setBy(dimension)}>
                By {dimension}
              </button>
            ))}
          </div>
          {by !== "tool" && (
            <UsageTable groups={by === "day" ? days : usageBy(rows, by)} by={by} sizeOf={MEASURES[charted].of} />
          )}
          {tools && <ToolTable uses={tools} scope={query} />}
          {!!mostExpensive?.length && <MostExpensive sessions={mostExpensive} />}
        </>
      )}
    </div>
  );
}
