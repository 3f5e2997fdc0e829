import type { UsageRow } from "../transcript/usage";

const HEADER =
  "day,project,model,answers,answers_without_figures,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens,cost_usd";

/** An apostrophe makes a spreadsheet take as text what it would run, also where it splits cells at ";" or a tab. */
function textCell(text: string): string {
  const defused = text.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g, "$1'").replace(/^[\t\r]/, "'$&");
  return `"${defused.replaceAll('"', '""')}"`;
}

/** Figures that the engine did not give stay empty. The byte-order mark tells Excel that it is UTF-8. */
export function usageCsv(rows: readonly UsageRow[]): string {
  const lines = rows.map((row) => {
    const figures = [row.input, row.output, row.cacheRead, row.cacheWrite, row.cost.toFixed(6)];
    const known = row.unknown < row.answers;
    return [
      row.day,
      textCell(row.project),
      textCell(row.model),
      row.answers,
      row.unknown,
      ...figures.map((n) => (known ? n : "")),
    ].join(",");
  });
  return `\ufeff${[HEADER, ...lines].join("\r\n")}\r\n`;
}
