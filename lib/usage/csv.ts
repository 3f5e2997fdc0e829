import { hasFigures, NANO } from "./ledger";
import { groupRows, type ToolUse, type UsageRow } from "./report";

/** Spreadsheets refer to columns by position, so add new ones at the end. */
const USAGE_HEADER =
  "day,project,model,answers,answers_without_figures,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens,cost_usd,provider,agent,estimated_cost_usd";

/**
 * Puts an apostrophe before anything that a spreadsheet would run as a formula, even if it splits cells at ";" or a
 * tab.
 */
function textCell(text: string): string {
  const defused = text.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g, "$1'").replace(/^[\t\r]/, "'$&");
  return `"${defused.replaceAll('"', '""')}"`;
}

/** The byte-order mark tells Excel that it is UTF-8. */
const csv = (header: string, rows: (string | number)[][]): string =>
  `\ufeff${[header, ...rows.map((cells) => cells.join(","))].join("\r\n")}\r\n`;

const money = (billionths: number): string => (billionths / NANO).toFixed(6);

/** Figures that the agent did not report are left empty. */
export function usageCsv(rows: readonly UsageRow[]): string {
  const grouped = groupRows(rows, ({ day, project, model, provider, agent }) =>
    [day, project, model, provider, agent].join("\0"),
  );
  const lines = grouped
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, row]) => {
      const cost = row.unpriced > 0 && row.cost === 0 ? "" : money(row.cost);
      const figures = [row.input, row.output, row.cacheRead, row.cacheWrite, cost];
      return [
        row.day,
        textCell(row.project),
        textCell(row.model),
        row.answers,
        row.unknown,
        ...figures.map((figure) => (hasFigures(row) ? figure : "")),
        textCell(row.provider),
        textCell(row.agent),
        row.estimate ? money(row.estimate) : "",
      ];
    });
  return csv(USAGE_HEADER, lines);
}

export const toolsCsv = (uses: readonly ToolUse[]): string =>
  csv(
    "tool,calls,failed_calls",
    uses.map(({ name, calls, failed }) => [textCell(name), calls, failed]),
  );
