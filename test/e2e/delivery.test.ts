import { beforeAll, beforeEach, expect, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { attributes, press, text } from "../rig/page.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { openDetails } from "../rig/sessions-tab.ts";
import { VERSIONS } from "../rig/versions.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const LOGIN = { url: "127.0.0.1:1933", account: "", user: "" };
let engine;
beforeAll(async () => {
  engine = await startEngine2(await startModel());
});

inEachBrowser("delivering to the real server", (name) => {
  let memory;
  let proxy;
  let ext;
  let page;
  async function install() {
    ext = await launchForTest(name, { defaults: { service: engine.url, memory: proxy.url } });
    await VERSIONS[2].setUp(ext, engine);
    await ext.commands.saveSettings({
      delays: { settleMs: 200, resendWaitMs: 1500, retryMs: 100, retryMaxMs: 1000, extractionMs: 500 },
    });
    await ext.commands.connectMemory(LOGIN);
    page = await ext.open("sessions.html#/");
  }
  beforeEach(async () => {
    memory = await ownMemory();
    proxy = await startProxy(memory.url);
    await install();
  });

  const states = () => attributes(page, "article", "data-state");
  const panel = () => text(page, "[aria-label=Alignment]");

  /** A session that the page shows, with one turn for each prompt. */
  async function shown(...prompts) {
    const session = await engine.session(prompts[0]);
    for (const prompt of prompts) await session.say(prompt);
    await page.evaluate(`location.hash = "#/session/${session.id}"`);
    const ids = (await session.said()).map(({ id }) => id);
    await expect.poll(() => attributes(page, "article", "data-message-id")).toEqual(ids);
    await openDetails(page);
    return { ...session, ids, name: `oc-${session.id}`, archivedIds: () => memory.archivedIds(`oc-${session.id}`) };
  }
  async function flushed(session) {
    await press(page, "Flush now");
    await expect
      .poll(async () => (await states()).filter((state) => state === "committed"))
      .toHaveLength((await session.said()).length);
  }
  function once(matches, fault) {
    let left = 1;
    proxy.fault = (seen) => (matches(seen) && left-- > 0 ? fault : undefined);
  }

  test("alignment shows both ids, the counts, and what extraction made of each commit", LONG_TEST, async () => {
    const session = await shown("Keep a test with every fix");
    for (const next of [EXTRACTION.empty, EXTRACTION.fails, undefined]) {
      await flushed(session);
      if (next) await session.say(next);
    }
    await expect
      .poll(panel, { timeout: 120_000 })
      .toMatch(/Archive 3.*extraction failed.*refuses.*Archive 2.*0 memories.*Archive 1.*1 memory.*Wants a test/s);
    await expect
      .poll(panel)
      .toMatch(new RegExp(`${session.id}.*${session.name}.*In OpenCode6 .*Recorded6Pending0 ?Committed6 .*Not sent0`));
  });

  test("the preview shows what arrives, masked and once, though the reply is lost", async () => {
    const session = await shown(`PASSWORD=hunter2\u2028\ud800 ${EXTRACTION.empty}`, "yes", "yes");
    await press(page, "Preview");
    await expect.poll(() => text(page, "dialog")).toContain("6 messages");
    const previewed = await page.$$eval("dialog pre", (blocks) => blocks.map((block) => block.textContent));
    await press(page, "Close");
    once(isAppend, { kind: "lose-reply" });
    await flushed(session);
    const archived = [...(await memory.archived(session.name)), ...(await memory.archived(`${session.name}__g2`))];
    expect(archived.map((row) => row.parts[0].text)).toEqual(previewed);
    expect(previewed[0]).toMatch(/^PASSWORD=<masked>\u2028\ufffd/);
  });

  test(
    "a lost reply on a kept-alive connection, which the browser may repeat by itself, is archived once",
    LONG_TEST,
    async () => {
      const session = await shown(`Repeated ${EXTRACTION.empty}`);
      proxy.keepAlive = true;
      once(isAppend, { kind: "lose-reply" });
      await flushed(session);
      expect([...(await session.archivedIds()), ...(await memory.archivedIds(`${session.name}__g2`))]).toEqual(
        session.ids,
      );
    },
  );

  test("Verify names what the server has deleted, and Repair sends it again", LONG_TEST, async () => {
    const session = await shown(`Deleted ${EXTRACTION.empty}`);
    await flushed(session);
    await expect.poll(panel, { timeout: 120_000 }).toContain("0 memories");
    await memory.api("DELETE", `/sessions/${session.name}`);
    await press(page, "Verify");
    await expect.poll(panel).toContain(`2 missing messages${session.ids.join("")}`);
    await expect.poll(states).toEqual(["pending", "pending"]);
    await press(page, "Repair");
    await expect.poll(states).toEqual(["committed", "committed"]);
    expect(await session.archivedIds()).toEqual(session.ids);
  });

  test("a request that lands later than the wait is reported as a duplicate", LONG_TEST, async () => {
    const session = await shown(`Late ${EXTRACTION.empty}`);
    let land;
    once(isAppend, { kind: "late", wait: () => new Promise((resolve) => (land = resolve)) });
    await flushed(session);
    land();
    await proxy.settled();
    await press(page, "Verify");
    await expect.poll(panel).toContain(`2 doubled messages${session.ids.join("")}`);
  });

  test(
    "a rejected message holds its session up, visibly, until it is skipped, and a torn file does not",
    LONG_TEST,
    async () => {
      const session = await shown(`Fine ${EXTRACTION.empty}`, "POISON");
      const refusal = {
        kind: "answer",
        status: 400,
        body: { status: "error", error: { code: "INVALID_ARGUMENT", message: "Bad content" } },
      };
      proxy.fault = (seen) => (isAppend(seen) && seen.body.includes("POISON") ? refusal : undefined);
      await press(page, "Flush now");
      await expect.poll(() => text(page, "main")).toMatch(/keeps rejecting one message.*Bad content/);
      await expect.poll(states).toEqual(["committed", "committed", "pending", "pending"]);
      memory.tear(session.name);
      await press(page, "Skip it");
      await expect.poll(states).toEqual(["committed", "committed", "local", "committed"]);
      expect(await memory.archivedIds(`${session.name}__g2`)).toEqual([session.ids[3]]);
    },
  );

  test("the plugin's rows pause a session, and are adopted when the user continues", LONG_TEST, async () => {
    const session = await shown(`Shared ${EXTRACTION.empty}`);
    await memory.api("POST", `/sessions/${session.name}/messages/batch`, {
      messages: [{ role: "user", content: `Shared ${EXTRACTION.empty}` }],
    });
    await press(page, "Flush now");
    await expect.poll(() => text(page, "main")).toContain('"autoCapture": false');
    await press(page, "Continue from here");
    await expect.poll(states).toEqual(["committed", "committed"]);
    expect(await session.archivedIds()).toEqual([undefined, session.ids[1]]);
  });

  test("a reinstall adopts what is there", LONG_TEST, async () => {
    const kept = await shown(`Kept ${EXTRACTION.empty}`);
    await flushed(kept);
    await ext.close();
    await install();
    await page.evaluate(`location.hash = "#/session/${kept.id}"`);
    await kept.say("After the reinstall");
    await flushed(kept);
    expect(await kept.archivedIds()).toEqual((await kept.said()).map(({ id }) => id));
  });
});
