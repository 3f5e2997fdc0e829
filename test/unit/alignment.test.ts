import { expect, test } from "vitest";
import { auditStep } from "../../lib/delivery/auditor.ts";
import { getMeta } from "../../lib/store/core/meta.ts";
import { delivering } from "../fakes/delivering.ts";
import { createFakeMemory, refusal } from "../fakes/memory.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import { conversation, event, sessionEvents } from "../fakes/transcripts.ts";
import { EXTRACTION } from "../rig/model.ts";

const pluginRow = { id: "row_plugin", role: "user", parts: [{ type: "text", text: "From the plugin" }] };

async function audit(k) {
  while ((await auditStep(k.ctx)) === 0);
}

test("the log follows a session's life", async () => {
  const k = await delivering();
  await k.flush(k.id);
  await k.commands.verify(k.id);
  expect(k.logs.filter(({ sessionId }) => sessionId).map(({ code }) => code)).toEqual([
    "session.seen",
    "flush.queued",
    "session.linked",
    "delivery.sent",
    "delivery.committed",
    "extraction.done",
    "verify.ok",
  ]);
  expect((await k.link()).verified).toMatchObject({ atEngine: 4, archived: 4 });
});

test("an empty queue alone is not healthy", async () => {
  const k = await delivering(0);
  await k.run();
  expect((await k.verdict()).sentence).toContain("Nothing has been committed yet");
  await k.turn("Hello", "Hi");
  await k.flush(k.id);
  expect((await k.verdict()).level).toBe("ok");
  await k.engineIs("down");
  expect((await k.verdict()).level).toBe("warn");
});

test("memories, none, and a failed extraction are told apart", async () => {
  const k = await delivering(0);
  for (const asked of ["Remember this", EXTRACTION.empty, EXTRACTION.fails]) {
    await k.turn(asked, "Done");
    await k.flush(k.id);
  }
  expect((await k.reasons()).filter((_, i) => i % 2)).toEqual(["1 memory", "0 memories", "extraction failed"]);
  expect(k.logs.find(({ code }) => code === "extraction.failed").message).toContain("the model refuses");
  expect((await k.verdict()).sentence).toContain("extraction failed");
});

test("the audit names what the server has lost, without reading the engine, and repair sends it again", async () => {
  const k = await delivering();
  await k.flush(k.id);
  await audit(k);
  k.memory.sessions.clear();
  k.engine.requests.length = 0;
  k.wait(16 * 60_000);
  await audit(k);
  expect([(await k.link()).verified.missing, k.engine.requests]).toEqual([k.ids, []]);
  await k.run(3_600_000);
  expect(await k.reasons()).toEqual(Array(4).fill("missing on the server"));
  expect((await k.verdict()).level).toBe("error");
  await k.commands.repair(k.id);
  await k.run();
  expect([k.archivedIds(), (await k.verdict()).level]).toEqual([k.ids, "ok"]);
});

async function deletedOnServer() {
  const k = await delivering();
  await k.flush(k.id);
  k.memory.sessions.clear();
  await k.turn("More", "More");
  await k.flush(k.id, 2 * 3_600_000);
  expect([k.memory.sessions.size, (await k.verdict()).sentence]).toEqual([0, expect.stringContaining("has lost")]);
  return k;
}

test("a session that was deleted on the server is sent again from its top, once the user asks", async () => {
  const k = await deletedOnServer();
  await k.commands.repair(k.id);
  await k.run();
  expect([k.archivedIds(), (await k.link()).verified]).toEqual([k.ids, undefined]);
});

test("or it is left out, with all that is said in it later", async () => {
  const k = await deletedOnServer();
  await k.commands.leaveOut(k.id);
  await k.turn("Later", "Later");
  await k.flush(k.id);
  expect([k.memory.sessions.size, await k.states(k.id), (await k.link()).mismatch]).toEqual([
    0,
    Array(8).fill("local"),
    undefined,
  ]);
});

test("a session that the engine has deleted and the server has lost is restored from our copy", async () => {
  const k = await delivering();
  await k.flush(k.id);
  await k.record(event("session.deleted", { info: k.recorded.info }));
  k.memory.sessions.clear();
  await k.commands.repair(k.id);
  await k.run();
  expect([k.archivedIds(), await k.states(k.id)]).toEqual([k.ids, Array(4).fill("committed")]);
});

