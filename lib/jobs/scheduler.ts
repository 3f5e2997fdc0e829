// The background's work is done by jobs. A job is a step that runs again and again, and works out what to do from the
// database. Jobs do not call each other: one writes to a table, and that wakes the jobs which name the table.

import type { Database } from "../store/core/database";
import { onWrite, type Watched } from "../store/core/on-write";
import { createFaultWatch } from "./fault-watch";
import { type LoopOptions, startLoop } from "./loop";

export interface Job {
  /** Does some work, and resolves with the time at which to run again. It may be run sooner. */
  step: () => Promise<number>;
  /** A write to any of these runs the step soon, so a step that finds nothing to do must not write to them. */
  wakesOn?: Watched[];
  /** The minimum time between the start of one step and a step that a wake-up triggers. */
  spacingMs?: number;
  /** How many steps may run at once. Defaults to one. */
  concurrency?: number;
  /** Ends the job before the background does. */
  until?: AbortSignal;
}

/** Starts a job. Returns a function that wakes it, for work that is not stored in a table. */
export type StartJob = (job: Job) => () => void;

export function createScheduler(db: Database, { now, signal, onError }: Omit<LoopOptions, "spacingMs">): StartJob {
  const watchForFaults = createFaultWatch(db);
  return ({ step, wakesOn, spacingMs, concurrency = 1, until = signal }) => {
    const loops = Array.from({ length: concurrency }, () =>
      startLoop(watchForFaults(step, until), { now, signal: until, onError, spacingMs }),
    );
    const wake = callingAll(loops);
    if (wakesOn) onWrite(db, wakesOn, wake, until);
    return wake;
  };
}

export const callingAll = (functions: (() => void)[]) => (): void => {
  for (const call of functions) call();
};
