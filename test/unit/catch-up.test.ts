import { expect, test } from "vitest";
import { createHistoryImporter } from "../../lib/recording/history.ts";
import { DEFAULT_ENGINE } from "../../lib/settings/settings.ts";
import { getMeta } from "../../lib/store/core/meta.ts";
import { INSTALLED, stepped } from "../fakes/stepped.ts";
import { allMessages } from "../fakes/stored.ts";
import {
  answer,
  conversation,
  event,
  messageEvents,
  partEvent,
  prompt,
  sessionEvents,
  streaming,
} from "../fakes/transcripts.ts";
import { LONG_TEST } from "../tags.ts";

const LONG_AGO = INSTALLED - 30 * 86_400_000;
const reads = (k) => k.engine.requests.filter((path) => path.startsWith("/session/ses"));

/** A turn that another process runs: stored, and never announced. */
function addTurn(k, { info }) {
  const user = prompt(info.id, k.now(), "Elsewhere");
  const events = [...messageEvents(user), ...messageEvents(answer(user, k.now(), "Done elsewhere"))];
  for (const unheard of [
    ...events,
    event("session.updated", { info: { ...info, time: { ...info.time, updated: k.now() } } }),
  ])
    k.engine.store(unheard);
}

async function importAll(k, steps = Infinity) {
  const step = createHistoryImporter(k.ctx);
  for (let n = 0; n < steps && (await step()) === 0; n++);
  return getMeta(k.db, "history");
}

test("a dormant session is never read; once active it is read whole, with its older messages local", async () => {
  const k = await stepped();
  const old = conversation(LONG_AGO, 600);
  k.engine.load(old);
  await k.catchUp();
  expect([reads(k), await k.db.sessions.count()]).toEqual([[], 0]);
  addTurn(k, old);
  await k.catchUp();
  expect((await k.session(old.info.id)).counts).toMatchObject({ local: 1200, pending: 2 });
  expect(await k.copy(old.info.id)).toEqual(k.engine.messagesOf(old.info.id));
});

test("a round costs the same in a large history as in a small one", async () => {
  async function cost(sessions, turns) {
    const k = await stepped();
    for (let i = 0; i < sessions; i++) k.engine.load(conversation(LONG_AGO + i, 0));
    const active = conversation(LONG_AGO, turns);
    k.engine.load(active);
    addTurn(k, active);
    await k.catchUp();
    k.wait(120_000);
    addTurn(k, active);
    k.engine.requests.length = 0;
    await k.catchUp();
    expect((await k.session(active.info.id)).counts.pending).toBe(4);
    return k.engine.requests.map((path) => path.replace(/ses_\d+|cursor=\d+/, ""));
  }
  expect(await cost(3000, 500)).toEqual(await cost(300, 150));
});

test("more changed sessions than a page holds, all at one time, are all found, and only once", LONG_TEST, async () => {
  const k = await stepped();
  const at = k.now();
  for (let i = 0; i < 130; i++) k.engine.load(conversation(at, 1));
  k.wait(120_000);
  await k.catchUp();
  expect(await allMessages(k.db)).toHaveLength(260);
  k.engine.requests.length = 0;
  await k.catchUp();
  expect(k.engine.requests.length).toBeLessThan(10);
});

test("a rename, archiving and a deletion, which leave the time alone, are found however far down the listing", async () => {
  const k = await stepped();
  const [renamed, deleted] = [conversation(k.now(), 1), conversation(k.now(), 1)];
  await k.record(...sessionEvents(renamed), ...sessionEvents(deleted));
  k.wait(10);
  for (let i = 0; i < 210; i++) k.engine.load(conversation(k.now(), 0));
  await k.catchUp();
  k.wait(30 * 86_400_000);
  k.engine.store(
    event("session.updated", {
      info: { ...renamed.info, title: "New name", time: { ...renamed.info.time, archived: 1 } },
    }),
  );
  k.engine.store(event("session.deleted", { info: deleted.info }));
  for (const _ of [1, 2]) await k.catchUp();
  expect((await k.session(renamed.info.id)).info).toMatchObject({ title: "New name", time: { archived: 1 } });
  expect(await k.session(deleted.info.id)).toMatchObject({ deletedAt: expect.any(Number), counts: { local: 2 } });
});

test("the sweep finds edits and removals that the listing does not show, a few sessions a round", async () => {
  const k = await stepped();
  const sessions = Array.from({ length: 7 }, () => conversation(k.now(), 30));
  for (const session of sessions) k.engine.load(session);
  await k.catchUp();
  for (const { info, messages } of sessions) {
    k.engine.store(partEvent({ ...messages[1].parts[0], text: "Edited" }));
    k.engine.store(event("message.removed", { sessionID: info.id, messageID: messages[2].info.id }));
  }
  k.engine.requests.length = 0;
  for (const _ of [1, 2, 3]) await k.catchUp();
  expect(reads(k)).toHaveLength(3 * 3 * 2);
  for (const { info } of sessions) expect(await k.copy(info.id)).toEqual(k.engine.messagesOf(info.id));
});

