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

/** Each measure's median, and in `told` its range too. They are taken in turns, so that all meet the same noise. */
export async function sampled(runs, ...measures) {
  const results = measures.map(() => []);
  for (let run = 0; run < runs; run++) for (const [i, measure] of measures.entries()) results[i].push(await measure());
  return results.map((values) => ({
    median: median(values),
    told: `${round(median(values))} ms (${round(Math.min(...values))}–${round(Math.max(...values))})`,
  }));
}

export const inTurns = async (...args) => (await sampled(...args)).map((sample) => sample.median);

/** Reports how many times `a` is `b`, with both. */
export const compare = (work, a, b, target) =>
  report("chromium", work, a.median / b.median, target, `${a.told}, ${b.told}`);

const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;

/** Setting up, and the other side's turn, keep the machine busy for a while. Neither side should pay for that. */
export async function quiet() {
  await sleep(1000);
  for (let tries = 0; tries < 30; tries++) {
    const before = idleMs();
    await sleep(500);
    if (idleMs() - before > 450) return;
  }
}
