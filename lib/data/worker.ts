// The functions that pages call for import, export, backup and restore. They run in a worker.

import type { Period } from "../activity/model/periods";
import { readReport } from "../activity/read-report";
import type { Database } from "../store/core/database";
import type { SessionId } from "../transcript/ids";
import type { DayRange } from "../usage/days";
import { assembleBackup, type BackupSource } from "./automatic-backup/assemble";
import { type ExportRequest, exportSessions } from "./export";
import { exportSavedFiles } from "./export-saved-files";
import type { ImportChoices } from "./import-file";
import { type ImportOutcome, importFile } from "./import-file";
import { writeToTempFile } from "./output";
import type { RestoreChoices, StillDeleted } from "./read-backup";
import { type BackupSummary, inspectBackup, restoreBackup } from "./read-backup";
import { backUp } from "./write-backup";

type OnProgress = (share: number) => void;
type Download = Awaited<ReturnType<typeof writeToTempFile>>;

export interface Files {
  importFile(file: File, choices: ImportChoices, onProgress: OnProgress): Promise<ImportOutcome>;
  exportSessions(request: ExportRequest, onProgress: OnProgress): Promise<Download>;
  exportSavedFiles(id: SessionId): Promise<Download>;
  readReport(range: DayRange, period: Period, secrets: string[]): Promise<string>;
  backUp(onProgress: OnProgress): Promise<Download>;
  /** Joins an automatic backup into one file. `damaged` lists the files that were left out. */
  assembleBackup(
    backup: Omit<BackupSource, "read"> & { name: string },
    read: BackupSource["read"],
    onProgress: OnProgress,
  ): Promise<{ file: File; damaged: string[] }>;
  inspectBackup(file: File, onProgress: OnProgress): Promise<BackupSummary>;
  restoreBackup(file: File, choices: RestoreChoices, onProgress: OnProgress): Promise<StillDeleted>;
}

/** Reports progress only in steps of one per cent, because each call is a message to the page. */
function throttleProgress(onProgress: OnProgress): OnProgress {
  let reported = 0;
  return (share) => {
    if (share < reported + 0.01) return;
    reported = share;
    onProgress(Math.min(1, share));
  };
}

export const createFiles = (db: Database): Files => ({
  importFile: (file, choices, onProgress) => importFile(db, file, choices, throttleProgress(onProgress)),
  exportSessions: async (request, onProgress) =>
    writeToTempFile(await exportSessions(db, request, throttleProgress(onProgress))),
  exportSavedFiles: async (id) => writeToTempFile(await exportSavedFiles(db, id)),
  readReport: (range, period, secrets) => readReport(db, range, period, secrets),
  backUp: async (onProgress) => writeToTempFile(await backUp(db, Date.now(), throttleProgress(onProgress))),
  async assembleBackup({ name, ...backup }, read, onProgress) {
    const { bytes, damaged } = assembleBackup(
      { ...backup, read: (wanted) => read(wanted) },
      throttleProgress(onProgress),
    );
    return { file: (await writeToTempFile({ name, bytes })).file, damaged };
  },
  inspectBackup: (file, onProgress) => inspectBackup(file, throttleProgress(onProgress)),
  restoreBackup: (file, choices, onProgress) =>
    restoreBackup(db, file, choices, Date.now(), throttleProgress(onProgress)),
});