test("a session that cannot be read is logged and tried again later, and holds up no other", async () => {
  const k = await stepped();
  const [broken, fine] = [conversation(k.now(), 1), conversation(k.now(), 1)];
  for (const session of [broken, fine]) k.engine.load(session);
  k.engine.intercept = (url) =>
    url.includes(broken.info.id) ? Response.json({ name: "ConfigJsonError" }, { status: 400 }) : undefined;
  await k.catchUp();
  expect(await k.states(fine.info.id)).toHaveLength(2);
  expect(k.logs.find(({ code }) => code === "read.failed")).toMatchObject({
    sessionId: broken.info.id,
    message: expect.stringContaining("ConfigJsonError"),
  });
  k.engine.intercept = undefined;
  await k.run();
  expect(await k.states(broken.info.id)).toHaveLength(2);
});

test("history is imported for the chosen projects only, and stays local", async () => {
  const k = await stepped();
  const [app, docs] = [conversation(LONG_AGO, 2), conversation(LONG_AGO, 2, { directory: "/home/dev/docs" })];
  for (const session of [app, docs]) k.engine.load(session);
  expect(await k.commands.listHistory()).toEqual([
    { directory: "/home/dev/app", sessions: 1 },
    { directory: "/home/dev/docs", sessions: 1 },
  ]);
  expect(reads(k)).toEqual([]);
  await k.commands.importHistory(["/home/dev/docs"]);
  expect(await importAll(k)).toEqual({ state: "finished", total: 1, done: 1, failed: [] });
  expect([await k.states(app.info.id), await k.states(docs.info.id)]).toEqual([[], Array(4).fill("local")]);
  expect(await k.commands.listHistory()).toEqual([{ directory: "/home/dev/app", sessions: 1 }]);
});

test("an import resumes after a restart, waits for an engine that is down, and can be cancelled", async () => {
  const k = await stepped();
  for (let i = 0; i < 6; i++) k.engine.load(conversation(LONG_AGO, 1));
  await k.commands.importHistory();
  await importAll(k, 2);
  await k.engineIs("down");
  expect(await importAll(k)).toMatchObject({ state: "running", done: 2, failed: [] });
  await k.engineIs("ok");
  await importAll(k, 2);
  await k.commands.cancelHistory();
  expect(await importAll(k)).toMatchObject({ state: "cancelled", total: 6, done: 4 });
  expect(reads(k)).toHaveLength(4);
});

test("an engine that is down holds up no other engine's history", async () => {
  const k = await stepped();
  for (let i = 0; i < 12; i++) k.engine.load(conversation(LONG_AGO, 1));
  await k.commands.importHistory();
  const other = "http://127.0.0.1:4097";
  await k.commands.saveEngines([DEFAULT_ENGINE, other].map((url) => ({ url, username: "" })));
  await k.db.backlog.limit(8).modify({ engine: other });
  await k.db.engines.put({ url: other, state: "down" });
  expect(await importAll(k)).toMatchObject({ state: "running", done: 4, failed: [] });
  await k.db.engines.put({ url: other, state: "ok" });
  expect(await importAll(k)).toMatchObject({ state: "finished", done: 12, failed: [] });
});

test("an import survives a session that hangs and one that fails, and names both", async () => {
  const k = await stepped();
  const sessions = ["Hangs", "Fails", "Fine"].map((title) => conversation(LONG_AGO, 1, { title }));
  for (const session of sessions) k.engine.load(session);
  k.engine.intercept = (url, { signal }) => {
    if (url.includes(sessions[0].info.id)) return new Promise((_, reject) => signal.addEventListener("abort", reject));
    return url.includes(sessions[1].info.id) ? Response.json({}, { status: 500 }) : undefined;
  };
  await k.commands.importHistory();
  const failed = [
    { title: "Hangs", reason: expect.stringContaining("in time") },
    { title: "Fails", reason: expect.stringContaining("500") },
  ];
  expect(await importAll(k)).toMatchObject({ state: "finished", done: 1, failed });
});

test.each([
  ["is refused", () => Response.json({}, { status: 500 })],
  ["finds no engine", () => Promise.reject(new TypeError("Failed to fetch"))],
])("when the request for a second page %s, the first is kept and the rest follows", async (_, fail) => {
  const k = await stepped();
  const session = conversation(k.now(), 510);
  k.engine.load(session);
  k.engine.intercept = (url) => (url.includes("before=") ? fail() : undefined);
  await k.catchUp();
  expect(await k.copy(session.info.id)).toEqual(session.messages.slice(20));
  k.engine.intercept = undefined;
  k.wait(600_000);
  await k.catchUp();
  expect(await k.copy(session.info.id)).toEqual(session.messages);
});

test.each([
  ["is taken off the list", (k) => k.commands.saveEngines([]).then(() => k.db.engines.clear())],
  ["goes down", (k) => k.engineIs("down")],
  [
    "finishes unheard",
    async (k, open) => {
      for (const unheard of open.end("Done")) k.engine.store(unheard);
      await k.catchUp();
    },
  ],
])("a session that a read finds busy just as the stream breaks is released if its engine %s", async (_, next) => {
  const k = await stepped();
  const session = conversation(k.now(), 0);
  const { id } = session.info;
  const user = prompt(id, k.now(), "Go");
  const open = streaming(user, k.now());
  await k.record(...sessionEvents(session), ...messageEvents(user), ...open.start);
  k.engine.intercept = async (url) => {
    if (!url.includes("/session/status")) return;
    k.engine.intercept = undefined;
    k.recorder.addBreak();
    await k.write();
  };
  await k.catchUp();
  expect((await k.session(id)).busyOn).toBeDefined();

  await next(k, open);
  await k.flush(id, 3_600_000);
  const { busyOn, counts } = await k.session(id);
  expect([busyOn, counts.pending]).toEqual([undefined, 0]);
});
