import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import type { HistoryProject } from "../../lib/service/commands/types";
import { useCommands } from "../../lib/view/app";
import { type HistoryJob, useHistoryJob, useTombstoneCount } from "../../lib/view/status";
import { ActionButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { Notice } from "../ui/notice";
import { ProgressBar } from "../ui/progress-bar";

function Progress({ job: { total, done, failed, state } }: { job: HistoryJob }): JSX.Element {
  const commands = useCommands();
  const count = `${number(done)} of ${plural(total, "session")}`;
  if (state === "running") {
    return (
      <div class="row">
        <ProgressBar label="Import" done={done + failed.length} total={total} />
        <span>{count}</span>
        <ActionButton work={() => commands.cancelHistory()}>Cancel</ActionButton>
      </div>
    );
  }
  return (
    <Notice tone={failed.length > 0 ? "warn" : "ok"} live>
      <p>{state === "cancelled" ? `Cancelled after importing ${count}.` : `Imported ${count}.`}</p>
      {failed.length > 0 && (
        <ul class="plain choices">
          {failed.map(({ sessionId, title, reason }) => (
            <li key={sessionId}>
              {title}: {reason}
            </li>
          ))}
        </ul>
      )}
    </Notice>
  );
}

function Chooser({ projects, onStarted }: { projects: HistoryProject[]; onStarted: () => void }): JSX.Element {
  const commands = useCommands();
  const forgotten = useTombstoneCount();
  const [chosen, setChosen] = useState(projects);
  if (projects.length === 0)
    return (
      <Notice tone="ok" live>
        Nothing is left to import.
        {!!forgotten && ` What was deleted or pruned here, of ${plural(forgotten, "session")}, is not brought back.`}
      </Notice>
    );
  const sessions = chosen.reduce((sum, project) => sum + project.sessions, 0);
  return (
    <>
      <Check checked={chosen.length === projects.length} onChange={(all) => setChosen(all ? projects : [])}>
        All projects
      </Check>
      <div class="stack choices">
        {projects.map((project) => (
          <Check
            key={project.directory}
            checked={chosen.includes(project)}
            onChange={(on) => setChosen(on ? [...chosen, project] : chosen.filter((other) => other !== project))}
          >
            <code>{project.directory}</code> <span class="dim">{plural(project.sessions, "session")}</span>
          </Check>
        ))}
      </div>
      <Notice tone="warn">
        To read a session, OpenCode 1 loads its project and runs that project's plugins, so leave out any project that
        you do not trust. OpenCode 2 does not.
      </Notice>
      <div class="row wrap">
        <ActionButton
          class="primary"
          disabled={sessions === 0}
          work={() => commands.importHistory(chosen.map((project) => project.directory)).then(onStarted)}
        >
          Import {plural(sessions, "session")}
        </ActionButton>
      </div>
    </>
  );
}

export function HistorySettings(): JSX.Element {
  const commands = useCommands();
  const job = useHistoryJob();
  const [projects, setProjects] = useState<HistoryProject[]>();
  return (
    <>
      <p class="dim">
        Sessions from before install are read only if you ask. They become searchable here, and stay here until you send
        them.
      </p>
      {job && !projects && <Progress job={job} />}
      {projects && <Chooser projects={projects} onStarted={() => setProjects(undefined)} />}
      {!projects && job?.state !== "running" && (
        <div class="row wrap">
          <ActionButton work={() => commands.listHistory().then(setProjects)}>Import history…</ActionButton>
        </div>
      )}
    </>
  );
}
