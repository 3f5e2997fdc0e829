/** In characters or bytes. This takes a few milliseconds. */
export const STEP_SIZE = 64_000;
const MAX_BUSY_MS = 25;

export interface Pacer {
  isDue(): boolean;
  pause(): Promise<void>;
}

/** Tells long work when to pause, because the indexer shares its thread with recording. */
export function createPacer(): Pacer {
  let since = performance.now();
  return {
    isDue: () => performance.now() - since > MAX_BUSY_MS,
    async pause() {
      await new Promise((resolve) => setTimeout(resolve));
      since = performance.now();
    },
  };
}
