// Notes when a loop keeps failing by a fault of our own, since its work is then not being done.

import { describe } from "../connection/failure";
import { type Database, isStorageError } from "../store/database";
import { deleteMeta, getMeta, setMeta } from "../store/meta";

const MENDED_MS = 10_000;

type Step = () => Promise<number>;

/** Returns a wrapper for each loop's step. A loop counts until `until` ends it. */
export function createFaultWatch(db: Database): (step: Step, until: AbortSignal) => Step {
  const failing = new Map<symbol, { cause: string; until: AbortSignal }>();
  /** An earlier background may have left one. */
  let stored: string | undefined | null = null;

  async function write(fault: string | undefined): Promise<void> {
    if (fault !== undefined) await setMeta(db, "fault", fault);
    else if ((await getMeta(db, "fault")) !== undefined) await deleteMeta(db, "fault");
  }

  async function store(): Promise<void> {
    const fault = [...failing.values()].find(({ until }) => !until.aborted)?.cause;
    if (fault === stored) return;
    stored = fault;
    // If the disk fails, the next step tries again.
    await write(fault).catch(() => (stored = null));
  }

  return (step, until) => {
    // Several loops can run one step.
    const loop = Symbol();
    let hasFailed = false;
    return async () => {
      // A step that listens to a stream ends only with it.
      const mended = (): void => void (failing.delete(loop) && store());
      const timer = failing.has(loop) ? setTimeout(mended, MENDED_MS) : undefined;
      try {
        const next = await step();
        hasFailed = false;
        failing.delete(loop);
        return next;
      } catch (error) {
        // Once may be chance.
        if (hasFailed && !isStorageError(error)) failing.set(loop, { cause: describe(error).slice(0, 200), until });
        hasFailed = !isStorageError(error);
        throw error;
      } finally {
        clearTimeout(timer);
        await store();
      }
    };
  };
}
