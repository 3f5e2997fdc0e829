import { liveQuery } from "dexie";
import fc from "fast-check";
import { expect, test } from "vitest";
import { backoff } from "../../lib/connection/backoff.ts";
import { connectEngines } from "../../lib/sources/registry.ts";
import { createFakeEngine, frame } from "../fakes/engine.ts";
import { running } from "../fakes/running.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { allMessages } from "../fakes/stored.ts";
import { conversation, event, sessionEvents, status } from "../fakes/transcripts.ts";

const streams = (k) => k.engine.requests.filter((path) => path === "/global/event").length;

test("backing off doubles, keeps to its limit, and spreads", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 5000 }),
    fc.double({ min: 0, max: 0.999, noNaN: true }),
    (failures, random) => {
      const ceiling = Math.min(60_000, 1000 * 2 ** (failures - 1));
      expect(backoff(failures, 1000, 60_000, random)).toBeGreaterThanOrEqual(ceiling / 2);
      expect(backoff(failures, 1000, 60_000, random)).toBeLessThanOrEqual(ceiling);
      expect(backoff(failures, 1000, 60_000, 0.9)).toBeGreaterThan(backoff(failures, 1000, 60_000, 0.1));
    },
  );
  fc.assert(property);
});

test("a malformed frame is logged without its text, unknown events are counted, and the next frame is read", async () => {
  const k = await running();
  const session = conversation(Date.now(), 1);
  k.engine.write(
    `data: {"secret words\n\ndata: 7\n\n${frame("message.updated", { info: { id: 5 } })}${frame("weather.changed").repeat(3)}`,
  );
  k.engine.emit(
    event("session.error", { error: { name: "PluginError", data: { message: "No session here" } } }),
    ...sessionEvents(session),
    event("server.heartbeat"),
  );
  await expect.poll(() => k.texts(session.info.id)).toEqual(["Prompt 0", "Answer 0"]);
  await expect.poll(() => k.logs("stream.malformed")).toHaveLength(3);
  await expect.poll(async () => (await k.status()).unknownEvents).toEqual({ "weather.changed": 3 });
  expect(await k.logs("engine.error")).toMatchObject([{ message: "No session here" }]);
  expect(JSON.stringify(await k.logs())).not.toContain("secret words");
  expect(streams(k)).toBe(1);
});

test.each([1, 50])(
  "a frame past the limit, in %i pieces, is skipped and logged once, and a read gives its message with a note for the huge part",
  async (pieces) => {
    const k = await running({ limit: 10_000 });
    const session = conversation(Date.now(), 2, {}, (turn) => [
      turn ? "Small" : ['x"\\'.repeat(50_000), " and the rest"],
      "Answer",
    ]);
    for (const sent of sessionEvents(session)) {
      k.engine.store(sent);
      const text = frame(sent.type, sent.properties);
      const size = Math.ceil(text.length / pieces);
      for (let at = 0; at < text.length; at += size) k.engine.write(text.slice(at, at + size));
    }
    await expect.poll(async () => (await k.texts(session.info.id))[0]).toContain("<too large to keep: 1 MB>");
    expect((await k.texts(session.info.id)).join("|")).toMatch(/ and the rest.*\|Answer\|Small\|Answer$/);
    expect((await allMessages(k.db)).filter(({ removedAt }) => removedAt)).toEqual([]);
    expect(await k.logs("stream.too-large")).toMatchObject([{ count: 1 }]);
    expect([streams(k), await k.logs("stream.malformed")]).toEqual([1, []]);
  },
);

test("a stream that goes silent is replaced, and the gap is recorded", async () => {
  const k = await running({ delays: { silenceMs: 300 } });
  await expect.poll(() => k.db.gaps.count()).toBeGreaterThan(0);
  const [gap] = await k.db.gaps.toArray();
  expect(gap.to - gap.from).toBeGreaterThanOrEqual(290);
});

test("500 retries are one log row, with the reason and the attempt", async () => {
  const k = await running();
  const session = conversation(Date.now(), 1);
  k.engine.emit(...sessionEvents(session));
  for (let attempt = 1; attempt <= 500; attempt++) {
    k.engine.emit(status(session.info.id, "retry", { attempt, message: `Rate limited for ${attempt} s` }));
    if (attempt % 100 === 0) await expect.poll(async () => (await k.logs("provider.retry"))[0]?.count).toBe(attempt);
  }
  expect(await k.logs("provider.retry")).toMatchObject([
    { message: "Retrying: Rate limited for 500 s", details: { attempt: 500 } },
  ]);
});

