import { expect, test } from "vitest";
import { simulate } from "../sim/run.ts";
import { LONG_TEST } from "../tags.ts";

test("safety, privacy, truth and progress hold through one episode", async () => {
  const { broken, faults } = await simulate({ seed: 5, faults: 1 });
  expect([broken, faults > 0]).toEqual([[], true]);
});

test("they hold through 300 faults, and a seed replays exactly", { ...LONG_TEST, timeout: 600_000 }, async () => {
  const { results, broken, faults, given, queries } = await simulate({ seed: 1, faults: 300 });
  expect([broken, faults >= 300, given > 0, queries > 0]).toEqual([[], true, true, true]);
  const again = await simulate({ seed: 3, faults: 1 });
  expect(again.results).toEqual([results[2]]);
});
