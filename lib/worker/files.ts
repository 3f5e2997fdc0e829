// Import, export, backup and restore, as the pages call them. They run in a worker.

import type { Database } from "../store/database";
import type { SessionId } from "../transcript/ids";
import { backUp } from "./backup";
import { exportCopies } from "./copies";
import { type ExportRequest, exportSessions } from "./export";
import type { ImportChoices } from "./import-file";
import { type ImportOutcome, importFile } from "./import-file";
import { spool } from "./output";
import type { RestoreChoices, StillDeleted } from "./read-backup";
import { type BackupSummary, inspectBackup, restoreBackup } from "./read-backup";

type OnProgress = (share: number) => void;
type Download = Awaited<ReturnType<typeof spool>>;

export interface Files {
  importFile(file: File, choices: ImportChoices, onProgress: OnProgress): Promise<ImportOutcome>;
  exportSessions(request: ExportRequest, onProgress: OnProgress): Promise<Download>;
  exportCopies(id: SessionId): Promise<Download>;
  backUp(onProgress: OnProgress): Promise<Download>;
  inspectBackup(file: File, onProgress: OnProgress): Promise<BackupSummary>;
  restoreBackup(file: File, choices: RestoreChoices, onProgress: OnProgress): Promise<StillDeleted>;
}

/** Each call is a message to the page, so it is told only of whole per cents. */
function coarse(onProgress: OnProgress): OnProgress {
  let told = 0;
  return (share) => {
    if (share < told + 0.01) return;
    told = share;
    onProgress(Math.min(1, share));
  };
}

export const createFiles = (db: Database): Files => ({
  importFile: (file, choices, onProgress) => importFile(db, file, choices, coarse(onProgress)),
  exportSessions: async (request, onProgress) => spool(await exportSessions(db, request, coarse(onProgress))),
  exportCopies: async (id) => spool(await exportCopies(db, id)),
  backUp: async (onProgress) => spool(await backUp(db, Date.now(), coarse(onProgress))),
  inspectBackup: (file, onProgress) => inspectBackup(file, coarse(onProgress)),
  restoreBackup: (file, choices, onProgress) => restoreBackup(db, file, choices, Date.now(), coarse(onProgress)),
});
