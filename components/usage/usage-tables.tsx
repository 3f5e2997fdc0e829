import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { projectName } from "../../lib/format/project-name";
import { number, shortPath, when } from "../../lib/format/units";
import { quotable } from "../../lib/query/project-key";
import { titleOf } from "../../lib/transcript/session";
import { hasFigures, type Usage } from "../../lib/usage/ledger";
import type { Dimension, ToolUse } from "../../lib/usage/report";
import { homeLink, pageLink, sessionLink } from "../../lib/view/routes";
import { Money } from "./money";
import type { ExpensiveSession } from "./use-usage";

const ROWS_AT_FIRST = 31;

export const hitRate = ({ input, cacheRead, cacheWrite }: Usage): string =>
  `${Math.round((100 * cacheRead) / (input + cacheRead + cacheWrite || 1))}%`;

const Share = ({ of, most }: { of: number; most: number }): JSX.Element => (
  <td class="share">
    <span style={{ width: `${(100 * of) / (most || 1)}%` }} />
  </td>
);

function Table({
  subject,
  columns,
  rows,
}: {
  subject: string;
  columns: string[];
  rows: ComponentChildren[];
}): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <>
      <table class="ruled-table" aria-label={`By ${subject}`}>
        <thead>
          <tr>
            <th class="subject">{subject}</th>
            <th class="share">
              <span class="unseen">Share</span>
            </th>
            {columns.map((name) => (
              <th key={name} class={name.startsWith("Cache ") ? "figure minor" : "figure"}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{showsAll ? rows : rows.slice(0, ROWS_AT_FIRST)}</tbody>
      </table>
      {!showsAll && rows.length > ROWS_AT_FIRST && (
        <button type="button" onClick={() => setShowsAll(true)}>
          Show all {number(rows.length)}
        </button>
      )}
    </>
  );
}

export function UsageTable({
  groups,
  by,
  sizeOf,
}: {
  groups: [string, Usage][];
  by: Dimension;
  sizeOf: (usage: Usage) => number;
}): JSX.Element {
  const most = groups.reduce((max, [, usage]) => Math.max(max, sizeOf(usage)), 0);
  const rows = groups.map(([key, usage]) => {
    const figures = [...[usage.input, usage.output, usage.cacheRead, usage.cacheWrite].map(number), hitRate(usage)];
    return (
      <tr key={key}>
        <th scope="row" title={key}>
          {by === "day" ? <a href={homeLink(key)}>{key}</a> : shortPath(key, 48) || "unknown"}
        </th>
        <Share of={sizeOf(usage)} most={most} />
        <td class="figure">{number(usage.answers)}</td>
        {figures.map((text, i) => (
          <td key={i} class={i >= 2 ? "figure minor" : "figure"}>
            {hasFigures(usage) ? text : "unknown"}
          </td>
        ))}
        <td class="figure">
          <Money usage={usage} />
        </td>
      </tr>
    );
  });
  return (
    <Table
      key={by}
      subject={by}
      columns={["Answers", "Input", "Output", "Cache read", "Cache write", "Cache hits", "Cost"]}
      rows={rows}
    />
  );
}

/** `scope` is the search query for the messages that were counted. */
export function ToolTable({ uses, scope }: { uses: ToolUse[]; scope: string }): JSX.Element {
  if (uses.length === 0) return <p class="empty">No tool was called in this time.</p>;
  const rows = uses.map(({ name, calls, failed }) => (
    <tr key={name}>
      <th scope="row">{name}</th>
      <Share of={calls} most={uses[0]?.calls ?? 0} />
      <td class="figure">{number(calls)}</td>
      <td class="figure">
        {failed > 0 ? (
          <a href={pageLink("search", `failedtool:"${quotable(name)}" -within:copy ${scope}`.trim())}>
            {number(failed)}
          </a>
        ) : (
          0
        )}
      </td>
      <td class="figure">{((100 * failed) / calls).toFixed(1)}%</td>
    </tr>
  ));
  return <Table subject="tool" columns={["Calls", "Failed", "Failure rate"]} rows={rows} />;
}

export function MostExpensive({ sessions }: { sessions: ExpensiveSession[] }): JSX.Element {
  return (
    <section class="stack" aria-label="Most expensive sessions">
      <h3>Most expensive sessions</h3>
      <ol class="plain most-expensive">
        {sessions.map(({ session, home, usage }) => (
          <li key={session.id} class="row">
            <a class="clip" dir="auto" href={sessionLink(session.id)}>
              {titleOf(session)}
            </a>
            <span class="grow clip dim">
              {projectName(home)}
              {session.parentId && " · subagent"} · {when(session.activeAt, Date.now())}
            </span>
            <span class="tag figure">
              <Money usage={usage} />
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
