import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { sample, samplePath } from "../fakes/files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { violations } from "../rig/appearance.ts";
import { startEngine } from "../rig/engine.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { attributes, choose, fill, press, text, texts } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { unzip } from "../rig/unzip.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const clean = JSON.parse(sample("clean"));
const idsOf = async (session) => (await session.messages()).map(({ info }) => info.id);
const states = (page) => attributes(page, "article", "data-state");

function saved(name, bytes) {
  const path = join(scratch("file"), name);
  writeFileSync(path, bytes);
  return path;
}

const pathsOf = (...names) => names.map((name) => resolve(samplePath(name)));

let model;
let engine;
beforeAll(async () => {
  model = await startModel();
  engine = await startEngine(model);
});

inEachBrowser("the user's data", (name) => {
  let memory;
  let proxy;
  let ext;
  let page;
  let options;
  beforeEach(async () => {
    memory = await ownMemory();
    proxy = await startProxy(memory.url);
  });
  async function install(browser) {
    ext = await launchForTest(browser, { defaults: { engine: engine.url, memory: proxy.url } });
    options = await ext.open("options.html");
    page = await ext.open("sessions.html#/");
  }
  async function installAndConnect(browser = name) {
    await install(browser);
    await ext.commands.connectMemory(LOGIN);
    await ext.commands.saveSettings({ delays: { settleMs: 200, catchUpMs: 500, extractionMs: 300 } });
    await expect.poll(() => text(options, ".connections")).toMatch(/1\.19\.5.*0\.5\.2/);
  }
  const go = (hash) => page.bringToFront().then(() => page.evaluate((to) => void (location.hash = to), hash));

  async function importFiles(...paths) {
    await go("#/usage");
    await go("#/import");
    await choose(page, paths);
    await expect.poll(() => text(page, ".import [role=status]")).toContain("imported");
  }

  async function exportAs(button, ...choices) {
    await press(page, button);
    for (const choice of choices) await press(page, choice);
    return ext.download(() => press(page, "Export"));
  }

  /** Makes a backup with committed and pending messages, and with a session that was imported and then deleted. */
  async function backUpChromium() {
    await installAndConnect("chromium");
    expect(await text(options)).not.toContain("temporary");
    await importFiles(...pathsOf("clean"));
    await ext.commands.deleteSession(clean.info.id, false);
    const session = await engine.session("Backed up");
    await session.say(`Committed ${EXTRACTION.empty}`);
    const statesOf = async () =>
      (await ext.messages()).sort((a, b) => a.created - b.created).map(({ state, unfinished }) => unfinished ?? state);
    await expect.poll(statesOf).toEqual(["pending", "pending"]);
    await ext.commands.flush();
    await expect.poll(statesOf).toEqual(["committed", "committed"]);
    await session.say(`Pending ${EXTRACTION.empty}`);
    await expect.poll(statesOf).toEqual(["committed", "committed", "pending", "pending"]);
    const path = await ext.download(() => press(options, "Back up now"));
    await ext.close();
    return { session, path };
  }

  if (name === "firefox")
    test("warns that its install is temporary, refuses a damaged backup, and restores Chromium's with nothing sent twice and nothing deleted back", async () => {
      const { path, session } = await backUpChromium();
      expect(path).toMatch(/keptlog-backup-[\d-]{10}\.jsonl\.gz$/);
      await install(name);
      await expect.poll(() => text(options, "main")).toContain("This install is temporary");
      await choose(options, [saved("cut.jsonl.gz", readFileSync(path).subarray(0, -20))]);
      await expect.poll(() => text(options, "#data [role=alert]")).toMatch(/damaged.*Nothing was changed/);
      await choose(options, [path]);
      await expect
        .poll(() => text(options, "#data"))
        .toMatch(/is whole.*2 committed, 2 pending.*deliver to its memory server/s);
      expect(await violations(ext, options)).toEqual([]);
      await press(options, "Restore 1 session");
      await expect.poll(() => text(options, "#data")).toContain("Restored.");
      await go(`#/session/${session.id}`);
      await expect.poll(() => states(page)).toEqual(["committed", "committed", "pending", "pending"]);
      const sent = proxy.seen.length;
      await press(page, "Flush now");
      await expect.poll(() => states(page)).toEqual(Array(4).fill("committed"));
      expect(await memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
      expect(
        proxy.seen
          .slice(sent)
          .filter(isAppend)
          .map(({ body }) => JSON.parse(body).messages.length),
      ).toEqual([2]);
      await importFiles(...pathsOf("clean"));
      expect(await ext.rows("sessions")).toHaveLength(1);
      await press(page, "Bring them back");
      await expect.poll(() => text(page, "[data-import]")).toContain("Garden notes: 3 messages imported");
    });

  test("many files at once each get a result, in any encoding, and a bad one stops no other", async () => {
    await install(name);
    const huge = saved("huge.json", "");
    truncateSync(huge, 300_000_001);
    await importFiles(
      ...pathsOf("truncated", "utf16", "clean", "preamble", "bom-crlf"),
      saved("big-endian.json", Buffer.from(`\ufeff${sample("clean")}`, "utf16le").swap16()),
      huge,
      saved("ansi.json", Buffer.from(sample("old-shape").replace(/[^\0-\xff]/gu, "?"), "latin1")),
    );
    await expect
      .poll(() => texts(page, "[data-import]"))
      .toEqual(
        [
          /cut short/,
          /Garden notes: 3 messages imported/,
          ...Array(4).fill(/nothing new, 3 already here/),
          /limit is 300 MB/,
          /not text.*Windows-1252/s,
        ].map((looks) => expect.stringMatching(looks)),
      );
    expect(await violations(ext, page)).toEqual([]);
    await press(page, "Import anyway");
    await expect.poll(() => text(page, ".import [role=status]")).toBe("6 files imported, 2 not.");
    await go(`#/session/${clean.info.id}`);
    await expect.poll(() => states(page)).toEqual(["local", "local", "local"]);
    expect(await text(page, "article")).toContain("Грядки, 花壇, café 🌱");
  });

  test("a dropped file of markup exports as a page that runs and loads nothing", LONG_TEST, async () => {
    await install(name);
    await go("#/usage");
    await expect.poll(() => texts(page, ".drop")).toEqual([]);
    const markup = sample("markup").replaceAll("http://127.0.0.1:4099", proxy.url);
    await page.evaluate((content) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], "markup.json"));
      // The drop comes in the very moment that the page shows its target.
      new MutationObserver((_, observer) => {
        const target = document.querySelector(".drop");
        if (!target) return;
        observer.disconnect();
        target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      }).observe(document.body, { childList: true, subtree: true });
      location.hash = "#/import";
    }, markup);
    await press(page, JSON.parse(markup).info.title, "[data-import=imported]");
    const path = await exportAs("Export the session", "HTML");
    expect(path).toMatch(/\/2026-12-2\d [\w (),+-]+\.html$/);
    const viewer = await ext.visit(`file://${path}`);
    expect(await text(viewer)).toContain("<script>document.title='x'</script>");
    expect([
      await viewer.title(),
      await texts(viewer, "script, img"),
      proxy.seen.filter((seen) => seen.path.endsWith(".png")),
    ]).toEqual([JSON.parse(markup).info.title, [], []]);
    await viewer.close();
  });

  test(
    "a recorded session goes through JSON into another real engine and comes out the same; so do old and bare ones",
    LONG_TEST,
    async () => {
      await installAndConnect();
      const session = await engine.session(`Round trip ${name}`);
      await session.say(
        `PASSWORD=hunter2 ${EXTRACTION.empty}`,
        { tools: [{ name: "bash", args: { command: "echo é", description: "Say" } }] },
        { text: "Done." },
      );
      await go(`#/session/${session.id}`);
      await expect.poll(() => text(page, "article")).toContain("Done.");
      await until("the turn to be whole", async () => (await ext.messages()).every(({ unfinished }) => !unfinished));
      expect(readFileSync(await exportAs("Export the session"), "utf8")).toMatch(
        /^# Round trip.*PASSWORD=\\<masked\\>.*echo é.*Done\./s,
      );
      const other = await startEngine(model);
      await other.cli("import", await exportAs("Export the session", "JSON"));
      expect(await other.api("GET", `/session/${session.id}/message`)).toEqual(await session.messages());

      const bare = sample("bare-messages").replaceAll("Samp", "Bare");
      await importFiles(saved("bare.json", bare), ...pathsOf("old-shape"));
      for (const id of [JSON.parse(bare)[0].info.sessionID, JSON.parse(sample("old-shape")).info.id]) {
        await go(`#/session/${id}`);
        await expect.poll(() => page.$(`[data-session="${id}"]`)).not.toBeNull();
        await other.cli("import", await exportAs("Export the session", "JSON", "Mask secrets"));
        expect(await other.api("GET", `/session/${id}/message`)).toHaveLength(3);
      }
      await other.stop();
    },
  );

  test("the listed sessions export as a zip, and usage as CSV", LONG_TEST, async () => {
    await install(name);
    await importFiles(...pathsOf("clean", "old-shape", "markup"));
    await go("#/sessions");
    await press(page, "Export the listed sessions");
    expect(await violations(ext, page)).toEqual([]);
    const zip = unzip(readFileSync(await ext.download(() => press(page, "Export"))));
    expect([...zip.keys()]).toHaveLength((await ext.rows("sessions")).length);
    expect([...zip.keys()].filter((file) => file.includes("Garden notes"))).toContainEqual(
      expect.stringMatching(/~2\.md$/),
    );
    await press(page, "Usage", "nav");
    await expect.poll(() => ext.rows("stale")).toEqual([]);
    expect(readFileSync(await ext.download(() => press(page, "Export CSV")), "utf8")).toMatch(
      /^\ufeffday,project.*"C:\\Users\\dev\\garden","scripted",2,2,,,,,,"[^"]*","OpenCode[^"]*",\r\n/s,
    );
  });

  test(
    "Delete warns of pending messages and reaches the server, and catch-up brings nothing back",
    LONG_TEST,
    async () => {
      await installAndConnect();
      const session = await engine.session("To delete");
      await session.say(`Committed ${EXTRACTION.empty}`);
      await go(`#/session/${session.id}`);
      await press(page, "Flush now");
      await expect.poll(() => text(page, ".turn > header")).toContain("0 memories");
      await session.say("Pending");
      await expect.poll(() => states(page)).toEqual(["committed", "committed", "pending", "pending"]);
      await press(page, "Delete the session");
      await expect
        .poll(() => text(page, "dialog"))
        .toMatch(/2 messages are still pending.*extracted from it stay there/s);
      expect(await violations(ext, page)).toEqual([]);
      await press(page, "Also delete");
      await press(page, "Delete");
      await expect.poll(() => text(page, "main")).toContain("was deleted from this browser");
      expect((await memory.api("GET", `/sessions/oc-${session.id}`)).status).toBe(404);
      await session.say(`Awake ${EXTRACTION.empty}`);
      await expect.poll(() => text(page, "main")).toContain("4 earlier messages deleted");
      await press(page, "Flush now");
      await expect.poll(() => states(page)).toEqual(["committed", "committed"]);
      expect(await memory.archivedIds(`oc-${session.id}`)).toEqual((await idsOf(session)).slice(4));
    },
  );

  test("storage shows by project, and limits take just what their preview names", LONG_TEST, async () => {
    await installAndConnect();
    await importFiles(...pathsOf("clean", "old-shape", "markup"));
    const newest = await engine.session("The newest");
    await newest.say(EXTRACTION.empty);
    await until("its turn", async () => (await ext.rows("sessions")).some(({ counts }) => counts.pending === 2));
    await ext.commands.flush();
    await until("nothing pending", async () =>
      (await ext.rows("sessions")).every(({ counts, unreadSince }) => !counts.pending && !unreadSince),
    );
    await ext.commands.star(clean.info.id, true);
    await fill(options, "Keep at most", "one");
    await expect.poll(() => text(options, "#data table")).toMatch(/\/home\/dev\/garden20\d+ kB/);
    await press(options, "Preview limits");
    await expect.poll(() => text(options, "#data [role=alert]")).toContain("must be a whole number");
    await fill(options, "Keep at most", "1");
    await press(options, "Preview limits");
    const before = (await ext.rows("sessions")).length;
    await expect.poll(() => texts(options, "[aria-label='Sessions that would go'] li")).toHaveLength(before - 2);
    expect(await violations(ext, options)).toEqual([]);
    await press(options, "Save limits and remove");
    await expect
      .poll(async () => (await ext.rows("sessions")).map(({ info }) => info.title).sort())
      .toEqual(["Garden notes", "The newest"]);
  });
});
