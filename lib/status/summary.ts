// The status in a few words, for the bar at the top of every page.

import { plural } from "../format/plural";
import { agentWith } from "../sources/agents";
import { activeAlerts } from "./alerts/list";
import type { Overview } from "./overview";
import type { Verdict } from "./problem";
import { verdictOf } from "./verdict";

/** The names of the agents that are being recorded now. */
export function recordedAgents({ engines, companion }: Overview): string[] {
  const folders = companion?.state === "ok" ? (companion.folders ?? []) : [];
  const sources = [...engines.filter(({ state }) => state === "ok"), ...folders.filter(({ exists }) => exists)];
  return [...new Set(sources.map(({ format }) => agentWith(format).agent))];
}

function describeRecording(agents: string[]): string {
  if (agents.length === 0) return "Not recording yet";
  return `Recording ${agents.length === 1 ? agents[0] : plural(agents.length, "agent")}`;
}

export function statusSummary(overview: Overview): Verdict & { label: string } {
  const verdict = verdictOf(overview);
  if (verdict.level === "ok" || verdict.level === "info")
    return { ...verdict, label: describeRecording(recordedAgents(overview)) };
  const count = activeAlerts(overview).length;
  const ofAlerts = count > 0 ? `${plural(count, "thing needs", "things need")} you` : "See the status";
  return { ...verdict, label: verdict.label ?? ofAlerts };
}