test("what the user has since kept local is neither reported as lost nor repaired", async () => {
  const k = await delivering();
  await k.flush(k.id);
  await k.commands.keepLocal(k.id, true);
  k.memory.sessions.clear();
  await k.commands.repair(k.id);
  await k.run();
  expect([k.memory.sessions.size, (await k.link()).mismatch]).toEqual([0, undefined]);
});

test("a session that was deleted and made again with as many archives is not taken for the old one", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  await k.turn("More", "More");
  await k.flush(k.id);
  k.memory.sessions.set(k.name, { live: [], archives: [[], []], born: "later" });
  await k.turn("Last", "Last");
  await k.flush(k.id);
  expect((await k.link()).verified.missing).toEqual(k.ids.slice(0, 4));
});

test("Verify all goes through any number of sessions with a job of bounded size", async () => {
  const k = await delivering(0);
  await k.record(...Array.from({ length: 230 }, () => sessionEvents(conversation(k.now(), 0))).flat());
  await k.run();
  await k.commands.verifyAll();
  let steps = 0;
  for (let job; (job = await getMeta(k.db, "verify")).waiting.length > 0; steps++) {
    expect([job.waiting.length <= 100, job.waiting.length + job.later]).toEqual([true, 231 - steps]);
    await auditStep(k.ctx);
  }
  expect(steps).toBe(231);
});

test("“at the engine” is what the engine gave when it was last read whole", async () => {
  const k = await delivering(20);
  await k.commands.verify(k.id);
  const { counted } = (await k.session(k.id)).read;
  await k.turn("More", "More");
  await k.flush(k.id);
  expect([counted.messages, (await k.session(k.id)).read.counted]).toEqual([40, counted]);
});

test("a server whose extraction is off says so, and a poll that fails is asked again and logged", async () => {
  const k = await delivering(1);
  k.memory.extracts = false;
  k.fail(
    ({ url }) => url.endsWith("archive_001"),
    () => refusal(404, "NOT_FOUND"),
  );
  await k.flush(k.id, 20_000);
  expect(k.codes().filter((code) => code.startsWith("extraction"))).toEqual(["extraction.unknown", "extraction.off"]);
  expect([(await k.reasons())[0], (await k.verdict()).level]).toEqual(["extraction is off on the server", "warn"]);
});

test("one message that is gone from an archive is named, and only it is sent again", async () => {
  const k = await delivering();
  await k.flush(k.id);
  k.memory.sessions.get(k.name).archives[0].splice(1, 1);
  for (const _ of [1, 2]) await k.commands.verify(k.id);
  expect((await k.link()).verified.missing).toEqual([k.ids[1]]);
  await k.commands.repair(k.id);
  await k.run();
  expect(k.archivedIds().slice(3)).toEqual([k.ids[1]]);
});

test("the audit keeps to its budget and takes sessions in turn; Verify all takes them all", async () => {
  const k = await delivering(1);
  for (let i = 0; i < 5; i++) await k.record(...sessionEvents(conversation(k.now(), 1)));
  await k.flush();
  await audit(k);
  for (const verified of [3, 6]) {
    k.wait(16 * 60_000);
    await audit(k);
    expect((await k.db.links.toArray()).filter((link) => link.verified)).toHaveLength(verified);
  }
  k.memory.sessions.delete(k.name);
  await k.commands.verifyAll();
  await audit(k);
  expect(await getMeta(k.db, "verify")).toMatchObject({ total: 6, waiting: [], mismatched: 1, failed: 0 });
});

test("overlapping flushes, and a second browser an hour later, make one delivery", async () => {
  const k = await delivering();
  await Promise.all([k.commands.flush(k.id), k.commands.flush(), k.plan(), k.plan()]);
  await k.run();
  const second = await stepped({ engine: k.engine, memory: k.memory });
  second.wait(3_600_000);
  await second.catchUp();
  await second.flush();
  expect([k.appends().length, await second.states(k.id)]).toEqual([1, Array(4).fill("committed")]);
  expect(second.codes()).toContain("session.adopted");
});

test("a browser that meets rows of messages it has not recorded yet adopts them later", async () => {
  const k = await delivering(1);
  const second = await stepped({ engine: k.engine, memory: k.memory });
  await second.catchUp();
  await k.turn("Ahead", "Ahead too");
  await k.flush(k.id);
  await second.engineIs("down");
  await second.flush();
  await second.engineIs("ok");
  await second.flush(k.id);
  expect([k.archivedIds(), await second.states(k.id)]).toEqual([k.ids, Array(4).fill("committed")]);
});

