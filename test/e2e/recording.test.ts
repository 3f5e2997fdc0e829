import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { joinMessage } from "../../lib/sources/opencode/v2/records.ts";
import { ownMemory } from "../own-memory.ts";
import { streamIsLive } from "../rig/live-stream.ts";
import { startModel } from "../rig/model.ts";
import { attributes, text } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { startProxy } from "../rig/proxy.ts";
import { VERSIONS } from "../rig/versions.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

/** A little more than the time between heartbeats. */
const SILENCE_MS = { 1: 13_000, 2: 17_000 };
const LONG = "Sow the beans first then the carrots then the onions and keep the tomatoes indoors";
const HALF = "Sow the beans first then the ";

// No behaviour here depends on both the browser and the version of OpenCode, so each browser tests one version.
inEachBrowser("recording the real OpenCode", (name) => {
  const version = { chromium: 2, firefox: 1 }[name];
  let memory;
  let engine;
  let proxy;
  let ext;
  let page;
  async function open(profile) {
    ext = await launchForTest(name, {
      profile,
      defaults: { ...VERSIONS[version].defaults(proxy.url), memory: memory.url },
    });
    page = await ext.open("sessions.html#/");
  }
  beforeAll(async () => {
    engine = await VERSIONS[version].start(await startModel());
  });
  afterAll(() => engine.stop());
  beforeEach(async () => {
    [memory, proxy] = [await ownMemory(), await startProxy(engine.url)];
    await open();
    await VERSIONS[version].setUp(ext, engine);
    await ext.commands.saveSettings({
      delays: { settleMs: 300, catchUpMs: 2000, silenceMs: SILENCE_MS[version], retryMaxMs: 1000 },
    });
    await ext.commands.connectMemory({ url: memory.url, account: "", user: "" });
  });

  const show = ({ id }) => page.evaluate(`location.hash = "#/session/${id}"`);
  const said = async ({ id }) => (await memory.archived(`oc-${id}`)).map((row) => row.parts[0].text);

  /** Our stored messages in the engine's shape, and the engine's. Version 1 goes on changing a prompt's `info`. */
  async function copiesOf(session) {
    const messages = await session.messages();
    const bodies = await ext.bodies();
    const ours = messages.map((message) => {
      const { info, parts = [] } = bodies.find(({ messageId }) => messageId === (message.info ?? message).id) ?? {};
      const data = parts.map((part) => part.data);
      return version === 1 ? data : info && joinMessage(info, data);
    });
    return { ours, engine: version === 1 ? messages.map(({ parts }) => parts) : messages };
  }
  async function expectEqualCopy(session) {
    await expect.poll(async () => (await copiesOf(session)).ours).toEqual((await copiesOf(session)).engine);
  }

  /** Starts an answer that stops after six words until `finish` is called. */
  async function midAnswer(title) {
    await streamIsLive(engine, proxy);
    const session = await engine.session(title);
    let release;
    const resume = new Promise((resolve) => (release = resolve));
    const turn = session.say(title, { text: LONG, holdAfter: 6, resume }).catch(() => {});
    await show(session);
    await until("half the answer", async () => (await text(page, "article")).includes(HALF.trim()));
    return { ...session, finish: () => Promise.all([release(), turn]) };
  }

  test("an aborted first answer, and the turns after it, are kept and delivered", LONG_TEST, async () => {
    const session = await midAnswer("Aborted");
    await session.abort();
    await session.say("Try again", { text: "Beans first." });
    await ext.commands.flush(session.id);
    await expect.poll(() => said(session)).toEqual(["Aborted", HALF, "Try again", "Beans first."]);
  });

  test(
    "the text of an answer whose engine was killed is kept, marked interrupted, and delivered",
    LONG_TEST,
    async () => {
      const session = await midAnswer("Killed");
      await engine.stop();
      await engine.start();
      // Version 2 takes the run up again by itself.
      await session.idle?.();
      await session.say("Go on", { text: "Carrots next." });
      const [, killed, ...later] = await session.said();
      expect(killed.holds).toEqual([]);
      await ext.commands.flush(session.id);
      await expect.poll(() => said(session)).toEqual(["Killed", HALF, ...later.flatMap(({ holds }) => holds)]);
      expect((await ext.messages()).filter((message) => message.interrupted)).toMatchObject([
        { sessionId: session.id },
      ]);
    },
  );

  /** After a fault in mid-answer, our copy ends equal to the engine's, with the gap recorded. */
  async function expectRecoveryFrom(title, fault) {
    const session = await midAnswer(title);
    const gaps = (await ext.rows("gaps")).length;
    await fault();
    await session.finish();
    // Any event restarts a dead background. Its alarm would too, within 30 s.
    await ext.commands.storedSecrets();
    await expectEqualCopy(session);
    await expect.poll(async () => (await text(page, "article")).split("Sow the beans")).toHaveLength(2);
    await expect.poll(async () => (await ext.rows("gaps")).length).toBeGreaterThan(gaps);
  }

  test("an answer is whole though the stream drops", () => expectRecoveryFrom("Dropped", proxy.cut));
  test("an answer is whole though the stream goes silent", LONG_TEST, () =>
    expectRecoveryFrom("Silent", proxy.silence),
  );
  test("an answer is whole though the background is killed", () => expectRecoveryFrom("Stopped", ext.killBackground));

  test("sessions in nested folders, and in a second engine process, are all recorded", LONG_TEST, async () => {
    mkdirSync(join(engine.project, "a/b"), { recursive: true });
    const sessions = [
      await engine.session("In a", join(engine.project, "a")),
      await engine.session("In a/b", join(engine.project, "a/b")),
    ];
    for (const session of sessions) await session.say("Where am I?");
    const other = await engine.session("Other process");
    await engine.cli("run", ...(version === 2 ? ["--standalone"] : []), "--session", other.id, "Hello from a terminal");
    for (const session of [...sessions, other]) await expectEqualCopy(session);
    expect(await other.said()).toHaveLength(2);
  });

  test(
    "all 500 lines arrive while the user switches sessions, opens settings and closes the tab",
    LONG_TEST,
    async () => {
      await streamIsLive(engine, proxy);
      const session = await engine.session("Long");
      const lines = Array.from({ length: 500 }, (_, i) => `line${i + 1}\n`).join("");
      await show(session);
      const turn = session.say("Count to 500", { text: lines, paceMs: 8 });
      await expect.poll(() => text(page, "article")).toContain("line5");
      await show({ id: "ses_other" });
      await (await ext.open("options.html")).close();
      await show(session);
      await page.close();
      await turn;
      page = await ext.open(`sessions.html#/session/${session.id}`);
      await expect
        .poll(async () => (await text(page, "article .body")).match(/line\d+/g))
        .toEqual(lines.trim().split("\n"));
      await expect.poll(() => said(session)).toEqual(["Count to 500", lines]);
      const isAboutRecalls = ({ path }) => path.startsWith("/api/rpc/openviking.controls/recall?");
      expect(proxy.seen.filter((seen) => seen.method !== "GET" && !isAboutRecalls(seen))).toEqual([]);
    },
  );

  test("60 messages stay visible during and after a new turn", LONG_TEST, async () => {
    await streamIsLive(engine, proxy);
    const session = await engine.session("Sixty");
    for (let i = 0; i < 30; i++) await session.say(`Note ${i}`);
    const ids = (await session.said()).map(({ id }) => id);
    const visible = async () => (await attributes(page, "article", "data-message-id")).slice(0, 60);
    await show(session);
    await expect.poll(visible).toEqual(ids);
    await session.start("One more", { text: LONG, holdAfter: 6 });
    await expect.poll(() => text(page, "article")).toContain(HALF.trim());
    expect(await visible()).toEqual(ids);
    await session.abort();
    await expectEqualCopy(session);
    expect(await visible()).toEqual(ids);
  });

  test(
    "turns run while the browser was closed are recorded, and work left at quit is delivered",
    LONG_TEST,
    async () => {
      const left = await engine.session("Left at quit");
      await left.say("Remember this", { text: "Remembered." });
      await expectEqualCopy(left);
      await ext.kill();
      const missed = await engine.session("While closed");
      await missed.say("Anyone there?", { text: "Only the engine." });
      await open(ext.profile);
      await expectEqualCopy(missed);
      await expect.poll(() => said(left)).toEqual(["Remember this", "Remembered."]);
    },
  );
});
