// The status as the `keptlog` command gives it. An agent can run that command, so it quotes no session, memory or rule.

import type { TerminalProblem, TerminalStatus } from "../connection/terminal-protocol";
import type { Overview } from "./overview";
import { type Remedy, type Verdict, verdictAttribute } from "./problem";
import { recordedAgents } from "./summary";
import { problemsOf, verdictOf } from "./verdict";

/** Home lists whatever concerns one session, and has the button for each of the other remedies. */
const pathFor = (remedy: Remedy): string =>
  remedy.kind === "settings" ? `options.html#${remedy.section}` : "sessions.html#/";

/** `origin` is the extension's, and `mask` hides secrets in a server's error message. */
export const forTerminal = (
  { level, sentence, unquoted = sentence, command, otherwise, remedy }: Verdict,
  origin: string,
  mask: (text: string) => string,
): TerminalProblem => ({
  level: level === "ok" ? "info" : level,
  sentence: mask(unquoted),
  command,
  otherwise,
  page: remedy && `${origin}/${pathFor(remedy)}`,
});

/** Problems that read the same are listed once, with their number. */
function grouped(problems: TerminalProblem[]): TerminalProblem[] {
  return [...new Map(problems.map((problem) => [problem.sentence, problem])).values()].map((problem) => {
    const times = problems.filter(({ sentence }) => sentence === problem.sentence).length;
    return times > 1 ? { ...problem, sentence: `${problem.sentence} (${times} times)` } : problem;
  });
}

export function terminalStatus(
  overview: Overview,
  { version, origin, backupTasks }: { version: string; origin: string; backupTasks: number },
  mask: (text: string) => string,
): TerminalStatus {
  const { config, totals, engines, unused, memory, backup } = overview;
  const found = problemsOf(overview);
  const [verdict, problems] = [verdictOf(overview, found), grouped(found.map((one) => forTerminal(one, origin, mask)))];
  const [{ backUpAutomatically, paused }, { brokenRules = [] }] = [config.settings, config];
  return {
    version,
    verdict: verdictAttribute(verdict),
    sentence: problems[0]?.sentence ?? verdict.sentence,
    problems,
    recording: recordedAgents(overview),
    messages: { pending: totals.pending, committed: totals.committed, local: totals.local },
    engines: [...engines, ...unused].map(({ url, format, problem }) => ({
      url,
      isPaired: !!format && problem !== "auth",
    })),
    server: config.connection
      ? {
          url: config.connection.url,
          isConnecting: memory.state === "unknown",
          isDelivering: memory.state === "ok" && !paused && brokenRules.length === 0,
        }
      : undefined,
    answersAgents: config.settings.answersAgents,
    backup:
      backUpAutomatically && backup?.folder
        ? { folder: backup.folder, savedAt: backup.savedAt, waiting: backupTasks, isFailing: !!backup.failure }
        : undefined,
  };
}
