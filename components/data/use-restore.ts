import { proxy } from "comlink";
import { useState } from "preact/hooks";
import type { BackupFolder } from "../../lib/connection/backup-protocol";
import { errorMessage } from "../../lib/connection/failure";
import type { BackupSource } from "../../lib/data/automatic-backup/assemble";
import { offerKeyOf } from "../../lib/status/backup";
import { useCommands } from "../../lib/view/app";
import { type BackupSummary, type FileJob, type RestoreChoices, useFileJob } from "./use-file-job";
import { whileWriting } from "./use-unfinished";

export interface CheckedBackup {
  file: File;
  summary: BackupSummary;
  /** For an automatic backup: its folder, and its files that are left out. */
  automatic?: { backup: BackupFolder; damaged: string[] };
}

/** A restore has two steps: the backup is checked, and then the user confirms. */
export interface Restore {
  job: FileJob;
  isWriting: boolean;
  /** The backup that waits for confirmation. */
  checked?: CheckedBackup;
  /** What the last restore skipped because the user had deleted it. */
  leftOut?: { from: CheckedBackup; messages: number };
  checkFile(file: File): void;
  checkAutomatic(backup: BackupFolder): void;
  write(backup: CheckedBackup, choices: RestoreChoices): void;
  decline(): void;
}

export function useRestore(): Restore {
  const commands = useCommands();
  const job = useFileJob();
  const [state, setState] = useState<Pick<Restore, "isWriting" | "checked" | "leftOut">>({ isWriting: false });

  function check(read: () => Promise<Omit<CheckedBackup, "summary">>): void {
    setState({ isWriting: false });
    job.run(async () => {
      try {
        const backup = await read();
        const summary = await job.inWorker((files, onProgress) => files.inspectBackup(backup.file, onProgress));
        setState({ isWriting: false, checked: { ...backup, summary } });
      } catch (error) {
        throw new Error(`${errorMessage(error)} Nothing was changed.`);
      }
    });
  }

  async function assemble(backup: BackupFolder): Promise<Omit<CheckedBackup, "summary">> {
    const { name, savedAt } = backup;
    const paths = await commands.listBackupFiles(name);
    const read: BackupSource["read"] = (wanted) => commands.readBackupFiles(name, wanted);
    const { file, damaged } = await job.inWorker((files, onProgress) =>
      files.assembleBackup({ name, savedAt, paths }, proxy(read), onProgress),
    );
    return { file, automatic: { backup, damaged } };
  }

  async function write(from: CheckedBackup, choices: RestoreChoices): Promise<void> {
    const { config } = from.summary.header;
    setState({ isWriting: true });
    await commands.beginRestore(config);
    const { messages } = await job
      .inWorker((files, onProgress) => files.restoreBackup(from.file, choices, onProgress))
      .catch((error: unknown) => {
        throw new Error(`${errorMessage(error)} Part of it may be restored: restore it again to finish.`);
      });
    await commands.finishRestore(config, choices.withSettings);
    if (from.automatic) await commands.dismiss([offerKeyOf(from.automatic.backup)]);
    if (messages > 0) setState({ isWriting: true, leftOut: { from, messages } });
  }

  return {
    ...state,
    job,
    checkFile: (file) => check(async () => ({ file })),
    checkAutomatic: (backup) => check(() => assemble(backup)),
    write: (from, choices) => job.run(() => whileWriting(() => write(from, choices))),
    decline: () => setState({ isWriting: false }),
  };
}
