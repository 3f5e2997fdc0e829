// Says what is left to do before an agent is recorded.
import type { JSX } from "preact";
import { AGENTS } from "../../lib/sources/agents";
import { companionProblem } from "../../lib/status/companion";
import { FIRST_ADVICE, isUntouchedDefault } from "../../lib/status/engines";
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
        <strong>{agents.join(" and ")}:</strong> Keptlog records through a small program, the companion. Without Node,{" "}
        <ImportLink /> instead.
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
  const engines = overview.engines.filter((engine) => !isUntouchedDefault(engine));
  const problem =
    overview.unpaired.length + engines.length > 0 && engineProblems({ ...overview, engines, companion: undefined })[0];
  if (problem)
    return (
      <div class="advice">
        <Advised advice={problem}>{problem.remedy && <RemedyButton remedy={problem.remedy} />}</Advised>
      </div>
    );
  return (
    <>
      <p>
        <strong>OpenCode 2:</strong> run <Command text="opencode pair" /> and <a href="#engines">enter its link</a>.
      </p>
      <p>
        <strong>OpenCode 1:</strong> start it with <Command text={FIRST_ADVICE.otherwise?.command ?? ""} />
      </p>
    </>
  );
}

export const isFileBasedAgent = (name: string): boolean => AGENTS.some(({ agent, jsonl }) => agent === name && jsonl);
