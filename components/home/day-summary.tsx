// One day's work, by project. Each figure links to what it counts.
import { Fragment, type JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { shortPath } from "../../lib/format/units";
import { type MemoryChangeRow, titleOfMemory } from "../../lib/memories/model/memory";
import { onlyProject, quotable } from "../../lib/query/project-key";
import { titleOf } from "../../lib/transcript/session";
import type { DayActivity, ProjectDay } from "../../lib/usage/day-summary";
import { addDays, dayOf, isDay, startOf } from "../../lib/usage/days";
import { hasCost } from "../../lib/usage/format-cost";
import { rangeQuery } from "../../lib/usage/ranges";
import { useLast, useNow } from "../../lib/view/live";
import { dayLink, memoryLink, pageLink, sessionLink } from "../../lib/view/routes";
import { projectName } from "../sessions/list-rows";
import { IconButton } from "../ui/buttons";
import { CatchingUp } from "../usage/catching-up";
import { Money } from "../usage/money";
import { useDaySummary } from "./use-day-summary";

const SESSIONS_SHOWN = 6;
const MEMORIES_SHOWN = 8;

const searchLink = (scope: string, what: string): string => pageLink("search", `${scope} ${what} -within:copy`);

/** `scope` is the search query for the messages that the figures count. */
function figuresOf({ turns, files, failedCommands }: DayActivity, scope: string): JSX.Element[] {
  const figures: [count: number, text: string, what: string][] = [
    [turns, plural(turns, "turn"), "has:prompt"],
    [files.size, `${plural(files.size, "file")} changed`, "has:edit"],
    [failedCommands, plural(failedCommands, "failed command"), "has:failed-command"],
  ];
  return figures.flatMap(([count, text, what]) =>
    count > 0 ? (
      <a key={what} href={searchLink(scope, what)}>
        {text}
      </a>
    ) : (
      []
    ),
  );
}

const Dotted = ({ children }: { children: (JSX.Element | false)[] }): JSX.Element => (
  <p class="figures">
    {children.filter(Boolean).map((child, i) => (
      <Fragment key={i}>
        {i > 0 && " · "}
        {child}
      </Fragment>
    ))}
  </p>
);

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

function Project({ project, day }: { project: ProjectDay; day: string }): JSX.Element {
  const { home, sessionCount, sessions, usage, learned, recalled } = project;
  const days = rangeQuery({ first: day, last: day });
  const scope = `${onlyProject(home)} ${days}`;
  const allSessions = searchLink(scope, "-within:subagent");
  const shown = sessions.slice(0, SESSIONS_SHOWN);
  return (
    <li class="stack">
      <div class="row wrap">
        <h3 title={home}>{projectName(home)}</h3>
        <code class="grow clip dim">{shortPath(home, 40)}</code>
        <Dotted>
          {[
            sessionCount > 0 && (
              <a key="sessions" href={allSessions}>
                {plural(sessionCount, "session")}
              </a>
            ),
            ...figuresOf(project, scope),
            hasCost(usage) && (
              <a key="cost" href={pageLink("usage", scope)}>
                <Money usage={usage} />
              </a>
            ),
          ]}
        </Dotted>
      </div>
      <ul class="plain">
        {shown.map((own) => (
          <li key={own.session.id} class="row wrap">
            <a class="grow clip title" dir="auto" href={sessionLink(own.session.id)}>
              {titleOf(own.session)}
            </a>
            <Dotted>{figuresOf(own, `session:"${quotable(own.session.id)}" ${days}`)}</Dotted>
          </li>
        ))}
        {sessionCount > shown.length && (
          <li>
            <a href={allSessions}>{plural(sessionCount - shown.length, "more session")}</a>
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

function nameOfDay(day: string, today: string): string {
  if (day === today) return "Today";
  return day === addDays(today, -1)
    ? "Yesterday"
    : new Date(startOf(day)).toLocaleDateString(undefined, { dateStyle: "full" });
}

/** `asked` is the day in the URL, if there is one. */
export function DaySummaryView({ asked }: { asked: string }): JSX.Element {
  const today = dayOf(useNow());
  const digest = useLast(useDaySummary(isDay(asked) ? asked : undefined, today));
  const day = digest?.day ?? today;
  const [before, after] = [digest?.before, digest?.after ?? (day < today ? today : undefined)];
  const go = (to: string | undefined): void => void (to && isDay(to) && (location.hash = dayLink(to)));
  return (
    <section class="stack digest" aria-label="Digest" data-day={digest?.day}>
      <div class="row">
        <h2 class="grow">{nameOfDay(day, today)}</h2>
        <IconButton icon="left" label="Earlier day" disabled={!before} onClick={() => go(before)} />
        <input type="date" aria-label="Day" value={day} onChange={(event) => go(event.currentTarget.value)} />
        <IconButton icon="right" label="Later day" disabled={!after} onClick={() => go(after)} />
      </div>
      {digest?.isCatchingUp && <CatchingUp />}
      {digest?.projects.length === 0 && !digest.isCatchingUp && (
        <p class="empty">
          {(before ?? digest.after)
            ? "No session was active on this day."
            : "Each day's sessions, changed files, cost and memories will show here."}
        </p>
      )}
      <ul class="plain">
        {digest?.projects.map((project) => (
          <Project key={project.home} project={project} day={day} />
        ))}
      </ul>
    </section>
  );
}
