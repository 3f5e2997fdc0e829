import { useRef, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import type { ImportChoices, ImportOutcome } from "../../lib/data/import-file";
import { useCommands } from "../../lib/view/app";
import type { Picked } from "./picked-files";
import { Cancelled, type FileJob, useFileJob } from "./use-file-job";
import { whileWriting } from "./use-unfinished";

export interface ImportRow {
  file: File;
  choices: ImportChoices;
  outcome: ImportOutcome | { kind: "waiting" } | { kind: "failed"; cause: string };
}

/** The page renders at this interval during an import, because a folder can have thousands of small files. */
const SHOW_MS = 200;

/** Files are imported one at a time, in the order in which they were added. */
export function useImportQueue(): {
  rows: ImportRow[];
  /** The number of files in the picked folders that are not transcripts. Undefined until something has been added. */
  unopened: number | undefined;
  job: FileJob;
  add: (picked: Picked) => void;
  /** Imports files again, with the user's choices. */
  retry: (rows: ImportRow[], choices: ImportChoices) => void;
} {
  const job = useFileJob();
  const commands = useCommands();
  const rows = useRef<ImportRow[]>([]).current;
  const waiting = useRef<ImportRow[]>([]).current;
  const [, setChanges] = useState(0);
  const [unopened, setUnopened] = useState<number>();
  const running = useRef(false);
  const show = (): void => setChanges((count) => count + 1);

  async function drain(): Promise<void> {
    const timer = setInterval(show, SHOW_MS);
    try {
      await job.inWorker(async (files, onProgress) => {
        for (let [row] = waiting; row; [row] = waiting) {
          onProgress(0);
          row.outcome = await files
            .importFile(row.file, row.choices, onProgress)
            .catch((error: unknown) => ({ kind: "failed" as const, cause: errorMessage(error) }));
          waiting.shift();
        }
      });
    } catch (error) {
      const cause = error instanceof Cancelled ? "Cancelled. Import it again to get all of it." : errorMessage(error);
      for (const row of waiting.splice(0)) row.outcome = { kind: "failed", cause };
    } finally {
      running.current = false;
      clearInterval(timer);
      show();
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
    unopened,
    job,
    add(picked) {
      setUnopened((count = 0) => count + picked.unopened);
      for (const { name, cause } of picked.failed)
        rows.push({ file: new File([], name), choices: {}, outcome: { kind: "failed", cause } });
      for (const file of picked.files) {
        const row: ImportRow = { file, choices: {}, outcome: { kind: "waiting" } };
        for (const list of [rows, waiting]) list.push(row);
      }
      start();
    },
    retry(some, choices) {
      for (const row of some)
        waiting.push(Object.assign(row, { choices: { ...row.choices, ...choices }, outcome: { kind: "waiting" } }));
      start();
    },
  };
}

export type { ImportChoices };
