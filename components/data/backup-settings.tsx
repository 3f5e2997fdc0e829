import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { hasLimits } from "../../lib/data/model/retention";
import { plural } from "../../lib/format/plural";
import { dateTime, number } from "../../lib/format/units";
import type { Config } from "../../lib/settings/settings";
import { useCommands } from "../../lib/view/app";
import { download } from "../../lib/view/download";
import { ActionButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { JobProgress } from "./job-progress";
import { LeftOutAsDeleted } from "./left-out-as-deleted";
import type { RestoreChoices } from "./use-file-job";
import { type BackupSummary, useFileJob } from "./use-file-job";
import { whileWriting } from "./use-unfinished";

interface Offer {
  file: File;
  summary: BackupSummary;
}

function Confirm({
  offer,
  config,
  onRestore,
  onDismiss,
}: {
  offer: Offer;
  config: Config;
  onRestore: (withSettings: boolean) => void;
  onDismiss: () => void;
}): JSX.Element {
  const { header, sessions, committed, pending, local } = offer.summary;
  const [withSettings, setWithSettings] = useState(!config.connection);
  const server = !config.connection && header.config.connection?.url;
  return (
    <Notice tone="info" live>
      <p class="break">
        <strong>{offer.file.name}</strong> is whole. It was made on {dateTime(header.createdAt)}, and holds{" "}
        {plural(sessions, "session")}: {number(committed)} committed, {number(pending)} pending and {number(local)}{" "}
        local messages. Restoring adds them to what is here.
      </p>
      <Check checked={withSettings} onChange={setWithSettings}>
        Replace the settings with the backup's{server && `, and deliver to its memory server, ${server}`}
      </Check>
      {hasLimits((withSettings ? header.config : config).settings) && (
        <p class="warn">
          {withSettings ? "Its" : "Your"} retention limits will apply to every session, restored or not.
        </p>
      )}
      <div class="row wrap">
        <button type="button" class="primary" onClick={() => onRestore(withSettings)}>
          Restore {plural(sessions, "session")}
        </button>
        <button type="button" onClick={onDismiss}>
          Not now
        </button>
      </div>
    </Notice>
  );
}

export function BackupSettings({ config }: { config: Config }): JSX.Element {
  const commands = useCommands();
  const job = useFileJob();
  const picker = useRef<HTMLInputElement>(null);
  const [offer, setOffer] = useState<Offer>();
  const [leftOut, setLeftOut] = useState<{ offer: Offer; messages: number }>();
  const [[doing, done], setWords] = useState<[doing: string, done?: string]>([""]);

  async function backUp(): Promise<void> {
    setWords(["Backing up", "The backup is in your downloads."]);
    const { name, file } = await job.inWorker((files, onProgress) => files.backUp(onProgress));
    download(name, file);
  }

  async function inspect(file: File): Promise<void> {
    setWords(["Checking the backup"]);
    setOffer(undefined);
    const summary = await job
      .inWorker((files, onProgress) => files.inspectBackup(file, onProgress))
      .catch((error: unknown) => {
        throw new Error(`${errorMessage(error)} Nothing was changed.`);
      });
    setOffer({ file, summary });
  }

  async function restore(chosen: Offer, choices: RestoreChoices): Promise<void> {
    const {
      file,
      summary: { header },
    } = chosen;
    setLeftOut(undefined);
    setWords([
      "Restoring",
      "Restored. Keys and passwords are not in a backup: enter them above if a server needs one.",
    ]);
    setOffer(undefined);
    await commands.beginRestore(header.config);
    const { messages } = await job
      .inWorker((files, onProgress) => files.restoreBackup(file, choices, onProgress))
      .catch((error: unknown) => {
        throw new Error(`${errorMessage(error)} Part of it may be restored: restore it again to finish.`);
      });
    await commands.finishRestore(header.config, choices.withSettings);
    if (messages > 0) setLeftOut({ offer: chosen, messages });
  }

  function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const [file] = input.files ?? [];
    if (file) job.run(() => inspect(file));
    input.value = "";
  }

  return (
    <>
      <h3>Backup</h3>
      <p class="dim">
        One file with every session, its proof, the log and the settings, for any Chrome or Firefox. Your keys and
        passwords are left out, but transcripts are not masked: keep it private.
      </p>
      <div class="row wrap">
        <ActionButton action={job} disabled={job.busy} work={backUp}>
          Back up now
        </ActionButton>
        <button type="button" disabled={job.busy} onClick={() => picker.current?.click()}>
          Restore a backup…
        </button>
        <input ref={picker} type="file" hidden onChange={onPick} />
      </div>
      <JobProgress job={job} label={doing} />
      <Outcome action={job} done={done} />
      {leftOut && !job.busy && (
        <LeftOutAsDeleted
          messages={leftOut.messages}
          onBringBack={() =>
            job.run(() => whileWriting(() => restore(leftOut.offer, { withSettings: false, withDeleted: true })))
          }
        />
      )}
      {offer && !job.busy && (
        <Confirm
          offer={offer}
          config={config}
          onRestore={(withSettings) => job.run(() => whileWriting(() => restore(offer, { withSettings })))}
          onDismiss={() => setOffer(undefined)}
        />
      )}
    </>
  );
}
