import type { JSX } from "preact";
import type { RecurringFailure } from "../../lib/activity/model/recurring-failures";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { isFork, type Session, titleOf } from "../../lib/transcript/session";
import { sessionLink } from "../../lib/view/routes";

const SESSIONS_AT_FIRST = 3;

/** A query that finds the line in a session. A phrase cannot contain a quotation mark, so the line is split at each. */
const queryFor = (line: string): string =>
  line
    .split(/["“”„]/)
    .flatMap((piece) => (/[\p{L}\p{N}]/u.test(piece) ? `"${piece.trim()}"` : []))
    .join(" ");

interface FailuresProps {
  failures: RecurringFailure[];
  sessions: ReadonlyMap<SessionId, Session>;
}

function Failure({ failure, sessions }: { failure: RecurringFailure } & Pick<FailuresProps, "sessions">): JSX.Element {
  const links = failure.sessions.flatMap(({ id, line, times }) => {
    const session = sessions.get(id);
    return session ? (
      <li key={id} class="row">
        <a class="clip title" dir="auto" href={sessionLink(id, undefined, queryFor(line))}>
          {titleOf(session)}
        </a>
        {isFork(session) && <span class="chip">fork</span>}
        {times > 1 && <span class="tag dim">×{number(times)}</span>}
      </li>
    ) : (
      []
    );
  });
  const others = failure.sessions.length - SESSIONS_AT_FIRST;
  return (
    <li class="stack" data-failure>
      <code class="break">{failure.line}</code>
      <p class="dim">
        {plural(failure.times, "time")} in {plural(failure.sessions.length, "session")}
      </p>
      <ul class="plain">{links.slice(0, SESSIONS_AT_FIRST)}</ul>
      {others > 0 && (
        <details>
          <summary>{plural(others, "more session")}</summary>
          <ul class="plain">{links.slice(SESSIONS_AT_FIRST)}</ul>
          {links.length < failure.sessions.length && <p class="dim">The latest {links.length} are listed.</p>}
        </details>
      )}
    </li>
  );
}

export function Failures({ failures, sessions }: FailuresProps): JSX.Element {
  return (
    <section class="stack failures" aria-label="Recurring failures">
      <h3>Recurring failures</h3>
      {failures.length === 0 ? (
        <p class="card dim">No error came back in this period.</p>
      ) : (
        <ul class="plain card divided">
          {failures.map((failure) => (
            <Failure key={failure.line} failure={failure} sessions={sessions} />
          ))}
        </ul>
      )}
    </section>
  );
}
