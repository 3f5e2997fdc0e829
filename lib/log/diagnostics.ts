import { isLoopback } from "../settings/address";
import type { LogRow } from "./codes";
import type { Overview } from "./verdict";

export interface Surroundings {
  version: string;
  browser: string;
  sessions: number;
  outbox: number;
}

/** For a bug report. Built from a list of what is safe: no text, title, folder, pattern, key or remote host. */
export function diagnostics(
  { config, totals, engines, unused, memory, storageProblem }: Overview,
  around: Surroundings,
  logs: LogRow[],
): string {
  const { paused, sendToolOutput, sendSubagents, localProjects, maskPatterns, logLimit, delays } = config.settings;
  const where = (url: string): string =>
    isLoopback(url) ? new URL(url).origin : `remote, over ${new URL(url).protocol.slice(0, -1)}`;
  const { pending, committed, local } = totals;
  const report = {
    ...around,
    messages: { pending, committed, local },
    storage: storageProblem ? "failing" : "ok",
    engines: [...engines, ...unused].map(({ url, state, problem, version, unknownEvents }) => ({
      address: where(url),
      state,
      problem,
      version,
      unknownEvents,
    })),
    memory: config.connection && {
      address: where(config.connection.url),
      state: memory.state,
      problem: memory.problem,
      version: memory.version,
    },
    settings: {
      paused,
      sendToolOutput,
      sendSubagents,
      localProjects: localProjects.length,
      chosenProjects: config.settings.onlyChosen && config.settings.chosenProjects.length,
      maskPatterns: maskPatterns.length,
      brokenRules: config.brokenRules?.length,
      logLimit,
      delays,
    },
    log: logs.map(({ time, code, count }) => `${new Date(time).toISOString()} ${code}${count > 1 ? ` ×${count}` : ""}`),
  };
  return JSON.stringify(report, null, 2);
}
