import type { ComponentChild, JSX } from "preact";
import { useMemo } from "preact/hooks";
import * as v from "valibot";
import { plural } from "../../lib/format/plural";
import { projectName } from "../../lib/format/project-name";
import { dollars, number } from "../../lib/format/units";
import { tokensIn, withoutKey } from "../../lib/query/syntax";
import { toolsCsv, usageCsv } from "../../lib/usage/csv";
import { ALL_DAYS, type DayRange, dayOf, isDay } from "../../lib/usage/days";
import { hasFigures, NANO, sumUsage, type Usage } from "../../lib/usage/ledger";
import { PRICE_LIST } from "../../lib/usage/prices";
import { namedRanges, rangeIn, rangeQuery } from "../../lib/usage/ranges";
import { DIMENSIONS, usageBy } from "../../lib/usage/report";
import { dateStamp, download } from "../../lib/view/download";
import { useLast, useNow } from "../../lib/view/live";
import { pageLink, replaceRoute } from "../../lib/view/routes";
import { useTabState } from "../../lib/view/stored-state";
import { DayField } from "../ui/day-field";
import { Icon } from "../ui/icon";
import { Segments } from "../ui/segments";
import { Tiles } from "../ui/tiles";
import { CatchingUp } from "./catching-up";
import { Money } from "./money";
import { Prices } from "./prices";
import { MEASURES, type MeasureName, UsageChart } from "./usage-chart";
import { hitRate, MostExpensive, ToolTable, UsageTable } from "./usage-tables";
import { useMostExpensive, useTools, useUsage } from "./use-usage";
import "./usage.css";

const CHARTED: MeasureName[] = ["cost", "tokens", "cache reads"];
const TABLES = [...DIMENSIONS, "tool" as const];

function RangePicker({ query, range, today }: { query: string; range: DayRange; today: string }): JSX.Element {
  const others = withoutKey(withoutKey(query, "since"), "before");
  const go = (to: DayRange): void => replaceRoute(pageLink("usage", `${others} ${rangeQuery(to)}`.trim()), false);
  const named = namedRanges(today);
  const project = tokensIn(query).find(({ key }) => key === "project")?.items[0]?.text;
  const dayField = (end: keyof DayRange, label: string): JSX.Element => (
    <span class="row">
      <span class="dim" aria-hidden="true">
        {label}
      </span>
      <DayField
        label={label}
        value={isDay(range[end]) ? range[end] : ""}
        onChange={(day) => go({ ...range, [end]: day || ALL_DAYS[end] })}
      />
    </span>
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

function Headline({ total }: { total: Usage }): JSX.Element {
  const known = (value: ComponentChild): ComponentChild => (hasFigures(total) ? value : "unknown");
  const figures = {
    [total.estimate > 0 ? "Cost, with estimates" : "Cost"]: known(<Money usage={total} />),
    "Input tokens": known(number(total.input)),
    "Output tokens": known(number(total.output)),
    "Cache hits": known(hitRate(total)),
  };
  return <Tiles figures={figures} />;
}

function Caveats({ total: { cost, estimate, unknown } }: { total: Usage }): JSX.Element {
  const caveats = [
    estimate > 0 &&
      `The agent reported ${dollars(cost / NANO)}. The other ${dollars(estimate / NANO)} is an estimate from your prices and the list prices of ${PRICE_LIST.date}, for answers that came with no cost, as on a subscription. ≈ marks a sum that holds some.`,
    unknown > 0 && `${plural(unknown, "answer")} came without figures.`,
    "Output includes reasoning, and history that a fork copied counts once.",
  ];
  return <p class="dim caveats">{caveats.filter(Boolean).join(" ")}</p>;
}

/** `query` comes from the URL, and holds the date range and perhaps a project. */
export function UsageView({ query }: { query: string }): JSX.Element {
  const now = useNow();
  const range = rangeIn(query, now);
  const [by, setBy] = useTabState("usage table", v.picklist(TABLES), "day");
  const [charted, setCharted] = useTabState("usage chart", v.picklist(CHARTED), "cost");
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
      <div class="row wrap">
        <h2 class="grow">Usage</h2>
        <RangePicker query={query} range={range} today={dayOf(now)} />
        {days.length > 0 && (
          <button type="button" onClick={exportCsv}>
            Export CSV
          </button>
        )}
      </div>
      {isCatchingUp && <CatchingUp />}
      {rows?.length === 0 && !isCatchingUp && (
        <p class="card empty" role="status">
          {query
            ? "No answers are recorded for this choice."
            : "No answers are recorded yet. Usage appears here as you use your agent."}
        </p>
      )}
      {rows && days.length > 0 && (
        <>
          <div class="stack card">
            <Headline total={total} />
            <UsageChart days={days} range={range} name={charted}>
              <Segments
                label="Chart"
                options={CHARTED}
                value={charted}
                nameOf={(name) => MEASURES[name].label}
                onChange={setCharted}
              />
            </UsageChart>
          </div>
          <Prices rows={rows} />
          <div class="panes">
            <div class="stack">
              <div class="row">
                <Segments label="Table" options={TABLES} value={by} nameOf={(name) => `By ${name}`} onChange={setBy} />
              </div>
              {by !== "tool" && (
                <UsageTable groups={by === "day" ? days : usageBy(rows, by)} by={by} sizeOf={MEASURES[charted].of} />
              )}
              {tools && <ToolTable uses={tools} scope={query} />}
              <Caveats total={total} />
            </div>
            {!!mostExpensive?.length && <MostExpensive sessions={mostExpensive} />}
          </div>
        </>
      )}
    </div>
  );
}
