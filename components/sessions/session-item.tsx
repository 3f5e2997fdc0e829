import type { JSX } from "preact";
import { dollars, number, when } from "../../lib/format/units";
import { sourceOf } from "../../lib/sources/registry";
import { describePause } from "../../lib/transcript/run";
import { isStarred, titleOf } from "../../lib/transcript/session";
import { sessionLink } from "../../lib/view/routes";
import { SessionChips } from "../transcript/session-header";
import { Icon } from "../ui/icon";
import { hasErrors, type SessionRow } from "./list-rows";

export function SessionItem({
  row: { session, depth, cost },
  current,
  now,
}: {
  row: SessionRow;
  current: boolean;
  now: number;
}): JSX.Element {
  const { pending, committed, failed } = session.counts;
  const source = sourceOf(session.format);
  const pause = describePause(session);
  return (
    <a
      class="item"
      href={sessionLink(session.id)}
      data-session-id={session.id}
      aria-current={current ? "page" : undefined}
      title={session.lastError}
      style={{ paddingLeft: `${22 + 14 * Math.min(depth, 4)}px` }}
    >
      <span class="row">
        {session.parentId && (
          <span class="dim" role="img" aria-label="Subagent">
            ↳
          </span>
        )}
        <span class="grow clip" dir="auto">
          {titleOf(session)}
        </span>
        {isStarred(session) && (
          <span class="tag warn">
            <Icon name="star" filled />
            <span class="unseen">starred</span>
          </span>
        )}
      </span>
      <span class="row dim facts">
        {session.busyOn ? (
          <span class={pause ? "tag warn" : "tag ok"}>
            <Icon name={pause ? "pause" : "live"} />
            {pause ?? "running"}
          </span>
        ) : (
          <span class="tag">{when(session.activeAt, now)}</span>
        )}
        {source.jsonl && <span class="clip">{source.agent}</span>}
        {hasErrors(session) && (
          <span class="tag error">
            <Icon name="error" />
            {number(Math.max(1, failed))}
            <span class="unseen">failed</span>
          </span>
        )}
        <SessionChips session={session} />
        {pending > 0 && (
          <span class="tag warn">
            <Icon name="pending" />
            {number(pending)} pending
          </span>
        )}
        {pending === 0 && committed > 0 && (
          <span class="tag ok">
            <Icon name="ok" />
            committed
          </span>
        )}
        {cost > 0 && (
          <span
            class="grow figure"
            title={
              cost > session.counts.cost ? `${dollars(session.counts.cost / 1e6)} without its subagents` : undefined
            }
          >
            {dollars(cost / 1e6)}
          </span>
        )}
      </span>
    </a>
  );
}
