import type { JSX } from "preact";
import { projectName } from "../../lib/format/project-name";
import { agentWith } from "../../lib/sources/agents";
import { describePause } from "../../lib/transcript/run";
import { type Session, titleOf } from "../../lib/transcript/session";
import { pageLink, sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";

const SHOWN = 4;

/** The sessions in which an agent is at work. A subagent's work counts as its parent's. */
export function workingSessions(sessions: Session[]): Session[] {
  const busy = sessions.filter(({ busyOn, about }) => busyOn && !about?.byProgram);
  const parentOf = (session: Session): Session | undefined =>
    session.parentId && sessions.find(({ id }) => id === session.parentId);
  return [...new Set(busy.map((session) => parentOf(session) ?? session))];
}

export function WorkingNow({ working }: { working: Session[] }): JSX.Element | null {
  if (working.length === 0) return null;
  return (
    <ul class="plain recent" aria-label="Working now">
      {working.slice(0, SHOWN).map((session) => {
        const pause = describePause(session);
        return (
          <li key={session.id}>
            <PageLink class="row" page="sessions" hash={sessionLink(session.id)} data-session-id={session.id}>
              <strong class="tag">{agentWith(session.format).agent}</strong>
              <span class="grow clip">
                <bdi>{titleOf(session)}</bdi> <span class="dim">· {projectName(session.directory)}</span>
              </span>
              <span class={pause ? "tag warn" : "tag ok"}>
                <Icon name={pause ? "pause" : "live"} />
                {pause ?? "working"}
              </span>
            </PageLink>
          </li>
        );
      })}
      {working.length > SHOWN && (
        <li>
          <PageLink class="row" page="sessions" hash={pageLink("sessions")}>
            And {working.length - SHOWN} more at work
          </PageLink>
        </li>
      )}
    </ul>
  );
}
