import { useRef, useState } from "preact/hooks";
import { describe } from "../connection/failure";
import type { ImportOutcome } from "../worker/import-file";
import { useCommands } from "./app";
import { Cancelled, type Job, useJob } from "./job";
import { whileWriting } from "./unfinished";

export interface ImportRow {
  file: File;
  asItIs: boolean;
  outcome: ImportOutcome | { kind: "waiting" } | { kind: "failed"; cause: string };
}

/** Files are imported one at a time, in the order in which they were added. */
export function useImportQueue(): {
  rows: ImportRow[];
  job: Job;
  add: (files: File[]) => void;
  insist: (row: ImportRow) => void;
} {
  const job = useJob();
  const commands = useCommands();
  const rows = useRef<ImportRow[]>([]).current;
  const [, setChanges] = useState(0);
  const running = useRef(false);
  const show = (): void => setChanges((count) => count + 1);
  const next = (): ImportRow | undefined => rows.find(({ outcome }) => outcome.kind === "waiting");

  async function drain(): Promise<void> {
    try {
      await job.inWorker(async (files, onProgress) => {
        for (let row = next(); row; row = next()) {
          onProgress(0);
          row.outcome = await files
            .importFile(row.file, row.asItIs, onProgress)
            .catch((error: unknown) => ({ kind: "failed" as const, cause: describe(error) }));
          show();
        }
      });
    } catch (error) {
      const cause = error instanceof Cancelled ? "Cancelled. Import it again to get all of it." : describe(error);
      for (let row = next(); row; row = next()) row.outcome = { kind: "failed", cause };
    } finally {
      running.current = false;
    }
    await commands.wake();
  }

  function start(): void {
    show();
    if (running.current) return;
    running.current = true;
    job.run(() => whileWriting(drain));
  }

  return {
    rows,
    job,
    add(files) {
      for (const file of files) rows.push({ file, asItIs: false, outcome: { kind: "waiting" } });
      start();
    },
    insist(row) {
      Object.assign(row, { asItIs: true, outcome: { kind: "waiting" } });
      start();
    },
  };
}