test("one failed health check between good ones changes nothing; repeated ones do", async () => {
  const k = await running();
  const seen = new Set();
  const subscription = liveQuery(k.status).subscribe(({ state }) => seen.add(state));
  let failing = 1;
  k.engine.intercept = (url) =>
    url.endsWith("/health") && failing-- > 0 ? Promise.reject(new TypeError("refused")) : undefined;
  k.engine.cut();
  await expect.poll(() => k.db.gaps.count()).toBe(1);
  expect([failing, [...seen]]).toEqual([-1, ["ok"]]);
  subscription.unsubscribe();
  failing = 1000;
  k.engine.cut();
  await expect.poll(k.status).toMatchObject({ state: "down", problem: "unreachable" });
});

test.each([
  ["unreachable", true, () => Promise.reject(new TypeError("refused"))],
  ["permission", false, () => Promise.reject(new TypeError("refused"))],
  ["auth", true, () => new Response("", { status: 401 })],
  ["wrong-server", true, () => new Response("<html>", { headers: { "content-type": "text/html" } })],
  ["wrong-server", true, () => Response.json({ detail: "Not Found" }, { status: 404 })],
  ["wrong-server", true, () => Response.json({ hello: "world" })],
])("an engine that is %s is told apart, and logged once", async (problem, permitted, intercept) => {
  const k = await running({ engine: Object.assign(createFakeEngine(), { intercept }), permitted, listening: false });
  await expect.poll(async () => (await k.status())?.failures).toBeGreaterThan(3);
  expect(await k.status()).toMatchObject({ state: "down", problem });
  expect(await k.logs()).toMatchObject([{ code: `engine.${problem}`, count: 1 }]);
});

test.each([
  ["a little", 10],
  ["more than is held in memory", 9_000_000],
])("when storage fills and %s is said, it says so, keeps what it has, and catches up afterwards", async (_, length) => {
  const db = newDatabase();
  let full = false;
  const failing = (table) => ({
    ...table,
    mutate: (request) =>
      full ? Promise.reject(new DOMException("Disk full", "QuotaExceededError")) : table.mutate(request),
  });
  db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (name) => failing(core.table(name)) }) });
  const k = await running({ db });
  const [before, during] = [
    conversation(Date.now(), 1),
    conversation(Date.now(), 1, {}, () => ["x".repeat(length), "Kept"]),
  ];
  k.engine.emit(...sessionEvents(before));
  await expect.poll(() => k.texts(before.info.id)).toHaveLength(2);

  full = true;
  k.engine.emit(...sessionEvents(during));
  await expect.poll(() => k.storageProblems.at(-1)).toContain("The disk is full");
  expect([await k.texts(before.info.id), await k.texts(during.info.id)]).toEqual([["Prompt 0", "Answer 0"], []]);
  await expect.poll(() => k.badges.at(-1).title).toContain("storage is full or failing");
  full = false;
  await expect.poll(async () => (await k.texts(during.info.id)).map((text) => text.length)).toEqual([length, 4]);
  await expect.poll(() => k.storageProblems.at(-1)).toBeNull();
  await expect
    .poll(async () => (await k.logs()).map(({ code }) => code))
    .toEqual(expect.arrayContaining(["storage.failed", "storage.recovered"]));
});

test("an exception of ours while a stream is open is an internal error, and not a disconnection", async () => {
  const engine = createFakeEngine();
  let isBroken = false;
  async function* breaking(batches) {
    for await (const batch of batches) {
      if (isBroken) {
        isBroken = false;
        throw new TypeError("A bug");
      }
      yield batch;
    }
  }
  const connect = async (access) =>
    (await connectEngines({ ...access, fetch: engine.fetch })).map((client) => ({
      ...client,
      events: (signal) => breaking(client.events(signal)),
    }));
  const k = await running({ engine, host: { connectEngines: connect } });
  isBroken = true;
  const session = conversation(Date.now(), 1);
  engine.emit(...sessionEvents(session));
  await expect.poll(() => k.texts(session.info.id)).toEqual(["Prompt 0", "Answer 0"]);
  expect([await k.logs("internal.error"), await k.logs("engine.disconnected")]).toMatchObject([
    [{ message: "A bug" }],
    [],
  ]);
  await k.commands.clearLogs();
});
