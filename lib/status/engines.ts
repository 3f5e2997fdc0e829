// Explains the engines' statuses to the user.

import { type CompanionStatus, hasFoundAgent } from "../connection/companion-status";
import type { Advice, EngineStatus, ServerProblem, UnpairedService } from "../connection/health";
import { isLoopback } from "../settings/address";
import { DEFAULT_ENGINE } from "../settings/settings";
import { agentWith } from "../sources/agents";

/** Whether this is the default address of a new install, and no engine has ever responded there. */
export const isUntouchedDefault = ({ url, format, problem }: EngineStatus): boolean =>
  url === DEFAULT_ENGINE && format === undefined && (problem ?? "unreachable") === "unreachable";

/** Whether an engine that is off should be ignored, because the user evidently runs another kind of agent instead. */
export function isUnused(
  status: EngineStatus,
  all: readonly EngineStatus[],
  unpaired: readonly UnpairedService[],
  companion?: CompanionStatus,
): boolean {
  if (status.state === "ok" || (status.problem ?? "unreachable") !== "unreachable") return false;
  const isFollowing = companion?.state === "ok" && hasFoundAgent(companion);
  // A user who has turned the companion on and never had an engine is told only about the companion's problems.
  if (isUntouchedDefault(status) ? isFollowing || companion?.state === "down" : isFollowing && status.format)
    return true;
  const running = [...all.filter(({ state, problem }) => state === "ok" || problem === "auth"), ...unpaired];
  if (isUntouchedDefault(status)) return all.some((other) => other !== status && other.format) || unpaired.length > 0;
  return status.format !== undefined && running.length > 0 && running.every(({ format }) => format !== status.format);
}

/** The advice for an engine that cannot be used. `format` is that of the source which last recognised it. */
export function engineAdvice({
  url,
  problem = "unreachable",
  detail = "",
  format,
}: {
  url: string;
  problem?: ServerProblem;
  detail?: string;
  format?: string;
}): Advice {
  const { host, port } = new URL(url);
  const { agent, server } = agentWith(format);
  switch (problem) {
    case "unreachable": {
      const absent = `Nothing is being recorded: ${agent} is not running at ${host}.`;
      if (!isLoopback(url) || !server) return { sentence: `${absent} Check the address, and that it is running.` };
      const remedy = server.whenAbsent(port || "80");
      return { ...remedy, sentence: `${absent} ${remedy.sentence}` };
    }
    case "failing":
      return {
        sentence: `${agent} at ${host} is running, but cannot be recorded. ${detail.replace(/\.$/, "")}. See its own log, or restart it.`,
      };
    case "auth":
      return server?.whenRefused(detail, host) ?? { sentence: detail };
    case "permission":
      return { sentence: `The browser does not let Keptlog reach ${agent} at ${host}. Allow access to it.` };
    case "wrong-server":
      return { sentence: `${host} answers, but is not an OpenCode server. Correct the address.` };
  }
}

/** The advice for an install that has never reached an engine, which covers both versions of OpenCode. */
export const FIRST_ADVICE: Advice = {
  sentence:
    "Nothing is being recorded: OpenCode is not running. For OpenCode 2, run this, and paste its link into the settings.",
  command: "opencode pair",
  otherwise: {
    sentence: "OpenCode 1 needs a port instead:",
    command: `opencode --port ${new URL(DEFAULT_ENGINE).port}`,
  },
};

export function unpairedAdvice({ url, format }: UnpairedService): Advice {
  const { server } = agentWith(format);
  return {
    sentence: `${server?.name} is running at ${new URL(url).host}, and is not recorded until you pair it. Run this, and paste its link into “Pairing link” in the settings.`,
    command: server?.pairing?.command,
  };
}

/** Undefined unless the engine is newer than any that Keptlog was tested with. */
export function untestedNote({ version, format }: { version?: string; format?: string }): string | undefined {
  const { agent, server } = agentWith(format);
  if (!version || !server || !/^\d/.test(version) || version.localeCompare(server.tested, "en", { numeric: true }) <= 0)
    return undefined;
  return `${agent} ${version} is newer than ${server.tested}, which Keptlog was tested with. It is recorded, and anything new is kept and shown as unknown.`;
}
