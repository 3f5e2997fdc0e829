// Links a session to the one whose brief it began with, and to those that began with its own.

import type { JSX } from "preact";
import { agentWith } from "../../lib/sources/agents";
import { continuationsOf, getSession } from "../../lib/store/core/sessions";
import { type Session, titleOf } from "../../lib/transcript/session";
import { useLive } from "../../lib/view/live";
import { sessionLink } from "../../lib/view/routes";

export function Continuations({ session: { id, continues } }: { session: Session }): JSX.Element {
  const earlier = useLive(async (db) => continues && getSession(db, continues), [continues]);
  const later = useLive((db) => continuationsOf(db, id), [id]);
  return (
    <>
      {earlier && (
        <a class="clip" href={sessionLink(earlier.id)}>
          Continues “{titleOf(earlier)}”
        </a>
      )}
      {later?.map((next) => (
        <a key={next.id} href={sessionLink(next.id)}>
          Continued in {agentWith(next.format).agent}
        </a>
      ))}
    </>
  );
}
