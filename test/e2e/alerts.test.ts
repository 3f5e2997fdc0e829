import { beforeAll, expect, onTestFinished, test } from "vitest";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { askingProject, QUESTION, reply } from "../rig/agent-requests.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { hostPrompt } from "../rig/host-prompt.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { SERVICE, webTab } from "../rig/opencode-home.ts";
import { attributes, control, fill, press, text, texts } from "../rig/page.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const DONE = { text: "Done." };

let model;
let engine;
beforeAll(async () => {
  model = await startModel();
  engine = await startEngine2(model, { project: askingProject() });
});

inEachBrowser("what needs the user", (name) => {
  let ext;
  let popup;
  let home;
  let login;
  async function start(options) {
    ext = await launchForTest(name, { ...options, defaults: { service: engine.url, memory: (await ownMemory()).url } });
    await ext.commands.saveSettings({ delays: { retryMs: 200, retryMaxMs: 1000, settleMs: 200, extractionMs: 500 } });
    [popup, home] = [await ext.open("popup.html"), await ext.open("sessions.html#/")];
  }
  async function startConnected(options) {
    await start(options);
    await ext.commands.pair(await engine.pairingLink(SERVICE));
    await ext.commands.connectMemory(LOGIN);
  }
  /** A turn in which one command fails, and one of a subagent's. */
  async function failCommands() {
    const { shell, subagent } = engine.tools;
    model.script("Build it", { tools: [shell("echo no such crate; exit 101")] }, DONE);
    login = await engine.session("Fix <b>login</b>, again");
    const calls = [shell("echo '2 tests <i>failed'; exit 1"), subagent("Build", "Build it")];
    await login.say(`Fix it ${EXTRACTION.empty}`, ...calls.map((call) => ({ tools: [call] })), DONE);
    await inFront(popup, (page) => text(page, "[data-totals]")).toMatch(/^4 pending/);
  }

  /** A page that is not in front draws slowly. */
  const inFront = (page, look) => expect.poll(() => page.bringToFront().then(() => look(page)));
  const grade = async (page) => (await attributes(page, "[data-verdict]", "data-verdict"))[0];
  const kinds = (page) => attributes(page, "[data-need]", "data-need");
  const ticked = (page) => attributes(page, "[data-step][data-done=true]", "data-step");
  const codes = (page) => attributes(page, "[data-log-code]", "data-log-code");
  const filter = async () => (await control(popup, "Filter logs")).evaluate((field) => field.value);
  async function expectGrade(expected) {
    for (const page of [home, popup]) await inFront(page, grade).toBe(expected);
    await expect
      .poll(async () => (await ext.blank.evaluate("chrome.action.getBadgeText({})")).startsWith("!"))
      .toBe(expected !== "ok");
  }

  test("the first steps tick themselves, and failed commands that await their flush leave the verdict ok", async () => {
    await start();
    await inFront(popup, (page) => text(page, "[data-step=paired]")).toContain("opencode pair");
    expect([await ticked(popup), await grade(popup), await violations(ext, popup)]).toEqual([["agent"], "warn", []]);
    await ext.commands.pair(await engine.pairingLink(SERVICE));
    await expect.poll(() => ticked(popup)).toEqual(["agent", "paired"]);
    await ext.commands.connectMemory(LOGIN);
    await expect.poll(() => ticked(popup)).toEqual(["agent", "paired", "server"]);

    await failCommands();
    await expectGrade("ok");
    expect(await violations(ext, home)).toEqual([]);
    await press(popup, "Flush now");
    await expect.poll(() => text(popup, "[data-flush]")).toBe("All is committed.");
    expect(await texts(popup, "[data-step]")).toEqual([]);
    await press(popup, "Flush now");
    await expect.poll(() => text(popup, "[data-flush]")).toBe("Nothing is pending.");
  });

  test(
    "the filter completes and explains, rows tell their story, and a saved filter comes back",
    LONG_TEST,
    async () => {
      await startConnected();
      await failCommands();
      await press(popup, "Flush now");
      await expect.poll(() => text(popup, "[data-flush]")).toBe("All is committed.");
      await fill(popup, "Filter logs", "levle:x level:warn,loud");
      await expect.poll(() => text(popup, "[data-hint]")).toMatch(/Did you mean level:.*“loud” is left out/);
      await fill(popup, "Filter logs", "se");
      await popup.keyboard.press("Tab");
      await expect.poll(() => texts(popup, "[role=option]")).toHaveLength(2);
      await popup.keyboard.type("again");
      await popup.keyboard.press("ArrowUp");
      await popup.keyboard.press("ArrowDown");
      expect(await violations(ext, popup)).toEqual([]);
      await fill(popup, "Filter logs", "code:tool.failed session:again");
      const options = await texts(popup, "[role=option]");
      await (await popup.$$("[role=option]"))[options.indexOf("Fix <b>login</b>, again")].click();
      await expect.poll(filter).toBe('code:tool.failed session:"Fix <b>login</b>, again" ');
      expect(await texts(popup, "[data-log-code]")).toEqual([
        expect.stringMatching(/Fix <b>login<\/b>, againsubagent.*echo no such crate.*exit 101 · no such crate$/),
        expect.stringMatching(/Fix <b>login<\/b>, againecho.*exit 1 · 2 tests <i>failed$/),
      ]);

      await press(popup, "Saved");
      await fill(popup, "Filter name", "Failed builds");
      await press(popup, "Save filter");
      await control(popup, "Failed builds");
      expect(await violations(ext, popup)).toEqual([]);
      const logs = await ext.open("sessions.html#/logs");
      await press(logs, "Saved");
      await press(logs, "Failed builds");
      await expect.poll(() => codes(logs)).toEqual(["tool.failed", "tool.failed"]);
      await press(logs, "Delete the filter Failed builds");
      await expect.poll(() => texts(logs, ".saved-filters li")).toEqual([]);
      await logs.close();

      await fill(popup, "Filter logs", "code:delivery.committed");
      await press(popup, "Level");
      for (const level of ["warn", "error"]) await press(popup, level);
      expect(await texts(popup, ".menu label")).toEqual(["debug", "info", "warn", "error"]);
      await popup.keyboard.press("Escape");
      await expect.poll(() => texts(popup, ".menu label")).toEqual([]);
      await (await popup.$("[data-log-code] button")).click();
      await press(popup, "Follow this batch");
      await expect
        .poll(() => codes(popup))
        .toEqual(["extraction.done", "delivery.committed", "delivery.sent", "flush.queued"]);
      await (await popup.$("[data-log-code] button")).click();
      await expect.poll(() => texts(popup, ".trail li")).toEqual(["queued", "sent", "archived", "extracted"]);
      expect(await violations(ext, popup)).toEqual([]);
    },
  );

  test(
    "an agent that waits is shown with its own tab, and once allowed on the desktop, until it is answered",
    LONG_TEST,
    async () => {
      const prompt = await hostPrompt(name);
      onTestFinished(() => prompt.stop());
      // With no desktop, Firefox has to draw notifications itself.
      await startConnected({ display: prompt.display, prefs: { "alerts.useSystemBackend": false } });
      login = await engine.session("Fix <b>login</b>, again");
      const options = await ext.open("options.html");
      const notes = () => options.evaluate("chrome.notifications?.getAll().then((all) => Object.keys(all).join())");
      expect(await notes()).toBeFalsy();
      await prompt.answer(ext, options, "allow", () => press(options, "Show a desktop notification"));
      await expect
        .poll(async () => (await ext.rows("meta")).find(({ key }) => key === "config").value.settings.notify)
        .toBe(true);
      expect(await violations(ext, options)).toEqual([]);

      await login.start(
        `Clean up ${EXTRACTION.empty}`,
        { tools: [engine.tools.shell("rm -rf dist")] },
        { tools: [QUESTION] },
        DONE,
      );
      await expect.poll(notes).toContain(`${login.id} permission`);
      await expectGrade("warn");
      for (const page of [home, popup]) {
        expect(await text(page, "[data-need=permission]")).toMatch(
          /^Fix <b>login<\/b>, again under 1 min waits for permission.*rm -rf dist/,
        );
        expect(await attributes(page, "[data-need] a", "href")).toEqual([webTab(SERVICE, login.id)]);
        expect(await violations(ext, page)).toEqual([]);
      }
      await press(popup, "Flush now");
      await expect.poll(() => text(popup, "[data-flush]")).toContain("waiting for you");
      await reply(engine, login.id);
      await expect.poll(() => kinds(popup)).toEqual(["question"]);
      await reply(engine, login.id);
      await expectGrade("ok");
      await expect.poll(notes).toBe("");
    },
  );

  test(
    "a failed run is dismissed by keyboard, and a failed extraction is tried again from the popup",
    LONG_TEST,
    async () => {
      await startConnected();
      const [notes, csv] = [await engine.session("Release notes"), await engine.session("Add CSV export")];
      await notes.say(`Draft ${EXTRACTION.empty}`, { status: 401, error: { message: "Invalid API key" } });
      await csv.say(EXTRACTION.fails);
      // A flush skips a session that is not stored yet.
      await expect.poll(() => ext.rows("sessions")).toContainEqual(expect.objectContaining({ id: csv.id }));
      await ext.commands.flush(csv.id);
      await expect.poll(async () => (await kinds(popup)).sort()).toEqual(["extraction-failed", "run-failed"]);
      await expectGrade("error");
      for (const page of [home, popup]) expect(await violations(ext, page)).toEqual([]);
      const output = await catchOutput(popup);
      await press(popup, "Copy diagnostics");
      const report = String((await output()).bytes);
      expect([JSON.parse(report).needs.length, /login|CSV|notes|shop|Invalid/.test(report)]).toEqual([2, false]);

      await (await control(popup, "Dismiss: Release notes")).focus();
      await popup.keyboard.press("Enter");
      await expect.poll(() => kinds(popup)).toEqual(["extraction-failed"]);
      expect(await popup.evaluate("document.activeElement.dataset.verdict")).toBe("error");
      // The scripted model fails an extraction that contains these words, so masking them makes the retry succeed.
      await ext.commands.saveSettings({ maskPatterns: ["extraction fails"] });
      await press(popup, "Try again");
      await control(popup, "Replace it");
      expect(await violations(ext, popup)).toEqual([]);
      await press(popup, "Replace it");
      await expect.poll(() => codes(popup)).toContain("session.replaced");
      await expectGrade("ok");
      expect((await ext.rows("logs")).filter(({ code }) => code === "internal.error")).toEqual([]);
    },
  );
});
