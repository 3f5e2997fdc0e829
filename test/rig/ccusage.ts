// ccusage, from the project's own install, as a second opinion on what sessions cost.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../../scripts/tools.ts";

export interface PeerUsage {
  input: number;
  output: number;
  cacheRead: number;
  dollars: number;
}

/** The totals for one agent's sessions in a scratch home, at the prices that ccusage carries. */
export function ccusageOf(agent: "claude" | "codex", home: string): PeerUsage {
  const args = [join(ROOT, "node_modules/ccusage/src/cli.js"), agent, "daily", "--json", "--offline"];
  const { totals } = JSON.parse(
    execFileSync(process.execPath, args, { cwd: home, env: { HOME: home }, encoding: "utf8" }),
  );
  return {
    input: totals.inputTokens,
    output: totals.outputTokens,
    cacheRead: totals.cacheReadTokens,
    dollars: totals.totalCost ?? totals.costUSD,
  };
}
