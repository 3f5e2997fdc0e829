import type { ComponentChildren, JSX } from "preact";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { DEPTH_NAMES, DEPTHS } from "../../lib/format/depth";
import { commandIn } from "../../lib/format/shell";
import { number, shortPath } from "../../lib/format/units";
import { sourceOf } from "../../lib/sources/registry";
import { isTakenBack, type Session, titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { DeleteButton } from "../data/delete-button";
import { ExportButton } from "../data/export-button";
import { useMarkdownOf } from "../data/use-markdown-export";
import { FlushButton } from "../status/flush-button";
import { CopyButton, IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import { Outcome } from "../ui/notice";
import { chooseDepth, depth } from "./depth";
import type { ForkPoint } from "./use-transcript";

const SessionCost = lazy(async () => (await import("../usage/session-cost")).SessionCost);

export function SessionChips({ session }: { session: Session }): JSX.Element {
  const chips = [
    session.deletedAt && "deleted in the engine",
    session.about?.archived && "archived",
    session.unrecordable && "not recordable",
    isTakenBack(session)
      ? session.withdrawal?.done
        ? "taken back"
        : "being taken back"
      : session.keepLocal && "kept local",
    session.exposedSince !== undefined && "on the server",
    session.about?.byProgram && "started by a program",
  ];
  return (
    <>
      {chips.map((chip) =>
        chip ? (
          <span key={chip} class="chip">
            {chip}
          </span>
        ) : null,
      )}
    </>
  );
}

function Depths(): JSX.Element {
  return (
    <fieldset class="segments">
      <legend class="unseen">Depth</legend>
      {DEPTHS.map((offered) => (
        <button
          key={offered}
          type="button"
          aria-pressed={offered === depth.value}
          title={DEPTH_NAMES[offered].meaning}
          onClick={() => chooseDepth(offered)}
        >
          {DEPTH_NAMES[offered].name}
        </button>
      ))}
    </fieldset>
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
  const { id, counts, parentId, directory } = session;
  const source = sourceOf(session.format);
  const forkOf = parentId ? undefined : session.about?.fork?.ofId;
  return (
    <div class="stack bar session-header">
      <div class="row">
        <IconButton
          icon="star"
          label="Star the session"
          pressed={!!session.starred}
          onClick={() => action.run(() => commands.star(id, !session.starred))}
        />
        <h2 class="clip" dir="auto" title={titleOf(session)}>
          {titleOf(session)}
        </h2>
        <SessionChips session={session} />
        <span class="grow" />
        <span class="row actions">
          <CopyButton
            icon="terminal"
            label={`Copy the command that resumes it in ${source.agent}`}
            text={() => commandIn(directory, source.resume(source.jsonl ? (parentId ?? id) : id))}
          />
          <CopyButton label="Copy the session" text={() => markdownOf({ ids: [id], depth: depth.value })} />
          <ExportButton label="Export the session" ids={() => [id]} depth={depth.value} />
          <DeleteButton label="Delete the session" sessions={[session]} connected={!!config.connection} />
        </span>
      </div>
      <div class="row wrap about">
        <code class="clip dim" title={directory}>
          {shortPath(directory, 36)}
        </code>
        <span class="dim">{source.agent}</span>
        {parentId && <a href={sessionLink(parentId)}>Parent session</a>}
        {fork?.origin && (
          <a class="clip" href={sessionLink(fork.origin.session.id, fork.origin.messageId)}>
            Forked from {titleOf(fork.origin.session)}
          </a>
        )}
        {!fork && forkOf && <a href={sessionLink(forkOf)}>Forked from another session</a>}
        {!opening.value && <SessionCost id={id} />}
        <p class="grow counts">
          {number(counts.committed)} committed · {number(counts.pending)} pending · {number(counts.local)} local
        </p>
        <Outcome action={action} />
        <FlushButton only={id} connected={!!config.connection} pending={counts.pending} />
      </div>
      <div class="row wrap">
        <Depths />
        {children}
      </div>
    </div>
  );
}
