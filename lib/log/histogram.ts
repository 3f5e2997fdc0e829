import type { LogRow } from "./codes";
import { isProblem } from "./filter";

export interface Bucket {
  from: number;
  to: number;
  rows: number;
  problems: number;
}

const STEPS_S = [1, 5, 15, 60, 300, 900, 3600, 21_600, 86_400];

/**
 * Groups the lines into about `maxBuckets` or fewer buckets of a round duration, from the oldest line to the newest.
 */
export function histogram(lines: readonly LogRow[], maxBuckets: number): Bucket[] {
  if (lines.length === 0) return [];
  const first = lines.reduce((min, line) => Math.min(min, line.time), Number.POSITIVE_INFINITY);
  const last = lines.reduce((max, line) => Math.max(max, line.time), 0);
  const minSeconds = (last - first) / maxBuckets / 1000;
  const step = 1000 * (STEPS_S.find((seconds) => seconds >= minSeconds) ?? Math.ceil(minSeconds / 86_400) * 86_400);
  const start = Math.floor(first / step) * step;
  const buckets = Array.from({ length: Math.floor((last - start) / step) + 1 }, (_, i) => ({
    from: start + i * step,
    to: start + (i + 1) * step,
    rows: 0,
    problems: 0,
  }));
  for (const line of lines) {
    const bucket = buckets[Math.floor((line.time - start) / step)];
    if (!bucket) continue;
    bucket.rows++;
    bucket.problems += Number(isProblem(line));
  }
  return buckets;
}
