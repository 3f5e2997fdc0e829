// Groups the totals into the rows that the usage page shows.

import { agentOf } from "../sources/registry";
import { spentOf, sumUsage, type Total, toUsage, type Usage } from "./ledger";
import { addTo, parseSumKey, type Sums } from "./sums";

export const DIMENSIONS = ["day", "project", "provider", "model", "agent"] as const;
export type Dimension = (typeof DIMENSIONS)[number];
export type UsageRow = Usage & Record<Dimension, string>;

/** Takes totals of the "answers" topic. Several rows can have the same dimensions, if a project has several places. */
export const usageRows = (totals: readonly Total[], projectOf: (total: Total) => string): UsageRow[] =>
  totals.flatMap((total) =>
    Array.from(total.sums, ([name, figures]) => {
      const [format, own, provider = "", model = ""] = parseSumKey(name);
      const agent = [agentOf(format), own].filter(Boolean).join(" · ");
      return Object.assign(toUsage(figures), { day: total.day, project: projectOf(total), provider, model, agent });
    }),
  );

/** Sums the rows with the same key. The other dimensions are those of the group's first row. */
export function groupRows(rows: readonly UsageRow[], keyOf: (row: UsageRow) => string): [string, UsageRow][] {
  const groups = new Map<string, [UsageRow, ...UsageRow[]]>();
  for (const row of rows) if (!groups.get(keyOf(row))?.push(row)) groups.set(keyOf(row), [row]);
  return Array.from(groups, ([key, group]) => [key, { ...group[0], ...sumUsage(group) }]);
}

/**
 * Days are sorted newest first, and other dimensions by cost. The same model name from two providers counts as two
 * models.
 */
export function usageBy(rows: readonly UsageRow[], by: Dimension): [string, Usage][] {
  const keyOf = (row: UsageRow): string =>
    by === "model" ? [row.provider, row.model].filter(Boolean).join("/") : row[by];
  return groupRows(rows, keyOf).sort(([a, x], [b, y]) =>
    by === "day" ? b.localeCompare(a) : spentOf(y) - spentOf(x) || y.input - x.input,
  );
}

export interface ToolUse {
  name: string;
  calls: number;
  failed: number;
}

/** Takes totals of the "tools" topic. Sorted by number of calls. */
export function toolUses(totals: readonly Total[]): ToolUse[] {
  const all: Sums = new Map();
  for (const { sums } of totals) for (const [name, figures] of sums) addTo(all, name, figures);
  const uses = Array.from(all, ([name, [calls = 0, failed = 0]]) => ({
    name: parseSumKey(name)[0] ?? "",
    calls,
    failed,
  }));
  return uses.sort((a, b) => b.calls - a.calls || a.name.localeCompare(b.name));
}
