import type { JSX } from "preact";
import { isTakenBack, type Session } from "../../lib/transcript/session";

/** Marks for a session's unusual states. */
export function SessionChips({ session }: { session: Session }): JSX.Element {
  const chips = [
    session.deletedAt && "deleted in the agent",
    session.about?.archived && "archived",
    session.unrecordable && "not recordable",
    isTakenBack(session) && (session.withdrawal?.done ? "taken back" : "being taken back"),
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
