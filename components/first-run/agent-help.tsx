// Says what is left to do before an agent is recorded.
import type { JSX } from "preact";
import { AGENTS } from "../../lib/sources/agents";
import { companionProblem } from "../../lib/status/companion";
import type { Overview } from "../../lib/status/overview";
import { engineProblems } from "../../lib/status/server-problems";
import { CompanionSwitch, ImportLink, InstallCompanion } from "../settings/companion-settings";
import { RemedyButton } from "../status/remedy-button";
import { Advised, Command } from "../ui/notice";

export function CompanionHelp({
  agents,
  overview: { companion },
}: {
  agents: string[];
  overview: Overview;
}): JSX.Element {
  if (companion?.state === "ok")
    return <p>The companion is running. It records {agents.join(" and ")} from your first prompt there.</p>;
  return (
    <>
      <p>
        A small program, the companion, lets Keptlog record {agents.join(" and ")}. Without Node, <ImportLink />{" "}
        instead.
      </p>
      <InstallCompanion />
      {companion && companion.problem !== "absent" && <p class="warn">{companionProblem(companion)?.sentence}</p>}
      {(!companion || companion.problem === "restart") && (
        <div class="row wrap">
          <CompanionSwitch section="start" status={companion} />
        </div>
      )}
    </>
  );
}

export function EngineHelp({ overview }: { overview: Overview }): JSX.Element {
  const [problem] = engineProblems({
    ...overview,
    companion: undefined,
    engines: [...overview.engines, ...overview.unused],
  });
  if (!problem) return <p class="dim">Looking for it…</p>;
  return (
    <>
      <div class="advice">
        <Advised advice={problem}>{problem.remedy && <RemedyButton remedy={problem.remedy} />}</Advised>
      </div>
      {overview.companion?.state === "ok" && overview.unpaired.length > 0 && (
        <p>
          If you have the command, <Command text="keptlog setup" /> pairs it for you.
        </p>
      )}
    </>
  );
}

export const isFileBasedAgent = (name: string): boolean => AGENTS.some(({ agent, jsonl }) => agent === name && jsonl);
