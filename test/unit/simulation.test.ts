import { expect, test } from "vitest";
import { simulate } from "../sim/run.ts";
import { LONG_TEST } from "../tags.ts";

test("safety, privacy, truth and progress hold through one episode, which its seed replays exactly", async () => {
  const [first, again] = [await simulate({ seed: 3, faults: 1 }), await simulate({ seed: 3, faults: 1 })];
  expect([first.broken, first.faults > 0, again.results]).toEqual([[], true, first.results]);
});

test("they hold through 300 faults", { ...LONG_TEST, timeout: 600_000 }, async () => {
  const { broken, faults } = await simulate({ seed: 1, faults: 300 });
  expect([broken, faults >= 300]).toEqual([[], true]);
});
