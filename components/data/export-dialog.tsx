import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DEPTH_NAMES, DEPTHS } from "../../lib/format/depth";
import { plural } from "../../lib/format/plural";
import { useApp } from "../../lib/view/app";
import { download } from "../../lib/view/download";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";
import { JobProgress } from "./job-progress";
import { useFileJob } from "./use-file-job";
import type { ExportSelection } from "./use-markdown-export";
import "./data.css";

const FORMATS = [
  { format: "md", name: "Markdown", use: "to paste or commit" },
  { format: "html", name: "HTML", use: "one page that opens anywhere" },
  { format: "json", name: "JSON", use: "in its agent's own format" },
] as const;

export function ExportDialog({ choice, onClose }: { choice: ExportSelection; onClose: () => void }): JSX.Element {
  const { storedSecretValues } = useApp();
  const { ids, orders } = choice;
  const job = useFileJob();
  const [depth, setDepth] = useState(choice.depth ?? "everything");
  const [format, setFormat] = useState<(typeof FORMATS)[number]["format"]>("md");
  const [subagents, setSubagents] = useState(false);
  const [maskChoice, setMaskChoice] = useState<boolean>();
  const masking = maskChoice ?? format !== "json";

  async function run(): Promise<void> {
    const mask = masking ? { secrets: await storedSecretValues() } : undefined;
    const { name, file } = await job.inWorker((files, onProgress) =>
      files.exportSessions({ ids, orders, format, depth, subagents, mask }, onProgress),
    );
    download(name, file);
    onClose();
  }

  return (
    <Dialog
      small
      title={ids.length === 1 ? `Export the ${orders ? "turn" : "session"}` : `Export ${plural(ids.length, "session")}`}
      onClose={onClose}
    >
      <fieldset class="stack formats">
        <legend class="unseen">Format</legend>
        {FORMATS.filter((offered) => !orders || offered.format !== "json").map((offered) => (
          <label key={offered.format} class="row">
            <input
              type="radio"
              name="format"
              checked={offered.format === format}
              onChange={() => setFormat(offered.format)}
            />
            <span>
              {offered.name} <span class="dim">{offered.use}</span>
            </span>
          </label>
        ))}
      </fieldset>
      {format !== "json" && (
        <fieldset class="stack formats">
          <legend class="unseen">Depth</legend>
          {DEPTHS.map((offered) => (
            <label key={offered} class="row">
              <input type="radio" name="depth" checked={offered === depth} onChange={() => setDepth(offered)} />
              <span>
                {DEPTH_NAMES[offered].name} <span class="dim">{DEPTH_NAMES[offered].meaning}</span>
              </span>
            </label>
          ))}
        </fieldset>
      )}
      {!orders && (
        <Check checked={subagents} onChange={setSubagents}>
          With subagents
        </Check>
      )}
      <Check checked={masking} onChange={setMaskChoice}>
        Mask secrets
      </Check>
      <p class="dim">
        More than one file comes as a zip. Masking can miss a secret, so read a file before you share it.
      </p>
      <JobProgress job={job} label="Exporting" />
      <div class="row wrap">
        <ActionButton class="primary" action={job} work={run}>
          Export
        </ActionButton>
        <Outcome action={job} />
      </div>
    </Dialog>
  );
}
