import { expect, test } from "vitest";
import { runChaos } from "../chaos/run.ts";
import { LONG_TEST } from "../tags.ts";

test("a short run in two browsers, with every kind of fault, loses, doubles, reorders and leaks nothing", {
  ...LONG_TEST,
  timeout: 600_000,
}, async () => {
  const story = [];
  const progress = (line) => story.push(line);
  const result = await runChaos({ browser: "chromium", version: 2, seed: 1, faults: 14, messages: 60, progress });
  expect(result, story.join("\n")).toMatchObject({
    lost: [],
    doubled: [],
    outOfOrder: [],
    leaked: [],
    stillPending: [],
    committedButAbsent: [],
  });
  expect(Math.max(...result.adopted)).toBeGreaterThan(0);
  expect(result.archived).toBeGreaterThanOrEqual(60);
});
