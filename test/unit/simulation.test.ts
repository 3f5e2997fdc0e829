import { expect, test } from "vitest";
import { PUT_BACK } from "../sim/put-back.ts";
import { simulate, sourceWith } from "../sim/run.ts";

test("safety, privacy, truth and progress hold through 300 faults, and a seed replays exactly", async () => {
  const { results, broken, faults } = await simulate({ seed: 1, faults: 300 });
  expect([broken, faults >= 300]).toEqual([[], true]);
  const again = await simulate({ seed: 3, faults: 1 });
  expect(again.results).toEqual([results[2]]);
}, 600_000);

test.each(Object.keys(PUT_BACK))("the source still has the place to put back “%s”", (name) => {
  expect(() => sourceWith(name)).not.toThrow();
});
