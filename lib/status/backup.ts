// Explains the automatic backup's status to the user.

import type { BackupFolder } from "../connection/backup-protocol";
import { dateTime } from "../format/units";
import type { Overview } from "./overview";
import { openSettings, type Verdict } from "./problem";

/** The key under which the offer is dismissed, once the user has restored the backup or declined. */
export const offerKeyOf = ({ name }: BackupFolder): string => `backup ${name}`;

/** The backups of installs that have not run since this one was made, newest first. */
export const backupsOnOffer = ({
  backup,
  companion,
  config,
  dismissed,
}: Pick<Overview, "backup" | "companion" | "config" | "dismissed">): BackupFolder[] =>
  (companion?.state === "ok" ? (backup?.others ?? []) : []).filter(
    (other) => !other.isInUse && other.savedAt < config.installedAt && !dismissed.includes(offerKeyOf(other)),
  );

export function restoreOffer(overview: Overview): Verdict | undefined {
  const [newest] = backupsOnOffer(overview);
  return (
    newest && {
      level: "info",
      sentence: `An earlier install has left a backup, last saved on ${dateTime(newest.savedAt)}. Restore it to get back your sessions and privacy rules.`,
      remedy: openSettings("start", "See the backup"),
    }
  );
}

export function backupFailure({ backup, companion, config }: Overview): Verdict | undefined {
  if (!backup?.failure || companion?.state !== "ok" || !config.settings.backUpAutomatically) return undefined;
  return {
    level: "warn",
    label: "The backup fails",
    sentence: `The automatic backup cannot be written, and is tried again. Check the disk's free space, and the folder: ${backup.failure}`,
    unquoted:
      "The automatic backup cannot be written, and is tried again. Check the disk's free space, and the folder.",
    remedy: openSettings("data"),
  };
}
