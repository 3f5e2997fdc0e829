// The label of each setting on the settings page, and in validation errors.
import type { Delays, Settings } from "./settings";

export const LABELS: Record<Exclude<keyof Settings, "delays"> | keyof Delays, string> = {
  engines: "Engine address",
  noticeUnpaired: "Warn me when OpenCode 2 runs unpaired",
  paused: "Pause delivery",
  sendToolOutput: "Send tool output",
  sendSubagents: "Send subagents' sessions",
  localProjects: "Projects kept local",
  onlyChosen: "Send only the projects that I choose",
  chosenProjects: "Projects to send",
  maskPatterns: "Also mask",
  vaultWords: "Words kept out of the vault",
  peers: "Project names in memory",
  wrappers: "Prompts in unknown wrappers",
  commitTokens: "Text in one commit, at most (tokens)",
  logLimit: "Log rows kept",
  savedFilters: "Saved filters",
  notify: "Show a desktop notification when something needs me",
  keepDays: "Remove sessions idle for more than (days)",
  keepSessions: "Keep at most (sessions)",
  idleMs: "Flush an idle session after",
  settleMs: "A finished message settles after",
  interruptedMs: "A silent answer is interrupted after",
  catchUpMs: "Check both servers every",
  silenceMs: "Replace a silent stream after",
  requestMs: "Give up on a request after",
  resendWaitMs: "Wait before sending again for",
  retryMs: "First retry after",
  retryMaxMs: "Longest pause between retries",
  extractionMs: "First ask about extraction after",
  auditMs: "Audit recent sessions every",
};

/** `path` locates the invalid value, such as `delays.idleMs` or `engines.0.url`. */
export function explainIssue(path: string, problem: string): string {
  const [key = ""] = path.replace(/^delays\./, "").split(".");
  return `“${Reflect.get(LABELS, key) ?? "Timing"}” ${problem}.`;
}
