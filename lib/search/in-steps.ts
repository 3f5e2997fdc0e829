/** In characters or bytes. This takes a few milliseconds. */
export const STEP_SIZE = 64_000;

/** Processes a long input in steps, yielding in between, because the indexer shares its thread with recording. */
export async function inSteps(length: number, work: (from: number, to: number) => void): Promise<void> {
  for (let from = 0; from < length; from += STEP_SIZE) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve));
    work(from, Math.min(from + STEP_SIZE, length));
  }
}
