// A period's work, by project. Each figure links to what it counts.
import type { JSX } from "preact";
import type { Activity, ProjectActivity } from "../../lib/activity/model/summary";
import { plural } from "../../lib/format/plural";
import { projectName } from "../../lib/format/project-name";
import { number } from "../../lib/format/units";
import { type MemoryChangeRow, titleOfMemory } from "../../lib/memories/model/memory";
import { onlyProject, quotable } from "../../lib/query/project-key";
import { agentWith } from "../../lib/sources/agents";
import { isFork, titleOf } from "../../lib/transcript/session";
import type { DayRange } from "../../lib/usage/days";
import { hasCost } from "../../lib/usage/format-cost";
import { rangeQuery } from "../../lib/usage/ranges";
import { memoryLink, pageLink, sessionLink } from "../../lib/view/routes";
import { Money } from "../usage/money";

const MEMORIES_SHOWN = 8;

const searchLink = (scope: string, what: string): string => pageLink("search", `${scope} ${what} -within:copy`);

/** `scope` is the search query for the messages that the figures count. */
function Figures({ activity, scope, costLink }: { activity: Activity; scope: string; costLink: string }): JSX.Element {
  const { turns, files, failedCommands, usage } = activity;
  const figures: [count: number, text: string, title: string, what: string][] = [
    [turns, plural(turns, "turn"), "Prompts", "has:prompt"],
    [files.size, plural(files.size, "file"), "Files changed", "has:edit"],
    [failedCommands, `${number(failedCommands)} failed`, "Failed commands", "has:failed-command"],
  ];
  return (
    <>
      {figures.map(([count, text, title, what]) => (
        <span key={what} class="figure">
          {count > 0 && (
            <a href={searchLink(scope, what)} title={title}>
              {text}
            </a>
          )}
        </span>
      ))}
      <span class="figure">
        {hasCost(usage) && (
          <a href={costLink}>
            <Money usage={usage} />
          </a>
        )}
      </span>
    </>
  );
}

const SIGNS: Partial<Record<MemoryChangeRow["change"], [sign: string, word: string]>> = {
  added: ["+", "learned"],
  deleted: ["−", "removed"],
};

function Memories({
  summary,
  items,
  open,
}: {
  summary: string;
  items: { uri: string; title: string; change?: MemoryChangeRow["change"] }[];
  open: boolean;
}): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <details open={open}>
      <summary>{summary}</summary>
      <div class="row wrap turn-memories">
        {items.map(({ uri, title, change }) => {
          const [sign, word] = change ? (SIGNS[change] ?? ["~", "changed"]) : [];
          return (
            <a key={uri} class="clip" href={memoryLink(uri)} data-memory-uri={uri} title={word && `${word}: ${title}`}>
              {sign && (
                <span role="img" aria-label={word}>
                  {sign}{" "}
                </span>
              )}
              {title}
            </a>
          );
        })}
      </div>
    </details>
  );
}

function Project({ project, days }: { project: ProjectActivity; days: string }): JSX.Element {
  const { home, sessionCount, sessions, learned, recalled } = project;
  const scope = `${onlyProject(home)} ${days}`;
  const allSessions = searchLink(scope, "-within:subagent -within:program");
  return (
    <li class="stack">
      <div class="work">
        <div class="row">
          <h4 class="clip" title={home}>
            {projectName(home)}
          </h4>
          {sessionCount > 0 && (
            <a class="tag more" href={allSessions}>
              {plural(sessionCount, "session")}
            </a>
          )}
        </div>
        <Figures activity={project} scope={scope} costLink={pageLink("usage", scope)} />
      </div>
      <ul class="plain">
        {sessions.map(({ session, ...activity }) => (
          <li key={session.id} class="work">
            <div class="row">
              <a class="clip title" dir="auto" href={sessionLink(session.id)} data-session-id={session.id}>
                {titleOf(session)}
              </a>
              {isFork(session) && <span class="chip">fork</span>}
              <span class="tag caption">{agentWith(session.format).agent}</span>
            </div>
            <Figures
              activity={activity}
              scope={`session:"${quotable(session.id)}" ${days}`}
              costLink={sessionLink(session.id)}
            />
          </li>
        ))}
        {sessionCount > sessions.length && (
          <li>
            <a class="more" href={allSessions}>
              {plural(sessionCount - sessions.length, "more session")}
            </a>
          </li>
        )}
      </ul>
      <Memories
        summary={`${plural(learned.size, "memory", "memories")} learned or changed`}
        open={learned.size <= MEMORIES_SHOWN}
        items={Array.from(learned.values(), (change) => ({ ...change, title: titleOfMemory(change) }))}
      />
      <Memories
        summary={`${plural(recalled.size, "memory", "memories")} recalled`}
        open={false}
        items={Array.from(recalled, ([uri, title]) => ({ uri, title }))}
      />
    </li>
  );
}

export function Projects({ projects, range }: { projects: ProjectActivity[]; range: DayRange }): JSX.Element {
  return (
    <section class="stack projects" aria-label="Projects">
      <h3>Projects</h3>
      <ul class="plain card divided">
        {projects.map((project) => (
          <Project key={project.home} project={project} days={rangeQuery(range)} />
        ))}
      </ul>
    </section>
  );
}
