// What each commit gives the server's extraction.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { flush } from "../../lib/delivery/flush.ts";
import { BATCH_BYTES, BATCH_MESSAGES, splitIntoAppends, splitIntoBatches } from "../../lib/delivery/model/settle.ts";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { stepped } from "../fakes/stepped.ts";
import { answer, conversation, messageEvents, prompt, sessionEvents, status, toolPart } from "../fakes/transcripts.ts";

const sizesOf = (k) => k.memory.sessions.get(k.name).archives.map(({ length }) => length);

/** Begins a turn, and resolves with a function that adds steps of 10 kB to it. */
async function beginTurn(k) {
  const user = prompt(k.id, k.now(), "Build it");
  await k.record(...messageEvents(user), status(k.id, "busy"));
  const step = () => messageEvents(answer(user, k.now(), toolPart("bash", { command: "make" }, "ok\n".repeat(3400))));
  return (count) => k.record(...Array.from({ length: count }, step).flat());
}

test("a turn of 50 long steps is appended in pieces and committed whole, though it was flushed in its middle", async () => {
  const k = await delivering(0);
  const add = await beginTurn(k);
  await add(25);
  await k.flush(k.id);
  await add(25);
  await k.record(status(k.id, "idle"));
  await k.run(60_000);
  expect([sizesOf(k), k.appends().length]).toEqual([[51], 2]);
});

test("it is whole also if the reply to its second piece is lost", async () => {
  const k = await delivering(0);
  await (await beginTurn(k))(50);
  await k.record(status(k.id, "idle"));
  k.fail(
    (request) => isAppend(request) && k.appends().length === 2,
    (land) => (land(), lost()),
  );
  await k.flush(k.id, 300_000);
  expect([sizesOf(k), new Set(await k.states(k.id))]).toEqual([[51], new Set(["committed"])]);
});

test.each([
  [{}, 20_000],
  [{ commitTokens: 4000 }, 4000],
])("400 kB of prose goes in whole turns within the budget (%o)", async (settings, tokens) => {
  const k = await delivering(40, () => ["Tell me", "Some words. ".repeat(830)], { settings });
  await k.flush(k.id, 120_000);
  const { archives } = k.memory.sessions.get(k.name);
  const longest = Math.max(...archives.map((rows) => rows.flatMap(({ parts }) => parts[0].text).join("").length));
  expect([k.archivedIds(), archives.every(([first]) => first.role === "user")]).toEqual([k.ids, true]);
  expect(longest / 4).toSatisfy((estimate) => estimate <= tokens && estimate > tokens / 2);
});

test("a commit with no prompt says so, with what the server skipped", async () => {
  const k = await delivering(1, () => ["Tell me", "Some words. ".repeat(2000)], { settings: { commitTokens: 4000 } });
  await k.flush(k.id, 60_000);
  expect((await k.reasons())[1]).toMatch(/1 skipped by the server, from a commit with no prompt$/);
});

test("a message is dated by the user's own day", async ({ onTestFinished }) => {
  vi.stubEnv("TZ", "America/Los_Angeles");
  onTestFinished(vi.unstubAllEnvs);
  const k = await delivering(1, undefined, { installedAt: Date.parse("2027-01-05T20:00:00-08:00") });
  await k.flush(k.id);
  expect(k.memory.archived(k.name)[0].created_at).toMatch(/^2027-01-05T20:00:\d\d.*-08:00$/);
});

test("a tab that closes before its session is stored still flushes it, even after a restart", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 1);
  await flush(k.ctx, [session.info.id], "tab closed");
  k.restart();
  await k.record(...sessionEvents(session));
  await k.run();
  expect(await k.states(session.info.id)).toEqual(["committed", "committed"]);
});

test("commits keep the order and the budget, and cut only a turn that is over it; appends keep their own limits", () => {
  const message = fc.record({
    sendableBytes: fc.oneof(fc.nat(2000), fc.nat(2000), fc.nat(2000), fc.nat(500_000)),
    textTokens: fc.oneof(fc.nat(100), fc.nat(100), fc.nat(3000)),
    about: fc.record({ role: fc.constantFrom("user", "assistant", "assistant") }),
  });
  const sum = (messages, key) => messages.reduce((total, one) => total + one[key], 0);
  const property = fc.property(
    fc.array(message, { maxLength: 300, size: "max" }),
    fc.integer({ min: 1000, max: 20_000 }),
    (messages, budget) => {
      const batches = splitIntoBatches(messages, budget);
      expect(batches.flatMap(splitIntoAppends).flat()).toEqual(messages);
      for (const batch of batches.filter(({ length }) => length > 1))
        expect(sum(batch, "textTokens")).toBeLessThanOrEqual(budget);
      for (const append of batches.flatMap(splitIntoAppends).filter(({ length }) => length > 1))
        expect([append.length <= BATCH_MESSAGES, sum(append, "sendableBytes") <= BATCH_BYTES]).toEqual([true, true]);
      const isPrompt = ({ about }) => about.role === "user";
      for (const [first] of batches.slice(1).filter(([one]) => !isPrompt(one))) {
        const at = messages.indexOf(first);
        const [start, end] = [
          messages.slice(0, at).findLastIndex(isPrompt),
          messages.findIndex((one, i) => i > at && isPrompt(one)),
        ];
        expect(sum(messages.slice(Math.max(0, start), end < 0 ? undefined : end), "textTokens")).toBeGreaterThan(
          budget,
        );
      }
    },
  );
  fc.assert(property, { numRuns: 40 });
});
