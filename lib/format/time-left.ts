// Estimates how long some work will still take, from the rate at which it has lately been done.

const WINDOW_MS = 60_000;
/** An estimate from less than this would jump about. */
const MIN_OBSERVED_MS = 2000;
const SAMPLE_EVERY_MS = 1000;

/** Rounds more coarsely the longer it is, so that what is shown does not change at every step. */
function rounded(ms: number): number {
  const step = ms < 60_000 ? 5000 : 60_000;
  return Math.max(step, step * Math.round(ms / step));
}

/** `done` and `left` are in any one unit. Returns milliseconds, or undefined while it is too early to tell. */
export type TimeEstimator = (done: number, left: number, now: number) => number | undefined;

export function createTimeEstimator(): TimeEstimator {
  let samples: { done: number; at: number }[] = [];
  return (done, left, now) => {
    // If less is done than before, other work has begun.
    samples = samples.filter((sample) => sample.done <= done && now - sample.at <= WINDOW_MS);
    if (now - (samples.at(-1)?.at ?? Number.NEGATIVE_INFINITY) >= SAMPLE_EVERY_MS) samples.push({ done, at: now });
    const [first] = samples;
    if (!first || now - first.at < MIN_OBSERVED_MS || done === first.done) return undefined;
    return rounded((left * (now - first.at)) / (done - first.done));
  };
}
