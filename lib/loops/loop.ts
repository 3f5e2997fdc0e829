export interface LoopOptions {
  now: () => number;
  signal: AbortSignal;
  onError: (error: unknown) => void;
  /** The least time from the start of one step to a step that is asked for. */
  spacingMs?: number;
}

/** What a step resolves with when it need not run again until it is asked to. */
export const NEVER = Number.POSITIVE_INFINITY;

const AFTER_ERROR_MS = 2000;
/** Timers stand still while the computer sleeps. */
const LONGEST_WAIT_MS = 60_000;

/**
 * Runs `step` now, and again at the time that it resolves with. Steps never overlap.
 * Returns a function that asks for a step soon.
 */
export function startLoop(
  step: () => Promise<number>,
  { now, signal, onError, spacingMs = 0 }: LoopOptions,
): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let running = false;
  let asked = false;
  let failed = false;
  let earliest = 0;

  function schedule(at: number): void {
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(() => void run(), Math.max(0, Math.min(at - now(), LONGEST_WAIT_MS)));
  }

  /** The clock may have been set back since `earliest` was. */
  const soon = (): number => Math.min(earliest, now() + (failed ? AFTER_ERROR_MS : spacingMs));

  async function run(): Promise<void> {
    if (signal.aborted) return;
    running = true;
    asked = false;
    failed = false;
    earliest = now() + spacingMs;
    let next: number;
    try {
      next = await step();
    } catch (error) {
      if (!signal.aborted) onError(error);
      failed = true;
      next = earliest = now() + AFTER_ERROR_MS;
    }
    running = false;
    schedule(asked ? Math.min(next, soon()) : next);
  }

  schedule(0);
  return () => {
    if (!asked && !running) schedule(soon());
    asked = true;
  };
}
