import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SETTINGS_FILE } from "../../lib/connection/backup-protocol";
import { hasLimits } from "../../lib/data/model/retention";
import { plural } from "../../lib/format/plural";
import { dateTime, number } from "../../lib/format/units";
import type { Config } from "../../lib/settings/settings";
import { Check } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { useLostFocus } from "../ui/use-lost-focus";
import { JobProgress } from "./job-progress";
import { LeftOutAsDeleted } from "./left-out-as-deleted";
import type { CheckedBackup, Restore } from "./use-restore";

const MAX_NAMED_FILES = 5;

function DamagedFiles({ paths }: { paths: string[] }): JSX.Element {
  return (
    <p class="warn break">
      {plural(paths.length, "damaged file is", "damaged files are")} left out:{" "}
      {paths.slice(0, MAX_NAMED_FILES).join(", ")}
      {paths.length > MAX_NAMED_FILES ? "…" : "."}
      {paths.includes(SETTINGS_FILE) && " Its privacy rules are lost, so delivery will be paused until you resume it."}
    </p>
  );
}

function Confirm({
  checked,
  config,
  restore,
}: {
  checked: CheckedBackup;
  config: Config;
  restore: Restore;
}): JSX.Element {
  const { file, summary, automatic } = checked;
  const { header, sessions, committed, pending, local } = summary;
  const [withSettings, setWithSettings] = useState(!config.connection);
  const server = !config.connection && header.config.connection?.url;
  const damaged = automatic?.damaged ?? [];
  return (
    <Notice tone="info" live>
      <p class="break">
        <strong>{automatic?.backup.name ?? file.name}</strong> {!automatic && "is whole. It "}was{" "}
        {automatic ? "last saved" : "made"} on {dateTime(header.createdAt)}, and holds {plural(sessions, "session")}:{" "}
        {number(committed)} committed, {number(pending)} pending and {number(local)} local messages. Restoring adds them
        to what is here.
      </p>
      {damaged.length > 0 && <DamagedFiles paths={damaged} />}
      <Check checked={withSettings} onChange={setWithSettings}>
        Replace the settings with the backup's{server && `, and deliver to its memory server, ${server}`}
      </Check>
      {hasLimits((withSettings ? header.config : config).settings) && (
        <p class="warn">
          {withSettings ? "Its" : "Your"} retention limits will apply to every session, restored or not.
        </p>
      )}
      <div class="row wrap">
        <button type="button" class="primary" onClick={() => restore.write(checked, { withSettings })}>
          Restore {plural(sessions, "session")}
        </button>
        <button type="button" onClick={restore.decline}>
          Not now
        </button>
      </div>
    </Notice>
  );
}

const RESTORED = "Restored. Keys and passwords are not in a backup: enter them again if a server needs one.";

/** Shows a restore's progress, its question and its outcome. */
export function RestoreSteps({ restore, config }: { restore: Restore; config: Config }): JSX.Element | null {
  const { job, isWriting, checked, leftOut } = restore;
  const steps = useLostFocus<HTMLDivElement>(job.busy);
  if (!job.busy && !job.error && !checked && !isWriting) return null;
  return (
    <div ref={steps} class="stack" tabIndex={-1}>
      <JobProgress job={job} label={isWriting ? "Restoring" : "Checking the backup"} />
      <Outcome action={job} done={isWriting ? RESTORED : undefined} />
      {leftOut && !job.busy && (
        <LeftOutAsDeleted
          messages={leftOut.messages}
          onBringBack={() => restore.write(leftOut.from, { withSettings: false, withDeleted: true })}
        />
      )}
      {checked && !job.busy && <Confirm checked={checked} config={config} restore={restore} />}
    </div>
  );
}
