// From a wrong answer to the turn that taught it, and on to a server that has forgotten it.

import { beforeEach, expect, onTestFinished, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { EXTRACTION, remember, startModel } from "../rig/model.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { attributes, control, fill, pick, press, text } from "../rig/page.ts";
import { scratch } from "../rig/process.ts";
import { startProxy } from "../rig/proxy.ts";
import { IN_METADATA, withRecallPlugin } from "../rig/recall-plugin.ts";
import { openDetails } from "../rig/sessions-tab.ts";
import { unzip } from "../rig/unzip.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const FACT = "Uses jest, not vitest";
const SECRET = "Zq7Lm2Xc9Vb4Nt6K";
const MARKUP = '<img src="http://127.0.0.1:9/seen"><script>document.title = "run"</script>';
/** The server batches extractions for ten seconds. */
const EXTRACTED = { timeout: 90_000 };

inEachBrowser("memories", (name) => {
  let model;
  let memory;
  let proxy;
  let engine;
  let ext;
  let page;
  let uri;
  beforeEach(async () => {
    [model, memory] = [await startModel(), await ownMemory()];
    proxy = await startProxy(memory.url);
    engine = await startEngine2(model, { home: withRecallPlugin(scratch("home"), memory.url) });
    onTestFinished(() => engine.stop());
    ext = await launchForTest(name, { defaults: { service: engine.url, memory: proxy.url } });
    await ext.commands.saveSettings({ delays: { settleMs: 200, retryMs: 200, retryMaxMs: 2000, extractionMs: 500 } });
    await ext.commands.pair(await engine.pairingLink(SERVICE));
    await ext.commands.connectMemory({ url: "http://127.0.0.1:1933", account: "", user: "" });
    uri = `viking://user/${memory.user}/memories/preferences/default/runner.md`;
    page = await ext.open("sessions.html#/");
  });

  const go = (hash) => page.evaluate(`location.hash = ${JSON.stringify(hash)}`);
  const stored = async (address = uri) =>
    (await memory.api("GET", `/content/read?uri=${encodeURIComponent(address)}`)).result;
  const states = () => attributes(page, "article", "data-state");
  const listed = () => attributes(page, ".memory-list a", "data-memory-uri");
  async function deliver(session, messages) {
    await go(`#/session/${session.id}`);
    await expect.poll(states).toHaveLength(messages);
    await press(page, "Flush now");
    await expect.poll(states).toEqual(Array(messages).fill("committed"));
  }
  const write = (address, content) =>
    memory.api("POST", "/content/write", { uri: address, content, mode: "create", wait: true });

  /** Shows a memory that is on the server, with no extraction to wait for. */
  async function showFact() {
    await write(uri, FACT);
    await ext.commands.refreshMemories();
    await go(`#/memories/${encodeURIComponent(uri)}`);
    await expect.poll(() => text(page, ".memory-text")).toBe(FACT);
  }

  test("a fact is taught, recalled, traced in two clicks and forgotten, and the next prompt no longer gets it", async () => {
    const teacher = await engine.session("Set up the tests");
    await teacher.say(`Look around ${EXTRACTION.empty}`);
    await deliver(teacher, 2);
    await teacher.say(`Take note ${remember("runner", FACT)}`);
    await deliver(teacher, 4);
    await expect.poll(() => text(page, "article"), EXTRACTED).toContain(`This turn taught${FACT}`);
    const taughtIn = (await teacher.said())[2].id;

    const pupil = await engine.session("Add CSV export");
    for (const prompt of ["Which runner?", `And for this? ${IN_METADATA}`])
      await pupil.say(`${prompt} ${EXTRACTION.empty}`, { text: "Use jest." });
    expect(model.lastRequest()).toContain(FACT);
    await go(`#/session/${pupil.id}`);
    await expect
      .poll(() => attributes(page, `article a[data-memory-uri="${uri}"]`, "href"))
      .toEqual(Array(2).fill(`#/memories/${encodeURIComponent(uri)}`));
    expect(await text(page, "article")).not.toContain("<openviking-context>");
    expect(await violations(ext, page)).toEqual([]);

    await press(page, FACT, "article");
    await expect
      .poll(() => text(page, "[aria-label=Recalls]"))
      .toMatch(/Recalled into 2 prompts.*And for this.*Which runner/);
    expect(await violations(ext, page)).toEqual([]);
    await press(page, "Set up the tests, turn 2", "[aria-label=History]");
    await expect.poll(() => attributes(page, "article.target", "data-message-id")).toEqual([taughtIn]);

    await press(page, FACT, "article.target");
    await press(page, "Forget");
    await expect.poll(() => text(page, "dialog")).toContain(FACT);
    expect(await stored()).toBe(FACT);
    await press(page, "Forget this memory");
    await expect.poll(() => text(page, "main")).toContain("The server no longer has it");
    expect([await stored(), await listed()]).toEqual([null, expect.not.arrayContaining([uri])]);
    await (await engine.session("Later")).say(`Which runner now? ${EXTRACTION.empty}`);
    expect(model.lastRequest()).toContain("Which runner now?");
    expect(model.lastRequest()).not.toContain(FACT);
  });

  test("forgetting is undone, and a correction notices a change that was made meanwhile", LONG_TEST, async () => {
    await showFact();
    await press(page, "Forget");
    await press(page, "Forget this memory");
    await expect.poll(listed).not.toContain(uri);
    await press(page, "Undo: put it back");
    await expect.poll(listed).toContain(uri);
    expect(await stored()).toBe(FACT);
    // Refreshes run in turn, so after this one no other is left that could find the change before the save does.
    await ext.commands.refreshMemories();
    await press(page, "Correct");
    await fill(page, "Text of the memory", "Uses vitest");
    await go("#/usage");
    await control(page, "Range");
    await page.evaluate("history.back()");
    expect(await (await control(page, "Text of the memory")).evaluate(({ value }) => value)).toBe("Uses vitest");
    await memory.api("POST", "/content/write", { uri, content: "Uses mocha", wait: true });
    await press(page, "Save the correction");
    await expect
      .poll(() => text(page, "[role=alert]"))
      .toMatch(/changed on the server since you began.*\+ Uses mocha/s);
    expect(await stored()).toBe("Uses mocha");
    await press(page, "Overwrite that change");
    await expect.poll(() => text(page, "main")).toContain("Corrected, and read back");
    expect(await stored()).toBe("Uses vitest");
    await press(page, "Undo", "[aria-label=History]");
    await expect.poll(() => text(page, ".memory-text")).toBe("Uses mocha");
    expect(await stored()).toBe("Uses mocha");
  });

  test(
    "the list has all that the server holds, as text, and opens from our copy when the server is off",
    LONG_TEST,
    async () => {
      const foreign = `viking://user/${memory.user}/peers/shop/memories/events/2026/01/02/deploy.md`;
      await showFact();
      await (await engine.session("Add CSV export")).say(`Which runner? ${EXTRACTION.empty}`);
      await expect.poll(() => text(page, "[aria-label=Recalls]")).toContain("Recalled into 1 prompt");
      await write(foreign, `Deploys on Fridays ${MARKUP}`);
      await press(page, "Refresh");
      const { matches } = (
        await memory.api("POST", "/search/glob", {
          pattern: "**/memories/**/*.md",
          uri: `viking://user/${memory.user}`,
        })
      ).result;
      await expect.poll(async () => (await listed()).sort()).toEqual(matches.sort());
      await pick(page, "Sort memories", "Most recalled");
      await expect.poll(async () => (await listed())[0]).toBe(uri);
      await fill(page, "Filter memories", "no such words");
      await expect.poll(listed).toEqual([]);
      await press(page, "Ask the memory server");
      await expect.poll(listed).toContain(foreign);
      await fill(page, "Filter memories", "FRIDAYS");
      await expect.poll(listed).toEqual([foreign]);

      proxy.fault = () => ({ kind: "lose-request" });
      const offline = await ext.open(`sessions.html#/memories/${encodeURIComponent(foreign)}`);
      await expect.poll(() => text(offline, ".freshness")).toMatch(/Nothing answers.*This copy was read just now/);
      await expect.poll(() => text(offline, ".memory-text")).toBe(`Deploys on Fridays ${MARKUP}`);
      expect([await attributes(offline, "main img", "src"), await offline.title()]).toEqual([[], "Memories · Keptlog"]);
      expect(await text(offline, "[aria-label=History]")).toContain("No known origin");
    },
  );

  test(
    "a replacement removes a secret that slipped through: in the archives, the vault and a memory",
    LONG_TEST,
    async () => {
      const leaky = await engine.session("Deploy the shop");
      const ticket = `ACME-${SECRET}`;
      await leaky.say(`Use ${ticket} ${remember("deploy", `Deploys with ${ticket}`)}`);
      await deliver(leaky, 2);
      await expect.poll(() => text(page, "article"), EXTRACTED).toContain("This turn taught");
      const row = { role: "user", parts: [{ type: "text", text: `From the plugin, password: ${ticket}` }] };
      await memory.api("POST", `/sessions/oc-${leaky.id}/messages/batch`, { messages: [row] });
      await ext.commands.saveSettings({ maskPatterns: ["ACME-\\w+"] });
      const holdsSecret = async () =>
        (
          await memory.api("POST", "/search/grep", { uri: `viking://user/${memory.user}`, pattern: SECRET })
        ).result.matches.map((match) => match.uri);
      expect((await holdsSecret()).join()).toMatch(/(?=.*memories)(?=.*privacy)(?=.*sessions)/);

      await openDetails(page);
      await press(page, "Replace…");
      await expect
        .poll(() => text(page, "dialog"))
        .toMatch(
          /at least 1 model call.*1 row would not return.*From the plugin.*1 entry in the server's secret vault/s,
        );
      expect(await violations(ext, page)).toEqual([]);
      await press(page, "Holding a secret");
      await press(page, "Replace it, and forget 1 memory");
      await expect
        .poll(async () => (await memory.archived(`oc-${leaky.id}`))[0]?.parts[0].text)
        .toContain("Use <masked>");
      expect([await memory.archivedIds(`oc-${leaky.id}`), await holdsSecret()]).toEqual([
        (await leaky.said()).map(({ id }) => id),
        [],
      ]);

      const saved = await catchOutput(page);
      await press(page, "Download the copy");
      expect([...unzip((await saved()).bytes).values()].join()).toContain(`From the plugin, password: ${ticket}`);
    },
  );

  test("Try again asks first, and then has a failed extraction run anew", LONG_TEST, async () => {
    const session = await engine.session("Choose a port");
    await session.say(`${EXTRACTION.fails} ${remember("port", "Listens on 8123")}`);
    await deliver(session, 2);
    await expect.poll(() => text(page, "article"), EXTRACTED).toContain("extraction failed");
    // The scripted model fails an extraction that contains these words, so masking them makes the retry succeed.
    await ext.commands.saveSettings({ maskPatterns: ["extraction fails"] });
    await press(page, "Try again");
    await expect.poll(() => text(page, "dialog")).toMatch(/at least 1 model call.*Every row will return/s);
    await press(page, "Replace it");
    await expect.poll(() => text(page, "article"), EXTRACTED).toContain("This turn taughtListens on 8123");
    expect(await memory.archivedIds(`oc-${session.id}`)).toEqual((await session.said()).map(({ id }) => id));
  });

  test(
    "keeping a project local offers to take back what was sent, with the memories that the user chooses",
    LONG_TEST,
    async () => {
      await write(uri, "Uses mocha");
      const [teacher, other] = [await engine.session("Set up the tests"), await engine.session("Deploy the shop")];
      await other.say(`Look around ${EXTRACTION.empty}`);
      await deliver(other, 2);
      await teacher.say(`Take note ${remember("runner", FACT)}`);
      await deliver(teacher, 2);
      await expect.poll(() => text(page, "article"), EXTRACTED).toContain("This turn taught");
      const options = await ext.open("options.html#privacy");
      await fill(options, "Projects kept local: one folder a line", engine.project);
      await press(options, "Save privacy rules");
      await press(options, "Take back…");
      await expect
        .poll(() => text(options, "dialog"))
        .toMatch(/will leave the memory server.*Only changed by them.*What cannot be removed/s);
      await press(options, FACT);
      await press(options, "Take them back, and forget 1 memory");
      const statuses = () =>
        Promise.all([teacher, other].map(async ({ id }) => (await memory.api("GET", `/sessions/oc-${id}`)).status));
      await expect.poll(statuses, EXTRACTED).toEqual([404, 404]);
      await expect.poll(stored).toBe(null);
      await page.bringToFront();
      await expect.poll(() => text(page, "article .tag")).toContain("taken back");
      expect(await states()).toEqual(["local", "local"]);
    },
  );
});
