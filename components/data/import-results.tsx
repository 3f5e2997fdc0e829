import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { pageLink, sessionLink } from "../../lib/view/routes";
import { Notice, type Tone } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { LeftOutAsDeleted } from "./left-out-as-deleted";
import type { ImportChoices, ImportRow } from "./use-import-queue";

type Outcome = ImportRow["outcome"];
type Imported = Extract<Outcome, { kind: "imported" }>;
type Counts = Pick<Imported["sessions"][number], "added" | "updated" | "unchanged" | "deleted">;

const TONES: Record<Outcome["kind"], Tone> = {
  waiting: "info",
  imported: "ok",
  doubtful: "warn",
  backup: "warn",
  failed: "error",
};

const MAX_SHOWN = 100;
/** Up to this many files are each shown. Of more, only the totals and the problems are. */
const FEW_FILES = 10;

function describeCounts({ added, updated, unchanged, deleted }: Counts): string {
  const summary = added + updated === 0 ? "nothing new" : `${plural(added, "message")} imported`;
  return [
    summary,
    updated > 0 && `${number(updated)} completed`,
    unchanged > 0 && `${number(unchanged)} already here`,
    deleted > 0 && `${number(deleted)} left out as deleted`,
  ]
    .filter(Boolean)
    .join(", ");
}

function Skipped({ skipped }: Pick<Imported, "skipped">): JSX.Element | null {
  if (skipped.length === 0) return null;
  return (
    <p class="warn break" data-skipped>
      Skipped: {skipped.map(([what, lines]) => `${plural(lines, "line")}, ${what}`).join("; ")}.
    </p>
  );
}

function Sessions({ sessions, skipped }: Imported): JSX.Element {
  return (
    <>
      {sessions.slice(0, MAX_SHOWN).map((session, i) => (
        <p key={i} class="break">
          {session.title ? <a href={sessionLink(session.sessionId)}>{session.title}</a> : "A session that you deleted"}:{" "}
          {describeCounts(session)}
        </p>
      ))}
      {sessions.length > MAX_SHOWN && <p class="dim">And {plural(sessions.length - MAX_SHOWN, "more session")}.</p>}
      {sessions.length === 0 && (
        <p class="dim">It holds no messages. Any titles in it went to the sessions that are here.</p>
      )}
      <Skipped skipped={skipped} />
    </>
  );
}

function Result({ outcome, onImportAnyway }: { outcome: Outcome; onImportAnyway: () => void }): JSX.Element {
  switch (outcome.kind) {
    case "waiting":
      return <p class="dim">Waiting…</p>;
    case "failed":
      return <p class="break">{outcome.cause}</p>;
    case "backup":
      return (
        <p>
          This is a backup of Keptlog.{" "}
          <PageLink page="options" hash="#data">
            Restore it in the settings
          </PageLink>
          .
        </p>
      );
    case "doubtful":
      return (
        <>
          <p class="break">
            Not imported: some of its bytes are not text. If it was saved in an encoding such as Windows-1252 (“ANSI”),
            save it as UTF-8.
          </p>
          <div>
            <button type="button" onClick={onImportAnyway}>
              Import anyway
            </button>
          </div>
        </>
      );
    case "imported":
      return <Sessions {...outcome} />;
  }
}

function Totals({ rows }: { rows: ImportRow[] }): JSX.Element | null {
  const imported = rows.flatMap(({ outcome }) => (outcome.kind === "imported" ? outcome : []));
  if (imported.length < 2) return null;
  const sessions = imported.flatMap((outcome) => outcome.sessions);
  const sum = (count: keyof Counts): number => sessions.reduce((total, session) => total + session[count], 0);
  const skipped = new Map<string, number>();
  for (const [what, lines] of imported.flatMap((outcome) => outcome.skipped))
    skipped.set(what, (skipped.get(what) ?? 0) + lines);
  return (
    <div data-import-totals>
      <p>
        {plural(new Set(sessions.map(({ sessionId }) => sessionId)).size, "session")}:{" "}
        {describeCounts({
          added: sum("added"),
          updated: sum("updated"),
          unchanged: sum("unchanged"),
          deleted: sum("deleted"),
        })}
        . <a href={pageLink("sessions")}>Open the sessions</a>
      </p>
      <Skipped skipped={[...skipped].slice(0, MAX_SHOWN)} />
    </div>
  );
}

const deletedIn = ({ outcome }: ImportRow): number =>
  outcome.kind === "imported" ? outcome.sessions.reduce((sum, { deleted }) => sum + deleted, 0) : 0;

const isProblem = ({ outcome }: ImportRow): boolean => outcome.kind !== "imported" && outcome.kind !== "waiting";
const hasSkipped = ({ outcome }: ImportRow): boolean => outcome.kind === "imported" && outcome.skipped.length > 0;

export function ImportResults({
  rows,
  onRetry,
}: {
  rows: ImportRow[];
  onRetry: (rows: ImportRow[], choices: ImportChoices) => void;
}): JSX.Element | null {
  if (rows.length === 0) return null;
  const withDeleted = rows.filter(deletedIn);
  const isFew = rows.length <= FEW_FILES;
  const [shown, withSkipped] = isFew ? [rows, []] : [rows.filter(isProblem), rows.filter(hasSkipped)];
  const list = (label: string, some: ImportRow[]): JSX.Element => (
    <ul class="plain stack" aria-label={label}>
      {some.slice(0, MAX_SHOWN).map((row, i) => (
        <li key={i} data-import={row.outcome.kind}>
          <Notice tone={TONES[row.outcome.kind]}>
            <strong class="break">{row.file.name}</strong>
            <Result outcome={row.outcome} onImportAnyway={() => onRetry([row], { asItIs: true })} />
          </Notice>
        </li>
      ))}
      {some.length > MAX_SHOWN && <li class="dim">And {plural(some.length - MAX_SHOWN, "more file")}.</li>}
    </ul>
  );
  return (
    <>
      <Totals rows={rows} />
      {withDeleted.length > 0 && (
        <LeftOutAsDeleted
          messages={withDeleted.reduce((sum, row) => sum + deletedIn(row), 0)}
          onBringBack={() => onRetry(withDeleted, { withDeleted: true })}
        />
      )}
      {shown.length > 0 && list("Files", shown)}
      {withSkipped.length > 0 && (
        <details>
          <summary>{plural(withSkipped.length, "file")} with skipped lines</summary>
          {list("Files with skipped lines", withSkipped)}
        </details>
      )}
    </>
  );
}
