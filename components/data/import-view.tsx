import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { hasLimits } from "../../lib/settings/retention";
import { type ImportRow, useImportQueue } from "../../lib/view/import-queue";
import { sessionLink } from "../../lib/view/routes";
import { useOverview } from "../../lib/view/status";
import { useWindowEvents } from "../../lib/view/window-events";
import { Command, Notice, type Tone } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { JobProgress } from "./job-progress";
import "./data.css";

const TONES: Record<ImportRow["outcome"]["kind"], Tone> = {
  waiting: "info",
  imported: "ok",
  doubtful: "warn",
  failed: "error",
};

function Result({ outcome, onInsist }: { outcome: ImportRow["outcome"]; onInsist: () => void }): JSX.Element {
  switch (outcome.kind) {
    case "waiting":
      return <p class="dim">Waiting…</p>;
    case "failed":
      return <p class="break">{outcome.cause}</p>;
    case "doubtful":
      return (
        <>
          <p class="break">
            Not imported: some of its bytes are not text, as near <code>{outcome.near}</code>. If it was saved in an
            encoding such as Windows-1252 (“ANSI”), save it as UTF-8.
          </p>
          <div>
            <button type="button" onClick={onInsist}>
              Import anyway
            </button>
          </div>
        </>
      );
    case "imported":
      return (
        <>
          {outcome.sessions.map(({ sessionId, title, added, updated, unchanged }, i) => (
            <p key={i} class="break">
              <a href={sessionLink(sessionId)}>{title}</a>:{" "}
              {added + updated === 0 ? "nothing new" : `${plural(added, "message")} imported`}
              {updated > 0 && `, ${number(updated)} completed`}
              {unchanged > 0 && `, ${number(unchanged)} already here`}
            </p>
          ))}
        </>
      );
  }
}

/** The whole page takes a drop, since a miss would make the browser open the file. */
function useDrop(onFiles: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useWindowEvents(["dragover", "dragleave", "drop"], (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });
  return over;
}

export function ImportView(): JSX.Element {
  const { rows, job, add, insist } = useImportQueue();
  const over = useDrop(add);
  const settings = useOverview()?.config.settings;
  const count = (kind: ImportRow["outcome"]["kind"]): number =>
    rows.filter(({ outcome }) => outcome.kind === kind).length;
  const [waiting, imported] = [count("waiting"), count("imported")];
  const refused = rows.length - waiting - imported;
  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    add([...(input.files ?? [])]);
    // Or the same file could not be chosen again.
    input.value = "";
  }
  return (
    <div class="stack import">
      <h2>Import</h2>
      <label class={over ? "drop over" : "drop"}>
        <span>Drop OpenCode exports here, or</span> <span class="button">Choose files…</span>
        <input class="unseen" type="file" multiple onChange={onPick} />
      </label>
      <p class="dim">To export a session from OpenCode:</p>
      <Command text="opencode session export SESSION > session.json" />
      <p class="dim">In OpenCode 1, leave out the word “session”.</p>
      <p class="dim">
        Imported messages add to what is recorded, and stay local until you send them to memory. A backup is restored in
        the{" "}
        <PageLink page="options" hash="#data">
          settings
        </PageLink>
        .
      </p>
      {settings && hasLimits(settings) && (
        <Notice tone="warn">Your retention limits apply to imported sessions too. Star one to keep it.</Notice>
      )}
      <JobProgress
        job={job}
        label={`File ${number(Math.min(rows.length, rows.length - waiting + 1))} of ${number(rows.length)}`}
      />
      <p role="status">
        {rows.length > 0 &&
          waiting === 0 &&
          `${plural(imported, "file")} imported${refused > 0 ? `, ${number(refused)} not` : ""}.`}
      </p>
      {rows.length > 0 && (
        <ul class="plain stack" aria-label="Files">
          {rows.map((row, i) => (
            <li key={i} data-import={row.outcome.kind}>
              <Notice tone={TONES[row.outcome.kind]}>
                <strong class="break">{row.file.name}</strong>
                <Result outcome={row.outcome} onInsist={() => insist(row)} />
              </Notice>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
