// The checklist of a new install. Each step ticks itself.

import { agentWith } from "../sources/agents";
import type { Overview } from "./overview";
import type { Verdict } from "./problem";
import { engineProblems, memoryProblem } from "./server-problems";

export const FIRST_STEPS_KEY = "first steps";

export interface FirstStep {
  /** Public, as `data-step`. */
  id: "agent" | "paired" | "server" | "committed";
  label: string;
  done: boolean;
  /** What was found. Shown once the step is done. */
  note?: string;
  /** What to do. Shown until the step is done. */
  todo: Verdict;
}

const hint = (sentence: string): Verdict => ({ level: "info", sentence });

const ofCompanion = (agents: string[]): FirstStep[] => [
  { id: "agent", label: "Agent found", done: true, note: agents.join(", "), todo: hint("") },
  { id: "paired", label: "Paired", done: true, note: "The companion needs no pairing", todo: hint("") },
];

function ofEngines(overview: Overview): FirstStep[] {
  const { engines, unpaired } = overview;
  const connected = engines.find(({ state, heardAt, problem }) => state === "ok" || (heardAt && problem !== "auth"));
  const watched = overview.companion?.folders?.filter(({ exists }) => exists) ?? [];
  if (!connected && watched.length > 0) return ofCompanion(watched.map(({ format }) => agentWith(format).agent));
  const found = connected ?? unpaired[0] ?? engines.find(({ format }) => format);
  const { agent, server } = agentWith(found?.format);
  const problem = engineProblems(overview)[0] ?? hint("Looking for it…");
  return [
    {
      id: "agent",
      label: "Agent found",
      done: !!found,
      note: connected?.version ? `${agent} ${connected.version}` : server?.name,
      todo: problem,
    },
    {
      id: "paired",
      label: "Paired",
      done: !!connected,
      note: server?.pairing ? undefined : `${server?.name} needs no pairing`,
      todo: found ? problem : hint("OpenCode 2 lets Keptlog in by a link. OpenCode 1 needs none."),
    },
  ];
}

function howToCommit({ totals, config }: Overview): Verdict {
  if (totals.pending === 0) return hint("Say something to your agent.");
  return hint(
    config.connection ? "Press Flush now, or close the session's tab." : "Connect a server, then press Flush now.",
  );
}

/** Empty once a message has been committed, or the checklist was dismissed. */
export function firstSteps(overview: Overview): FirstStep[] {
  const { totals, dismissed, config, memory } = overview;
  if (totals.committed > 0 || dismissed.includes(FIRST_STEPS_KEY)) return [];
  return [
    ...ofEngines(overview),
    {
      id: "server",
      label: "Server connected",
      done: !!config.connection && memory.state === "ok",
      note: `OpenViking ${memory.version}`,
      todo: memoryProblem(overview) ?? hint("Connecting…"),
    },
    { id: "committed", label: "First message committed", done: false, todo: howToCommit(overview) },
  ];
}
