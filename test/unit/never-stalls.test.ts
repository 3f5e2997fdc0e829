import { expect, test } from "vitest";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { createFakeMemory, refusal } from "../fakes/memory.ts";
import { INSTALLED, LOGIN, stepped } from "../fakes/stepped.ts";
import { conversation } from "../fakes/transcripts.ts";

test("what was queued for one server goes to the one that is connected now", async () => {
  const k = await delivering();
  k.fail(() => true, lost, Infinity);
  await k.flush(k.id);
  k.memory = createFakeMemory();
  await k.commands.connectMemory({ ...LOGIN, url: "other.test" }, "all");
  await k.run();
  expect([k.archivedIds(), await k.db.outbox.count()]).toEqual([k.ids, 0]);
});

test.each(["localhost:1933", "https://moved.test"])(
  "the same server at %s is known, and gets nothing twice",
  async (url) => {
    const k = await delivering(1);
    await k.flush(k.id);
    expect(await k.commands.connectMemory({ ...LOGIN, url })).toEqual({ outcome: "connected" });
    expect(await k.states(k.id)).toEqual(["committed", "committed"]);
    await k.turn("More", "More");
    await k.flush(k.id);
    expect([k.archivedIds(), k.appends().at(-1).url]).toEqual([k.ids, expect.stringContaining(url)]);
  },
);

test("after disconnecting, messages show what was last proven, and when", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  await k.commands.disconnectMemory();
  await k.run();
  expect([await k.states(k.id), (await k.reasons())[0]]).toEqual([
    ["committed", "committed"],
    expect.stringContaining("as proven on"),
  ]);
});

test("a server that corrupts every new memory session gets a few tries, and then a visible stop", async () => {
  const k = await delivering(1);
  k.memory.intercept = () => {
    for (const name of k.memory.sessions.keys()) k.memory.tear(name);
  };
  await k.flush(k.id, 3 * 3_600_000);
  expect([k.memory.sessions.size, (await k.verdict()).sentence]).toEqual([3, expect.stringContaining("has stopped")]);
  k.memory.intercept = undefined;
  await k.commands.retry(k.id);
  await k.run();
  expect(await k.states(k.id)).toEqual(["committed", "committed"]);
});

test("a message that always gets 429 is singled out as rejected, and skipping it lets the rest go", async () => {
  const k = await delivering();
  k.fail(
    (request) => isAppend(request) && request.body.includes("Prompt 1"),
    () => refusal(429),
    Infinity,
  );
  await k.flush(k.id, 3_600_000);
  expect([k.archivedIds(), (await k.reasons())[2]]).toEqual([k.ids.slice(0, 2), "the server rejects it"]);
  await k.commands.choose(k.id, "skip", [k.ids[2]]);
  await k.run();
  expect(k.archivedIds()).toEqual(k.ids.toSpliced(2, 1));
});

test("a session that went idle before the browser started is sent at once", async () => {
  const [engine, session] = [createFakeEngine(), conversation(INSTALLED + 2000, 1)];
  const k = await stepped({ engine });
  engine.load(session);
  k.wait(3_600_000);
  k.restart();
  await k.catchUp();
  await k.run();
  expect(await k.states(session.info.id)).toEqual(["committed", "committed"]);
});
