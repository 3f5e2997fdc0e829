import type { ComponentChildren, JSX } from "preact";
import type { Standing } from "../../lib/alignment/explain-state";
import { dollars, number } from "../../lib/format/units";
import { isTakenBack, type Session, titleOf } from "../../lib/transcript/records";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { FlushButton } from "../status/flush-button";
import { IconButton } from "../ui/buttons";
import { Outcome } from "../ui/notice";

export function SessionChips({ session }: { session: Session }): JSX.Element {
  const chips = [
    session.deletedAt && "deleted in the engine",
    session.about?.archived && "archived",
    session.unrecordable && "not recordable",
    isTakenBack(session) ? "taken back" : session.keepLocal && "kept local",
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

export function SessionHeader({
  standing: { session, config },
  children,
}: {
  standing: Standing;
  children: ComponentChildren;
}): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const { id, counts, parentId } = session;
  return (
    <div class="stack bar session-header">
      <div class="row">
        <IconButton
          icon="star"
          label="Star the session"
          pressed={!!session.starred}
          onClick={() => action.run(() => commands.star(id, !session.starred))}
        />
        <h2 class="clip" title={titleOf(session)}>
          {titleOf(session)}
        </h2>
        <SessionChips session={session} />
        {parentId && (
          <a class="tag" href={sessionLink(parentId)}>
            Parent session
          </a>
        )}
        <code class="grow clip dim folder" title={session.directory}>
          {session.directory}
        </code>
        {counts.cost > 0 && <span class="dim">{dollars(counts.cost / 1e6)}</span>}
      </div>
      <div class="row wrap">
        <p class="grow counts">
          {number(counts.committed)} committed · {number(counts.pending)} pending · {number(counts.local)} local
        </p>
        <Outcome action={action} />
        <FlushButton only={id} connected={!!config.connection} pending={counts.pending} />
        {children}
      </div>
    </div>
  );
}
