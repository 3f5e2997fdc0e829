// A field of project rules, which shows the sessions that each rule covers while it is typed.

import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { chosenProblem, folderProblem } from "../../lib/privacy/folder-rule";
import { isChosenProject, keepsLocal } from "../../lib/privacy/projects";
import { LABELS } from "../../lib/settings/labels";
import { linesOf } from "../../lib/settings/list-draft";
import { type Session, titleOf } from "../../lib/transcript/session";
import { sessionLink } from "../../lib/view/routes";
import { Field } from "../ui/fields";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import type { Projects } from "./use-projects";

const MAX_NAMED = 50;

const isChosen: typeof keepsLocal = (rule, session, config) => isChosenProject([rule], session, config);

const KINDS = {
  local: {
    label: `${LABELS.localProjects}: one folder a line`,
    pick: "Add a recorded project",
    placeholder: "~/client-work",
    problemOf: folderProblem,
    covers: keepsLocal,
  },
  chosen: {
    label: `${LABELS.chosenProjects}: one folder a line`,
    pick: "Choose a recorded project",
    placeholder: "/home/you/shop",
    problemOf: chosenProblem,
    covers: isChosen,
  },
  shared: {
    label: `${LABELS.sharedProjects}: one folder a line`,
    pick: "Share a recorded project",
    placeholder: "/home/you/design-system",
    problemOf: chosenProblem,
    covers: isChosen,
  },
} satisfies Record<string, Record<string, unknown> & { covers: typeof keepsLocal }>;

function Coverage({ rule, problem, sessions }: { rule: string; problem?: string; sessions: Session[] }): JSX.Element {
  if (problem || sessions.length === 0)
    return (
      <p class={problem ? "error" : "warn"}>
        <Icon name={problem ? "error" : "warn"} /> <code>{rule}</code>{" "}
        {problem ?? "matches no recorded session. It will hold for any that it comes to match"}.
      </p>
    );
  const newest = sessions.toSorted((a, b) => b.activeAt - a.activeAt).slice(0, MAX_NAMED);
  return (
    <details>
      <summary>
        <code>{rule}</code> covers {plural(sessions.length, "session")}
      </summary>
      <ul class="plain choices covered">
        {newest.map((session) => (
          <li key={session.id}>
            <PageLink page="sessions" hash={sessionLink(session.id)}>
              {titleOf(session)}
            </PageLink>{" "}
            <span class="dim">{session.directory}</span>
          </li>
        ))}
        {sessions.length > MAX_NAMED && <li class="dim">and {sessions.length - MAX_NAMED} older</li>}
      </ul>
    </details>
  );
}

interface ProjectRulesProps {
  kind: keyof typeof KINDS;
  text: string;
  onInput: (text: string) => void;
  known: Projects | undefined;
}

export function ProjectRules({ kind, text, onInput, known }: ProjectRulesProps): JSX.Element {
  const { label, pick, placeholder, problemOf, covers } = KINDS[kind];
  const rules = [...new Set(linesOf(text))];
  const offered =
    known?.projects.map(({ directory }) => directory).filter((folder) => folder && !rules.includes(folder)) ?? [];
  return (
    <div class="stack" data-rules={kind}>
      <Field rows={3} label={label} value={text} placeholder={placeholder} onInput={onInput} />
      {offered.length > 0 && (
        <select
          aria-label={pick}
          value=""
          onChange={(event) => onInput([...rules, event.currentTarget.value].join("\n"))}
        >
          <option value="" disabled>
            {pick}…
          </option>
          {offered.map((folder) => (
            <option key={folder} value={folder}>
              {folder}
            </option>
          ))}
        </select>
      )}
      {known && rules.length > 0 && (
        <ul class="plain break">
          {rules.map((rule) => (
            <li key={rule}>
              <Coverage
                rule={rule}
                problem={problemOf(rule)}
                sessions={known.alike.filter(([first]) => covers(rule, first, known.config)).flat()}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
