import { proxy, type Remote, wrap } from "comlink";
import { useEffect, useRef, useState } from "preact/hooks";
import type { BackupSummary, RestoreChoices } from "../../lib/data/read-backup";
import type { Files } from "../../lib/data/worker";
import { type Action, useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { runningFileJobs } from "../../lib/view/file-jobs";

export type { BackupSummary, RestoreChoices };

type OnProgress = (share: number) => void;
export type FileWork<T> = (files: Remote<Files>, onProgress: OnProgress) => Promise<T>;

/** An import, export, backup or restore, run in its own worker. Leaving the page cancels it. */
export interface FileJob extends Action {
  /** Progress, from 0 to 1. */
  share: number;
  /** Call this inside `run`. Rejects if the job is cancelled, or the worker dies. */
  inWorker<T>(work: FileWork<T>): Promise<T>;
  cancel(): void;
}

export class Cancelled extends Error {}

export function useFileJob(): FileJob {
  const { startFilesWorker } = useApp();
  const action = useAction();
  const [share, setShare] = useState(0);
  const stop = useRef<() => void>(null);
  useEffect(() => () => stop.current?.(), []);
  return {
    ...action,
    share,
    cancel: () => stop.current?.(),
    inWorker<T>(work: FileWork<T>) {
      const thread = startFilesWorker();
      setShare(0);
      runningFileJobs.value++;
      return new Promise<T>((resolve, reject) => {
        stop.current = () => reject(new Cancelled("Cancelled."));
        thread.onerror = ({ message }) => reject(new Error(message || "The worker stopped."));
        work(wrap(thread), proxy(setShare)).then(resolve, reject);
      }).finally(() => {
        thread.terminate();
        runningFileJobs.value--;
      });
    },
  };
}
