import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Config } from "../../lib/settings/settings";
import { download } from "../../lib/view/download";
import { ActionButton } from "../ui/buttons";
import { Outcome } from "../ui/notice";
import { JobProgress } from "./job-progress";
import { RestoreSteps } from "./restore-steps";
import { useFileJob } from "./use-file-job";
import { useRestore } from "./use-restore";

export function BackupSettings({ config }: { config: Config }): JSX.Element {
  const [job, restore] = [useFileJob(), useRestore()];
  const picker = useRef<HTMLInputElement>(null);
  const isBusy = job.busy || restore.job.busy;

  async function backUp(): Promise<void> {
    const { name, file } = await job.inWorker((files, onProgress) => files.backUp(onProgress));
    download(name, file);
  }

  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const [file] = input.files ?? [];
    if (file) restore.checkFile(file);
    input.value = "";
  }

  return (
    <>
      <h3>Backup to a file</h3>
      <p class="dim">
        One file with every session, its proof, the log and the settings, for any Chrome or Firefox. Your keys and
        passwords are left out, but transcripts are not masked: keep it private.
      </p>
      <div class="row wrap">
        <ActionButton action={job} disabled={isBusy} work={backUp}>
          Back up now
        </ActionButton>
        <button type="button" disabled={isBusy} onClick={() => picker.current?.click()}>
          Restore a backup…
        </button>
        <input ref={picker} type="file" hidden onChange={onPick} />
      </div>
      <JobProgress job={job} label="Backing up" />
      <Outcome action={job} done="The backup is in your downloads." />
      <RestoreSteps restore={restore} config={config} />
    </>
  );
}
