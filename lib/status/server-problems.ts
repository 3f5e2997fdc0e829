// The problems with the engines, or the memory server, as a whole.

import type { EngineStatus } from "../connection/health";
import { agentWith } from "../sources/agents";
import { companionProblem } from "./companion";
import { engineAdvice, FIRST_ADVICE, isUntouchedDefault, unpairedAdvice } from "./engines";
import { memoryAdvice } from "./memory-advice";
import type { Overview } from "./overview";
import { openSettings, type Verdict } from "./problem";

const ENTER_LINK = openSettings("engines", "Enter the link");

function whenDown(status: EngineStatus, othersWork: boolean): Verdict {
  const { url, format, problem = "unreachable" } = status;
  const advice = engineAdvice(status);
  if (isUntouchedDefault(status))
    return { level: "warn", label: "No agent found yet", ...FIRST_ADVICE, remedy: ENTER_LINK };
  if (problem === "permission") return { level: "error", ...advice, remedy: { kind: "allow", url } };
  if (problem === "failing") return { level: "error", ...advice };
  if (problem !== "unreachable") return { level: "error", ...advice, remedy: openSettings("engines") };
  const label = `${agentWith(format).agent} is not running`;
  return {
    level: "warn",
    label,
    ...advice,
    ...(othersWork && { sentence: `${label} at ${new URL(url).host}.` }),
  };
}

function whenUnlisted({ url, format, unlisted }: EngineStatus): Verdict[] {
  const sentence = `Some sessions may be missed: ${agentWith(format).agent} at ${new URL(url).host} does not list them. ${unlisted}. See its own log.`;
  return unlisted ? [{ level: "warn", sentence }] : [];
}

export function engineProblems({ engines, unpaired, companion }: Overview): Verdict[] {
  const working = engines.filter(({ state }) => state === "ok");
  const none: Verdict = {
    level: "warn",
    label: "Not recording",
    sentence: "Nothing is being recorded: no address of OpenCode is set.",
    remedy: openSettings("engines", "Add an address"),
  };
  return [
    ...unpaired.map(
      (service): Verdict => ({
        level: "warn",
        label: "OpenCode is not paired",
        ...unpairedAdvice(service),
        remedy: ENTER_LINK,
      }),
    ),
    ...(engines.length + unpaired.length === 0 && !companion ? [none] : []),
    // The engine that responded most recently is the one that the user runs, so it comes first.
    ...engines
      .filter(({ state }) => state === "down")
      .sort((a, b) => (b.heardAt ?? 0) - (a.heardAt ?? 0))
      .map((engine) => whenDown(engine, working.length > 0 || companion?.state === "ok")),
    ...working.flatMap(whenUnlisted),
    ...[companionProblem(companion)].filter((problem) => !!problem),
  ];
}

export function memoryProblem({ config: { connection }, memory }: Overview): Verdict | undefined {
  if (!connection)
    return {
      level: "info",
      sentence: "Messages are kept in this browser, and reach memory once you connect a server.",
      remedy: openSettings("memory", "Set up memory"),
    };
  if (memory.state !== "down") return undefined;
  const advice = { label: "Memory is unavailable", ...memoryAdvice({ ...memory, url: connection.url }) };
  if (memory.problem === "permission")
    return { level: "error", ...advice, remedy: { kind: "allow", url: connection.url } };
  const isInSettings = !advice.command && memory.problem !== "failing";
  return { level: "error", ...advice, remedy: isInSettings ? openSettings("memory") : undefined };
}
