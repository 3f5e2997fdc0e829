import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { dateTime } from "../../lib/format/units";
import { LABELS } from "../../lib/settings/labels";
import { backupFailure } from "../../lib/status/backup";
import type { Overview } from "../../lib/status/overview";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { Check } from "../ui/fields";
import { AdviceNotice, Outcome } from "../ui/notice";
import { RestoreSteps } from "./restore-steps";
import { useRestore } from "./use-restore";

function OwnBackup({ overview }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const toggle = useAction();
  const { backUpAutomatically: isOn } = overview.config.settings;
  const [{ folder, savedAt } = {}, failure] = [overview.backup, backupFailure(overview)];
  return (
    <>
      <Check checked={isOn} onChange={(on) => toggle.run(() => commands.saveSettings({ backUpAutomatically: on }))}>
        {LABELS.backUpAutomatically}
      </Check>
      <Outcome action={toggle} />
      {folder && (
        <p class="dim break">
          {isOn ? "Each change is saved within seconds, unmasked, in " : "What was saved so far stays in "}
          <code>{folder}</code>, which only you can open.{savedAt && ` Last saved on ${dateTime(savedAt)}.`}
        </p>
      )}
      {failure && <AdviceNotice tone="warn" advice={failure} />}
    </>
  );
}

export function AutomaticBackup({ overview }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const restore = useRestore();
  const { companion, backup, config } = overview;
  const isAvailable = companion?.state === "ok" && !companion.isOutdated;
  const others = isAvailable ? (backup?.others ?? []) : [];
  useEffect(() => void (isAvailable && commands.findBackups().catch(console.error)), [commands, isAvailable]);
  return (
    <>
      <h3>Automatic backup</h3>
      {isAvailable ? (
        <OwnBackup overview={overview} />
      ) : (
        <p class="dim">
          Removing Keptlog, or this browser's profile, erases all that it has recorded. With{" "}
          <a href="#companion">the companion</a>, it keeps a backup outside the browser.
        </p>
      )}
      {others.length > 0 && (
        <ul class="plain stack" aria-label="Backups of other installs">
          {others.map((other) => (
            <li key={other.name} class="row">
              <span class="grow break">
                Another install's backup, saved on {dateTime(other.savedAt)}: <code>{other.folder}</code>
              </span>
              <button type="button" disabled={restore.job.busy} onClick={() => restore.checkAutomatic(other)}>
                Restore it…
              </button>
            </li>
          ))}
        </ul>
      )}
      <RestoreSteps restore={restore} config={config} />
    </>
  );
}
