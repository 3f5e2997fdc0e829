import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const round = (n) => Number(n.toPrecision(3)).toLocaleString("en");

/** Targets hold for Chromium. Firefox is reported beside it. */
export function report(browser, work, value, { unit = "×", atLeast, atMost }, detail = "") {
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const target = atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`;
  const verdict = browser === "chromium" ? (met ? "met " : "MISS") : "    ";
  console.log(`  ${verdict} ${browser.padEnd(8)} ${work}: ${round(value)}${unit} (target ${target}${unit}) ${detail}`);
}

/**
 * Runs the measures alternately, so that noise affects them equally. Returns each one's median, and its range as text
 * in `told`.
 */
export async function sampled(runs, ...measures) {
  const results = measures.map(() => []);
  for (let run = 0; run < runs; run++) for (const [i, measure] of measures.entries()) results[i].push(await measure());
  return results.map((values) => ({
    median: median(values),
    told: `${round(median(values))} ms (${round(Math.min(...values))}–${round(Math.max(...values))})`,
  }));
}

export const inTurns = async (...args) => (await sampled(...args)).map((sample) => sample.median);

/** Reports the ratio of `a` to `b`, and both values. */
export const compare = (work, a, b, target) =>
  report("chromium", work, a.median / b.median, target, `${a.told}, ${b.told}`);

const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;

/** Waits until the processor is idle, so that a measurement does not pay for the work that came before it. */
export async function quiet() {
  await sleep(1000);
  for (let tries = 0; tries < 30; tries++) {
    const before = idleMs();
    await sleep(500);
    if (idleMs() - before > 450) return;
  }
}
