import { textField } from "../connection/fields";
import { iso } from "../format/units";
import type { LogRow } from "../log/codes";
import { isLoopback } from "../settings/address";
import { allAlerts } from "./alerts/list";
import type { Overview } from "./overview";
import { verdictAttribute } from "./problem";
import { verdictOf } from "./verdict";

export interface Environment {
  version: string;
  browser: string;
  sessions: number;
  outbox: number;
}

const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");

/**
 * The report for "Copy diagnostics". It is built from an allowlist, and has no text, title, folder, pattern, key or
 * remote host.
 */
export function diagnostics(overview: Overview, environment: Environment, logs: LogRow[]): string {
  const { config, totals, engines, unused, unpaired, memory, storageProblem, fault, dismissed, postponed } = overview;
  const { companion } = overview;
  const numbers = new Map<string, number>();
  /**
   * Replaces session ids with numbers, so that the report shows which rows belong together without revealing the ids.
   */
  const alias = (id: string | undefined): string | undefined =>
    id && `session ${numbers.set(id, numbers.get(id) ?? numbers.size + 1).get(id)}`;
  const { paused, answersAgents, sendToolOutput, sendSubagents, localProjects, maskPatterns, logLimit, delays } =
    config.settings;
  const where = (url: string): string =>
    isLoopback(url) ? new URL(url).origin : `remote, over ${new URL(url).protocol.slice(0, -1)}`;
  const { pending, committed, local } = totals;
  const report = {
    ...environment,
    verdict: verdictAttribute(verdictOf(overview)),
    needs: allAlerts(overview).map(({ kind, key, since, sessionId }) =>
      words(iso(since), kind, alias(sessionId), dismissed.includes(key) && "dismissed"),
    ),
    keepsFailing: fault !== undefined,
    heldUp: postponed.map(({ sessionId, messageIds, failure }) =>
      words(alias(sessionId), `${messageIds.length} messages`, `${failure?.count} failures`),
    ),
    messages: { pending, committed, local },
    storage: storageProblem ? "failing" : "ok",
    engines: [...engines, ...unused].map(({ url, state, problem, version, unlisted, unknownEvents }) => ({
      address: where(url),
      state,
      problem,
      version,
      listingFails: unlisted !== undefined,
      unknownEvents,
    })),
    unpaired: unpaired.map(({ format }) => format),
    companion: companion && {
      state: companion.state,
      problem: companion.problem,
      version: companion.version,
      found: companion.folders?.flatMap(({ format, exists }) => (exists ? format : [])),
      isOutdated: companion.isOutdated,
      backupFails: overview.backup?.failure !== undefined,
      backlog: companion.backlog,
      readingFails: companion.unread !== undefined,
    },
    memory: config.connection && {
      address: where(config.connection.url),
      state: memory.state,
      problem: memory.problem,
      version: memory.version,
    },
    settings: {
      paused,
      answersAgents,
      sendToolOutput,
      sendSubagents,
      localProjects: localProjects.length,
      chosenProjects: config.settings.onlyChosen && config.settings.chosenProjects.length,
      maskPatterns: maskPatterns.length,
      brokenRules: config.brokenRules?.length,
      logLimit,
      delays,
    },
    log: logs.map(({ time, code, count, sessionId, details }) =>
      words(
        iso(time),
        code,
        count > 1 && `×${count}`,
        alias(sessionId),
        code === "internal.error" && textField(details, "where"),
      ),
    ),
  };
  return JSON.stringify(report, null, 2);
}
