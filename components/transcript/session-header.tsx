import type { ComponentChildren, JSX } from "preact";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { projectName } from "../../lib/format/project-name";
import { commandIn } from "../../lib/format/shell";
import { dateTime, duration } from "../../lib/format/units";
import { isWithheldFromAgents } from "../../lib/privacy/agents";
import { sourceOf } from "../../lib/sources/registry";
import { isFork, type Session, titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { DeleteButton } from "../data/delete-button";
import { ExportButton } from "../data/export-button";
import { useMarkdownOf } from "../data/use-markdown-export";
import { Continuations } from "../recall/continuations";
import { ContinueButton } from "../recall/continue-button";
import { CopyButton, IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { Outcome } from "../ui/notice";
import { depth } from "./depth";
import { SessionChips } from "./session-chips";
import { SessionTitle } from "./session-title";
import type { ForkPoint } from "./use-transcript";

const SessionCost = lazy(async () => (await import("../usage/session-cost")).SessionCost);

/** A link to the session that this one came from. */
function Origin({ session, fork }: { session: Session; fork: ForkPoint | undefined }): JSX.Element | null {
  if (session.parentId) return <a href={sessionLink(session.parentId)}>Parent session</a>;
  const origin = fork?.origin;
  const id = origin?.session.id ?? (fork ? undefined : session.about?.fork?.ofId);
  if (!id) return isFork(session) ? <span>Fork</span> : null;
  return (
    <a class="clip" href={sessionLink(id, origin?.messageId)}>
      Forked from {origin ? titleOf(origin.session) : "another session"}
    </a>
  );
}

interface SessionHeaderProps {
  deliveryStatus: DeliveryStatus;
  fork: ForkPoint | undefined;
  /** The controls of the view. */
  children: ComponentChildren;
}

export function SessionHeader({
  deliveryStatus: { session, config },
  fork,
  children,
}: SessionHeaderProps): JSX.Element {
  const { commands, opening } = useApp();
  const action = useAction();
  const markdownOf = useMarkdownOf();
  const { id, parentId, directory, about, last } = session;
  const source = sourceOf(session.format);
  const [began, ended] = [about?.created ?? 0, last?.created ?? 0];
  return (
    <div class="stack bar session-header">
      <div class="row headline">
        <SessionTitle session={session} />
        <SessionChips session={session} />
        <Outcome action={action} />
        <span class="row actions">
          <IconButton
            icon="star"
            label="Star the session"
            pressed={!!session.starred}
            onClick={() => action.run(() => commands.star(id, !session.starred))}
          />
          <CopyButton
            icon="terminal"
            label={`Copy the command that resumes it in ${source.agent}`}
            text={() => commandIn(directory, source.resume(source.jsonl ? (parentId ?? id) : id))}
          />
          {config.settings.answersAgents !== false && !isWithheldFromAgents(session, config) && (
            <ContinueButton session={session} />
          )}
          <CopyButton label="Copy the session" text={() => markdownOf({ ids: [id], depth: depth.value })} />
          <ExportButton label="Export the session" ids={() => [id]} depth={depth.value} />
          <DeleteButton label="Delete the session" sessions={[session]} connected={!!config.connection} />
        </span>
      </div>
      <div class="row wrap dim about">
        <span class="clip" title={directory}>
          <Icon name="folder" /> {projectName(directory)}
        </span>
        <span>{source.agent}</span>
        {about?.branch && (
          <span class="clip" title={about.branch}>
            <Icon name="branch" /> {about.branch}
          </span>
        )}
        {began > 0 && ended - began >= 60_000 && (
          <span title={`From ${dateTime(began)} to ${dateTime(ended)}`}>lasted {duration(ended - began)}</span>
        )}
        {!opening.value && <SessionCost id={id} />}
        <Origin session={session} fork={fork} />
        {!opening.value && <Continuations session={session} />}
      </div>
      <div class="row wrap view-controls">{children}</div>
    </div>
  );
}
