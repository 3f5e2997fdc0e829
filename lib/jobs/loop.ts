export interface LoopOptions {
  now: () => number;
  signal: AbortSignal;
  onError: (error: unknown) => void;
  /** The minimum time between the start of one step and a step that a wake-up triggers. */
  spacingMs?: number;
}

/** A step resolves with this to sleep until it is woken. */
export const NEVER = Number.POSITIVE_INFINITY;

const AFTER_ERROR_MS = 2000;
/** Timers pause while the computer sleeps, so a long wait is cut into short ones. */
const MAX_WAIT_MS = 60_000;

/**
 * Runs `step` now, and again at the time that it resolves with. Steps never overlap. Returns a function that wakes the
 * loop early.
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
    if (!signal.aborted) timer = setTimeout(() => void run(), Math.max(0, Math.min(at - now(), MAX_WAIT_MS)));
  }

  /** The clock may have been set back since `earliest` was computed. */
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
