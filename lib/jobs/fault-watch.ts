// Records when a background job keeps throwing, so that the status can show that its work is not being done.

import { errorMessage, isStorageError } from "../connection/failure";
import type { Database } from "../store/core/database";
import { deleteMeta, getMeta, setMeta } from "../store/core/meta";

const RECOVERED_AFTER_MS = 10_000;

type Step = () => Promise<number>;

/** Returns a wrapper for each loop's step. A loop's failure counts until the `until` signal aborts. */
export function createFaultWatch(db: Database): (step: Step, until: AbortSignal) => Step {
  const failing = new Map<symbol, { cause: string; until: AbortSignal }>();
  /** Null means unknown: an earlier background may have stored a fault. */
  let stored: string | undefined | null = null;

  async function write(fault: string | undefined): Promise<void> {
    if (fault !== undefined) await setMeta(db, "fault", fault);
    else if ((await getMeta(db, "fault")) !== undefined) await deleteMeta(db, "fault");
  }

  async function store(): Promise<void> {
    const fault = [...failing.values()].find(({ until }) => !until.aborted)?.cause;
    if (fault === stored) return;
    stored = fault;
    // If the write fails, the next step tries again.
    await write(fault).catch(() => (stored = null));
  }

  return (step, until) => {
    // Several loops can run the same step, so each gets its own key.
    const loop = Symbol();
    let hasFailed = false;
    return async () => {
      // A step that listens to a stream does not return, so it counts as recovered once it has run for a while.
      const markRecovered = (): void => void (failing.delete(loop) && store());
      const timer = failing.has(loop) ? setTimeout(markRecovered, RECOVERED_AFTER_MS) : undefined;
      try {
        const next = await step();
        hasFailed = false;
        failing.delete(loop);
        return next;
      } catch (error) {
        // A single failure is not reported.
        if (hasFailed && !isStorageError(error)) failing.set(loop, { cause: errorMessage(error).slice(0, 200), until });
        hasFailed = !isStorageError(error);
        throw error;
      } finally {
        clearTimeout(timer);
        await store();
      }
    };
  };
}
