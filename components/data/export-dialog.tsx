import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import type { SessionId } from "../../lib/transcript/ids";
import { useApp } from "../../lib/view/app";
import { download } from "../../lib/view/download";
import { useJob } from "../../lib/view/job";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";
import { JobProgress } from "./job-progress";
import "./data.css";

const FORMATS = [
  { format: "md", name: "Markdown", use: "to paste or commit" },
  { format: "html", name: "HTML", use: "one page that opens anywhere" },
  { format: "json", name: "JSON", use: "for OpenCode to import" },
] as const;

export function ExportDialog({ ids, onClose }: { ids: SessionId[]; onClose: () => void }): JSX.Element {
  const { heldSecrets } = useApp();
  const job = useJob();
  const [format, setFormat] = useState<(typeof FORMATS)[number]["format"]>("md");
  const [subagents, setSubagents] = useState(false);
  const [maskChoice, setMaskChoice] = useState<boolean>();
  const masking = maskChoice ?? format !== "json";

  async function run(): Promise<void> {
    const mask = masking ? { secrets: await heldSecrets() } : undefined;
    const { name, file } = await job.inWorker((files, onProgress) =>
      files.exportSessions({ ids, format, subagents, mask }, onProgress),
    );
    download(name, file);
    onClose();
  }

  return (
    <Dialog
      small
      title={ids.length === 1 ? "Export the session" : `Export ${plural(ids.length, "session")}`}
      onClose={onClose}
    >
      <fieldset class="stack formats">
        <legend class="unseen">Format</legend>
        {FORMATS.map((choice) => (
          <label key={choice.format} class="row">
            <input
              type="radio"
              name="format"
              checked={choice.format === format}
              onChange={() => setFormat(choice.format)}
            />
            <span>
              {choice.name} <span class="dim">{choice.use}</span>
            </span>
          </label>
        ))}
      </fieldset>
      <Check checked={subagents} onChange={setSubagents}>
        With subagents
      </Check>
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
