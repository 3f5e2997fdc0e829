import type { JSX } from "preact";
import { projectName } from "../../lib/format/project-name";
import { dateTime, number, shortWhen } from "../../lib/format/units";
import { isShownAsPrivate } from "../../lib/privacy/local";
import type { Config } from "../../lib/settings/settings";
import { agentWith } from "../../lib/sources/agents";
import { describePause, runFailureOf } from "../../lib/transcript/run";
import { isFork, isStarred, type Session, titleOf } from "../../lib/transcript/session";
import { hasCost } from "../../lib/usage/format-cost";
import { sessionLink } from "../../lib/view/routes";
import { SessionChips } from "../transcript/session-chips";
import { Icon, type IconName } from "../ui/icon";
import { Money } from "../usage/money";
import { useUsageOf } from "../usage/use-usage";
import type { SessionRow } from "./list-rows";

/** The one thing most worth knowing about a session's run, or else about its way to memory. */
function stateOf(session: Session, config: Config): [tone: string, icon: IconName, words: string] | undefined {
  const { pending, committed } = session.counts;
  const pause = describePause(session);
  if (session.busyOn) return pause ? ["warn", "pause", pause] : ["ok", "live", "working"];
  if (session.lastError) return [runFailureOf(session) ? "error" : "dim", "error", "run failed"];
  if (pending > 0) return ["warn", "pending", `${number(pending)} pending`];
  if (isShownAsPrivate(session, config)) return ["dim", "private", "private"];
  return committed > 0 ? ["ok", "ok", "committed"] : undefined;
}

interface SessionItemProps {
  row: SessionRow;
  /** The folder of its project. Absent if a heading names it. */
  project: string | undefined;
  config: Config;
  isCurrent: boolean;
  now: number;
}

export function SessionItem({
  row: { session, depth, family },
  project,
  config,
  isCurrent,
  now,
}: SessionItemProps): JSX.Element {
  const usage = useUsageOf(family);
  const [tone, icon, words] = stateOf(session, config) ?? [];
  const branch = depth === 0 && session.about?.branch;
  return (
    <a
      class="item"
      href={sessionLink(session.id)}
      data-session-id={session.id}
      aria-current={isCurrent ? "page" : undefined}
    >
      <span class="row title">
        <span class="clip" dir="auto" title={titleOf(session)}>
          {titleOf(session)}
        </span>
        {isStarred(session) && (
          <span class="tag warn">
            <Icon name="star" filled />
            <span class="unseen">starred</span>
          </span>
        )}
        {isFork(session) && (
          <span class="chip tag">
            <Icon name="fork" /> fork
          </span>
        )}
        {session.parentId && depth === 0 && <span class="chip">subagent</span>}
        <SessionChips session={session} />
      </span>
      <span class="dim facts">
        <span class="clip project" title={project}>
          {project !== undefined && depth === 0 && projectName(project)}
        </span>
        <span class="agent">{agentWith(session.format).agent}</span>
        <span class="clip branch" title={branch || undefined}>
          {branch && <Icon name="branch" />} {branch}
        </span>
      </span>
      <span class={`tag state ${tone ?? "dim"}`} title={session.lastError ?? words}>
        {icon && <Icon name={icon} />}
        <span>{words}</span>
      </span>
      <span class="dim figure cost" title={family.length > 1 ? "With its subagents" : undefined}>
        {usage && hasCost(usage) && <Money usage={usage} />}
      </span>
      <time class="dim figure" title={dateTime(session.activeAt)}>
        {shortWhen(session.activeAt, now)}
      </time>
    </a>
  );
}
