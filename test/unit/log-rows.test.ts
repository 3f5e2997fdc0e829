import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker } from "../../lib/privacy/mask.ts";
import { createLogger } from "../../lib/service/logger.ts";
import { delivering } from "../fakes/delivering.ts";
import { running } from "../fakes/running.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { answer, messageEvents, prompt, status, toolPart } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

async function written(entries) {
  const db = newDatabase();
  const logger = createLogger({ db, now: () => 2e12, masker: async () => createMasker([]) });
  logger.add(entries);
  await logger.write();
  return db.logs.toArray();
}

test("only true repeats merge, wherever two failures differ", async () => {
  const long = "x ".repeat(600);
  const failure = fc.record({
    code: fc.constantFrom("tool.failed", "provider.error"),
    sessionId: fc.constantFrom("ses_a", "ses_b"),
    message: fc.constantFrom("exit 1", `${long}a`, `${long}b`),
    details: fc.record({ title: fc.constantFrom("npm test", `${long}a`, `${long}b`) }),
    output: fc.constantFrom("1 failed", "2 failed"),
  });
  const property = fc.asyncProperty(fc.array(failure, { maxLength: 30 }), async (failures) => {
    const rows = await written([...failures, ...failures]);
    expect(rows).toHaveLength(new Set(failures.map((one) => JSON.stringify(one))).size);
    expect(rows.reduce((sum, { count }) => sum + count, 0)).toBe(2 * failures.length);
  });
  await fc.assert(property, slowRuns(25));
});

test("retries merge while their reason only counts down", async () => {
  const k = await delivering(1);
  const reasons = ["Wait 450 ms", "Wait 2 ms", "Overloaded", "Status 429", "Status 503"];
  await k.record(...reasons.map((message, attempt) => status(k.id, "retry", { attempt, message })));
  const rows = await written(k.logs.filter(({ code }) => code === "provider.retry"));
  expect(rows.map(({ count }) => count)).toEqual([2, 1, 1, 1]);
});

test("gaps of different lengths are different rows", async () => {
  let skipped = 0;
  const k = await running({ host: { now: () => Date.now() + skipped } });
  for (const [i, seconds] of [19, 33].entries()) {
    k.engine.intercept = () => {
      skipped += seconds * 1000;
      k.engine.intercept = undefined;
    };
    k.engine.cut();
    await expect.poll(async () => (await k.logs("engine.gap")).map(({ count }) => count)).toEqual(Array(i + 1).fill(1));
  }
});

test("a failed call is logged at the time it ended, however late its event is recorded", async () => {
  const k = await delivering(1);
  const ends = [k.now() + 100, k.now() + 200];
  k.wait(5000);
  const failing = (end) =>
    toolPart("bash", { command: "make" }, "", { metadata: { exit: 1 }, time: { start: end - 50, end } });
  await k.turn("Build it", ends.map(failing));
  expect(k.logs.filter(({ code }) => code === "tool.failed").map(({ time }) => time)).toEqual(ends);
});

test("a failed answer is logged at the time it ended, however late its event is recorded", async () => {
  const k = await delivering(1);
  const user = prompt(k.id, k.now(), "Build it");
  const failed = answer(user, k.now() + 100, [], { error: { name: "APIError", data: { message: "Overloaded" } } });
  k.wait(5000);
  await k.record(...[user, failed].flatMap(messageEvents));
  const logged = k.logs.filter(({ code }) => code === "provider.error");
  expect(logged.map(({ time }) => time)).toEqual([failed.info.time.completed]);
});

test.each([
  ["colours", "\x1b[31mFAIL\x1b[0m\n\n", "FAIL"],
  ["a private stretch that begins long before", `Before\n<private>${"secret\n".repeat(20_000)}`, "Before"],
  [
    "a key that begins before the last lines",
    `-----BEGIN RSA PRIVATE KEY-----\n${`${"MIIEow".repeat(10)}\n`.repeat(25)}-----END RSA PRIVATE KEY-----\nBad key`,
    /^(?:(?!MIIE).)*Bad key$/s,
  ],
  ["many lines", "line\n".repeat(100), Array(12).fill("line").join("\n")],
])("the end of a failed command's output, with %s", async (_, output, ending) => {
  const k = await delivering(1, () => [
    "Test",
    toolPart("bash", { command: "npm test" }, output, { metadata: { exit: 2 } }),
  ]);
  const [{ details }] = await written(k.logs.filter(({ code }) => code === "tool.failed"));
  expect(details).toEqual({
    title: "npm test",
    exitCode: 2,
    output: ending.test ? expect.stringMatching(ending) : ending,
  });
});
