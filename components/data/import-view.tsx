import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasLimits } from "../../lib/data/model/retention";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { FILE_BASED_AGENT_NAMES, TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents";
import { useAction } from "../../lib/view/action";
import { useOverview } from "../../lib/view/status";
import { useWindowEvents } from "../../lib/view/window-events";
import { Sheet } from "../frame/sheet";
import { Command, Notice, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { ImportResults } from "./import-results";
import { JobProgress } from "./job-progress";
import { fromDrop, fromInput } from "./picked-files";
import { type ImportRow, useImportQueue } from "./use-import-queue";
import "./data.css";

/** The whole page accepts a drop, because a drop outside the target would make the browser open the file. */
function useDrop(isOn: boolean, onDrop: (data: DataTransfer) => void): boolean {
  const [over, setOver] = useState(false);
  useWindowEvents(["dragover", "dragleave", "drop"], (event) => {
    if (!isOn || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onDrop(event.dataTransfer);
  });
  return over;
}

/** The share of all bytes that has been imported. Each file also counts as some bytes, for the work of opening it. */
function shareDone(rows: ImportRow[], shareOfCurrent: number): number {
  const weightOf = (some: ImportRow[]): number => some.reduce((sum, { file }) => sum + file.size + 50_000, 0);
  const waiting = rows.filter(({ outcome }) => outcome.kind === "waiting");
  return 1 - (weightOf(waiting) - shareOfCurrent * weightOf(waiting.slice(0, 1))) / (weightOf(rows) || 1);
}

/** An import goes on while the page is hidden. Its results are dropped once the user has seen them and left. */
export function ImportPage({ isShown }: { isShown: boolean }): JSX.Element {
  const [visit, setVisit] = useState(0);
  return <ImportView key={visit} isShown={isShown} onLeft={() => setVisit(visit + 1)} />;
}

function ImportView({ isShown, onLeft }: { isShown: boolean; onLeft: () => void }): JSX.Element | null {
  const { rows, unopened, job, add, retry } = useImportQueue();
  const picking = useAction();
  const over = useDrop(isShown, (data) => picking.run(() => fromDrop(data).then(add)));
  const settings = useOverview()?.config.settings;
  const count = (kind: ImportRow["outcome"]["kind"]): number =>
    rows.filter(({ outcome }) => outcome.kind === kind).length;
  const [waiting, imported] = [count("waiting"), count("imported")];
  const refused = rows.length - waiting - imported;
  useEffect(() => void (!isShown && rows.length > 0 && !job.busy && onLeft()), [isShown]);
  if (!isShown) return null;
  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const files = [...(input.files ?? [])];
    picking.run(() => fromInput(files).then(add));
    // Without this, the same file could not be chosen again.
    input.value = "";
  }
  return (
    <Sheet>
      <div class="stack import">
        <h2>Import</h2>
        <div class={over ? "drop over" : "drop"}>
          <span>Drop transcripts, exports or an agent's whole folder here, or</span>
          <div class="row wrap">
            <label class="button">
              Choose files…
              <input class="unseen" type="file" multiple onChange={onPick} />
            </label>
            <label class="button">
              Choose a folder…
              <input class="unseen" type="file" {...{ webkitdirectory: true }} onChange={onPick} />
            </label>
          </div>
        </div>
        <JobProgress
          job={job}
          share={shareDone(rows, job.share)}
          label={`File ${number(Math.min(rows.length, rows.length - waiting + 1))} of ${number(rows.length)}`}
        />
        <Outcome action={picking} />
        <p role="status">
          {unopened !== undefined &&
            waiting === 0 &&
            `${plural(imported, "file")} imported${refused > 0 ? `, ${number(refused)} not` : ""}.`}
        </p>
        {!!unopened && <p class="dim">Not opened, since they are not transcripts: {plural(unopened, "other file")}.</p>}
        <ImportResults rows={rows} onRetry={retry} />
        <h3>Where the files are</h3>
        <p class="dim">
          For {FILE_BASED_AGENT_NAMES}, take{" "}
          {TRANSCRIPT_LOCATIONS.map(({ folder }, i) => [i > 0 && " or ", <code key={folder}>~/{folder}</code>])}. Only
          transcripts and their titles are opened, and nothing is uploaded, whatever your browser calls it. To record
          them as they work, add the{" "}
          <PageLink page="options" hash="#companion">
            companion
          </PageLink>
          .
        </p>
        <p class="dim">To export a session from OpenCode:</p>
        <Command text="opencode session export SESSION > session.json" />
        <p class="dim">In OpenCode 1, leave out the word “session”.</p>
        <p class="dim">
          Imported messages add to what is recorded, and are not sent to memory unless you ask. A backup is restored in
          the{" "}
          <PageLink page="options" hash="#data">
            settings
          </PageLink>
          .
        </p>
        {settings && hasLimits(settings) && (
          <Notice tone="warn">Your retention limits apply to imported sessions too. Star one to keep it.</Notice>
        )}
      </div>
    </Sheet>
  );
}
