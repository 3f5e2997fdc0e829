// The git commits that a session and its subagents made.
import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import { commitsMadeIn } from "../../lib/search/find";
import { sessionWithSubagents } from "../../lib/store/core/sessions";
import type { Session } from "../../lib/transcript/session";
import { useRead } from "../../lib/view/read";
import { sessionLink } from "../../lib/view/routes";
import { CopyButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";

export function CommitsDialog({ session, onClose }: { session: Session; onClose: () => void }): JSX.Element {
  const commits = useRead(
    async (db) => commitsMadeIn(db, await sessionWithSubagents(db, session.id)),
    [session.id, session.savedAt],
  );
  return (
    <Dialog wide title={commits?.length ? plural(commits.length, "commit") : "Commits"} onClose={onClose}>
      {!commits?.length && <p class="empty">{commits ? "This session's transcript shows no commit." : "Reading…"}</p>}
      <ol class="plain">
        {commits?.map(({ hash, subject, branch, sessionId, id, created, mark }, i) => (
          <li key={i} class="row" data-commit={hash}>
            <code>{hash.slice(0, 12)}</code>
            <CopyButton label="Copy the hash" text={() => hash} />
            <a class="clip" href={sessionLink(sessionId, id)} onClick={() => setTimeout(onClose)}>
              <bdi>{subject}</bdi>
            </a>
            {sessionId !== session.id && <span class="tag dim">by a subagent</span>}
            {mark && <span class="chip">{mark}</span>}
            <span class="grow clip dim">{branch}</span>
            <time class="tag dim">{dateTime(created)}</time>
          </li>
        ))}
      </ol>
    </Dialog>
  );
}
