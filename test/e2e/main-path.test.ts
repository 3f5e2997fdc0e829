import { beforeAll, beforeEach, expect, test } from "vitest";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { startEngine } from "../rig/engine.ts";
import { streamIsLive } from "../rig/live-stream.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { webTab } from "../rig/opencode-home.ts";
import { attributes, fill, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { isStream, startProxy } from "../rig/proxy.ts";
import { BOTH_BROWSERS, LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const states = (page) => attributes(page, "article", "data-state");
const idsOf = async (session) => (await session.messages()).map((message) => message.info.id);

let engine;
beforeAll(async () => {
  engine = await startEngine(await startModel());
});

inEachBrowser("OpenCode 1 with no set-up", (name) => {
  let memory;
  let proxy;
  let ext;
  let popup;
  beforeEach(async () => {
    [memory, proxy] = [await ownMemory(), await startProxy(engine.url)];
    ext = await launchForTest(name, { defaults: { engine: proxy.url, memory: memory.url } });
    popup = await ext.open("popup.html");
    await until("the engine", async () => (await text(popup, "[data-connection=engine]")).includes("1.19.5"));
  });

  async function closeOurTabOf(title, meanwhile = async () => {}) {
    const session = await engine.session(title);
    const page = await ext.open(`sessions.html#/session/${session.id}`);
    await session.say(`Add a flag. ${EXTRACTION.empty}`, { text: "Added." });
    await expect.poll(() => text(page)).toContain("Added.");
    await meanwhile();
    await page.close();
    await expect.poll(() => memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
  }

  test("records and shows a session with no memory server, and sends it once one is connected and flushed", async () => {
    const session = await engine.session("Before connecting");
    await session.say("Rename the worker.", { text: "Renamed it." });
    const page = await ext.open("sessions.html#/");
    await press(page, "Before connecting");
    await expect.poll(() => states(page)).toEqual(["pending", "pending"]);
    await expect.poll(() => text(page, "article")).toContain("no memory server connected");
    await expect.poll(() => text(popup, "[data-totals]")).toMatch(/^2 pending/);

    const options = await ext.open("options.html");
    await expect.poll(() => text(options)).toContain("2 pending messages");
    await press(options, "Connect memory server");
    await expect.poll(() => text(popup, "[data-connection=memory]")).toContain("0.5.2");
    expect(await memory.archived(`oc-${session.id}`)).toEqual([]);

    await press(popup, "Flush now");
    await page.bringToFront();
    await expect.poll(() => states(page)).toEqual(["committed", "committed"]);
    expect(await memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
  });

  test("streams an answer as pending, and commits it when the engine's tab closes", BOTH_BROWSERS, async () => {
    await ext.commands.connectMemory(LOGIN);
    await streamIsLive(engine, proxy);
    const session = await engine.session("Fix login retry");
    const webUi = await ext.visit(webTab(engine.url, session.id));
    const page = await ext.open(`sessions.html#/session/${session.id}`);
    let finish;
    const resume = new Promise((resolve) => (finish = resolve));
    const turn = session.say("Why does login spin?", {
      text: "The retry loop never backs off, so it spins.",
      holdAfter: 4,
      resume,
    });
    await expect.poll(() => text(page, "article[data-state=pending]")).toContain("The retry loop never");
    expect(await text(page)).not.toContain("backs off");
    finish();
    await turn;
    await expect.poll(() => text(page, "article[data-state=pending]")).toContain("so it spins.");

    // Our page goes to the list, which leaves the engine's tab as the last to show the session.
    await page.evaluate("location.hash = '#/'");
    // Tabs are handled in order, so a flush of the first session would have come before this one.
    await closeOurTabOf("Closed later");
    expect(await ext.rows("links")).toHaveLength(1);
    expect(await memory.archived(`oc-${session.id}`)).toEqual([]);
    await webUi.close();
    await expect.poll(() => memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
    expect((await memory.archived(`oc-${session.id}`)).map((row) => row.parts)).toEqual([
      [{ type: "text", text: "Why does login spin?" }],
      [{ type: "text", text: "The retry loop never backs off, so it spins." }],
    ]);
    await press(page, "Fix login retry");
    await expect.poll(() => states(page)).toEqual(["committed", "committed"]);

    await press(popup, "Alignment");
    await fill(popup, "Filter logs", session.id);
    await expect.poll(() => text(popup, "[data-log-code='session.linked']")).toContain(`oc-${session.id}`);
    await fill(popup, "Filter logs", "");
    await expect
      .poll(() => texts(popup, "[data-log-code='flush.queued']"))
      .toContainEqual(expect.stringContaining("tab closed"));
    await expect.poll(() => attributes(popup, "[data-log-code]", "data-log-code")).not.toContain("engine.connected");
  });

  test("flushes when our own tab closes, also after the background has restarted", LONG_TEST, async () => {
    await ext.commands.connectMemory(LOGIN);
    await closeOurTabOf("Seen in our tab", ext.killBackground);
  });

  test("a command fails clearly if the background dies, and the next one works", LONG_TEST, async () => {
    proxy.fault = ({ path }) => (path.startsWith("/slow") ? { kind: "hang" } : undefined);
    const options = await ext.open("options.html");
    await fill(options, "OpenCode address", `${proxy.url}/slow`);
    await press(options, "Test", "#engines");
    await expect.poll(() => proxy.seen.some(({ path }) => path.startsWith("/slow"))).toBe(true);
    await ext.killBackground();
    await expect.poll(() => text(options, "[role=alert]")).toContain("background stopped before it answered");
    await fill(options, "OpenCode address", proxy.url);
    await press(options, "Test", "#engines");
    await expect.poll(() => text(options, "#engines")).toContain("Found OpenCode 1.19.5");
  });

  test("says of a session on the second runtime that it cannot be recorded", LONG_TEST, async () => {
    const body = { location: { directory: engine.project }, model: { providerID: "lab", id: "scripted" } };
    const { id } = (await engine.api("POST", "/api/session", body)).data;
    await engine.api("POST", `/api/session/${id}/prompt`, { prompt: { text: "On the second runtime" } });
    const page = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => text(page)).toContain("cannot be recorded");
  });

  test("comes back by itself after the engine restarts, having only ever read it", LONG_TEST, async () => {
    await engine.stop();
    await engine.start();
    const session = await engine.session("After the restart");
    await expect.poll(() => proxy.seen.filter(isStream).at(-1).closedAt).toBeUndefined();
    await session.say("Still there?", { text: "Still here." });
    const page = await ext.open(`sessions.html#/session/${session.id}`);
    await expect.poll(() => text(page)).toContain("Still here.");
    expect(new Set(proxy.seen.map(({ method }) => method))).toEqual(new Set(["GET"]));
  });
});
