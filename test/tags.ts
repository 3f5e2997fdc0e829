// Which tests `npm test` runs. `npm run test:full` runs them all.
import type { BrowserName } from "../scripts/tools.ts";

export const TAGS = [
  {
    name: "long",
    description: "Waits for a real timer, has a very large input, or repeats what a quicker test covers.",
  },
  { name: "firefox", description: "Repeats in Firefox what another test does in Chromium." },
  { name: "both-browsers", description: "On the main path, or about something in which the browsers differ." },
];

export const QUICK_TESTS = "!long && (!firefox || both-browsers)";

export const LONG_TEST = { tags: ["long"] };
export const BOTH_BROWSERS = { tags: ["both-browsers"] };
export const tagsFor = (browser: BrowserName): { tags: string[] } => ({
  tags: browser === "firefox" ? ["firefox"] : [],
});

/** For a slow loop over every point at which something can fail. `npm test` tries every fourth. */
export const SLOW_STEP = process.env.KEPTLOG_FULL_TESTS ? 1 : 4;

/** For a property that is slow to check. The seed is fixed, so `npm test` checks the first quarter of the same cases. */
export const slowRuns = (all: number): { numRuns: number } => ({
  numRuns: Number(process.env.RUNS ?? Math.ceil(all / SLOW_STEP)),
});
