/** In characters or bytes: a few milliseconds of work. */
export const STEP_SIZE = 64_000;

/** Works through something long a stretch at a time. The indexer shares its thread with recording, which runs in between. */
export async function inSteps(length: number, work: (from: number, to: number) => void): Promise<void> {
  for (let from = 0; from < length; from += STEP_SIZE) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve));
    work(from, Math.min(from + STEP_SIZE, length));
  }
}