test("a reinstall adopts what the server has, across a torn session, and sends only what is new", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  k.memory.tear(k.name);
  await k.turn("Second", "Second too");
  await k.flush(k.id);
  const again = await stepped({ engine: k.engine, memory: k.memory, installedAt: k.now() });
  k.wait(5000);
  const turn = await k.turn("Third", "Third too");
  again.hear({ type: "session.idle", properties: { sessionID: k.id } });
  await again.write();
  await again.flush(k.id, 20_000);
  expect(await again.states(k.id)).toEqual(Array(6).fill("committed"));
  expect(k.memory.archivedIds(`${k.name}__g2`).slice(2)).toEqual(turn.map(({ info }) => info.id));
});

test("rows from the official plugin pause the session until the user continues, and again if more come", async () => {
  const k = await delivering(1);
  k.memory.sessions.set(k.name, { live: [pluginRow], archives: [] });
  await k.flush(k.id);
  await k.commands.verify(k.id);
  expect([k.appends(), (await k.reasons())[0]]).toEqual([[], "blocked by another writer"]);
  expect((await k.link()).verified.foreign).toEqual([{ id: "row_plugin", excerpt: "From the plugin" }]);
  await k.commands.accept(k.id);
  await k.run();
  expect([await k.states(k.id), (await k.verdict()).level]).toEqual([["committed", "committed"], "ok"]);
  k.memory.sessions.get(k.name).live.push({ ...pluginRow, id: "row_plugin_2" });
  await k.turn("More", "More");
  await k.flush(k.id);
  expect(k.codes().filter((code) => code === "session.foreign")).toHaveLength(2);
});

test("continuing at the very end of the pass that paused the session does not leave it waiting", async () => {
  const k = await delivering(1);
  k.memory.sessions.set(k.name, { live: [pluginRow], archives: [] });
  const { lock } = k.ctx;
  // The user's command is next in line for the session's lock, and is done before the background goes on.
  k.ctx.lock = async (name, work) => {
    const result = await lock(name, work);
    if (name === k.id) {
      k.ctx.lock = lock;
      await k.commands.accept(k.id);
    }
    return result;
  };
  await k.flush(k.id);
  expect(await k.states(k.id)).toEqual(["committed", "committed"]);
});

test.each([
  ["server", { ...LOGIN, url: "other.test:1933" }, "default"],
  ["user", LOGIN, "someone-else"],
])("another %s never shows old proof, and asks before history is sent again", async (_, login, user) => {
  const k = await delivering(1);
  await k.flush(k.id);
  const first = k.memory;
  k.memory = createFakeMemory(user);
  expect(await k.commands.connectMemory(login)).toEqual({ outcome: "ask", user: `default/${user}` });
  await k.commands.connectMemory(login, "from-now");
  await k.flush(k.id);
  expect([await k.states(k.id), k.archivedIds()]).toEqual([["local", "local"], []]);
  await k.commands.connectMemory(login, "all");
  expect(await k.states(k.id)).toEqual(["pending", "pending"]);
  await k.flush(k.id);
  expect(k.archivedIds()).toEqual(k.ids);
  k.memory = first;
  await k.commands.connectMemory(LOGIN, "all");
  expect(await k.states(k.id)).toEqual(["committed", "committed"]);
});

test("a server that starts to take us for another user stops delivery", async () => {
  const k = await delivering(1);
  k.memory.user = "someone-else";
  await k.flush(k.id);
  expect([k.appends(), (await k.verdict()).sentence]).toEqual([[], expect.stringContaining("another user")]);
});

test("the stored key goes to no other address", async () => {
  const k = await delivering(0);
  await k.commands.connectMemory({ ...LOGIN, key: "the-key" });
  k.memory.requests.length = 0;
  await k.commands.testMemory({ ...LOGIN, url: "other.test" });
  await k.commands.testMemory(LOGIN);
  const keys = (host) =>
    new Set(k.memory.requests.filter(({ url }) => url.includes(host)).map(({ headers }) => headers.authorization));
  expect([keys("other.test"), keys("127.0.0.1")]).toEqual([new Set([undefined]), new Set(["Bearer the-key"])]);
});
