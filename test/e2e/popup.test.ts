import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { demoProject, playDemo } from "../demo/live.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { catchOutput, SCHEMES, violations } from "../rig/appearance.ts";
import { launch } from "../rig/browser.ts";
import { startEngine } from "../rig/engine.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { webTab } from "../rig/opencode-home.ts";
import { attributes, control, fill, pick, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { BOTH_BROWSERS, LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest, launchPastFirstRun, openForTest } from "./browsers.ts";

const refusal = (status) => ({
  kind: "answer",
  status,
  body: { status: "error", error: { code: "REFUSED", message: "No" } },
});
const NOT_OURS = { kind: "answer", status: 200, headers: { "content-type": "text/html" } };

let model;
let engine;
beforeAll(async () => {
  model = await startModel();
  engine = await startEngine(model, { project: demoProject() });
});

/** The demo edits its project, so each play gets a new one. */
function playDemoAnew() {
  const project = demoProject();
  return playDemo({ ...engine, project, session: (title) => engine.session(title, project) }, model, async () => {}, 0);
}

inEachBrowser("the popup and the settings", (name) => {
  let memory;
  let toEngine;
  let toMemory;
  let ext;
  let popup;
  let demo;

  /** At first, neither server answers. */
  async function start(launcher = launchForTest) {
    memory = await ownMemory();
    [toEngine, toMemory] = await Promise.all([startProxy(engine.url), startProxy(memory.url)]);
    toEngine.fault = toMemory.fault = () => ({ kind: "lose-request" });
    ext = await launcher(name, { defaults: { engine: toEngine.url, memory: toMemory.url } });
    await ext.commands.saveSettings({
      delays: { retryMs: 100, retryMaxMs: 300, settleMs: 200, resendWaitMs: 1000, catchUpMs: 1000 },
    });
    popup = await ext.open("popup.html");
  }
  async function startConnected(launcher) {
    await start(launcher);
    await until("the failure", async () => (await ext.rows("logs")).some(({ code }) => code === "engine.unreachable"));
    toEngine.fault = toMemory.fault = () => undefined;
    await ext.commands.connectMemory(LOGIN);
    await until("both servers", async () => (await verdict()).includes("Nothing has been committed yet"));
  }
  async function commitOneTurn() {
    const session = await engine.session("Fix login");
    await session.say(`Fix it ${EXTRACTION.empty}`);
    await expect.poll(badge).toBe("2");
    await ext.commands.flush();
    await expect.poll(badge).toBe("");
    return session;
  }

  const verdict = () => text(popup, ".verdict");
  const badge = () => ext.blank.evaluate("chrome.action.getBadgeText({})");
  const codes = async (page = popup) => [...new Set(await attributes(page, "[data-log-code]", "data-log-code"))].sort();
  const focused = (page = popup) =>
    page.evaluate(
      "document.activeElement.closest('[data-log-code]')?.dataset.logCode ?? document.activeElement.ariaLabel",
    );

  test("on first run, the settings open and say what is missing at both default addresses, and what is sent", async () => {
    await start(launch);
    onTestFinished(() => ext.close());
    const tabs = () =>
      ext.blank.evaluate(
        "chrome.runtime.getContexts({ contextTypes: ['TAB'] }).then((all) => all.map((c) => c.documentUrl).join())",
      );
    await expect.poll(tabs).toContain("options.html");
    const options = await ext.open("options.html");
    await expect
      .poll(() => texts(options, ".command code"))
      .toEqual([
        "opencode pair",
        "opencode --port 4096",
        `node keptlog-companion.mjs install ${await options.evaluate("chrome.runtime.id")}`,
        "node keptlog-companion.mjs uninstall",
        "openviking-server",
        "pip install openviking",
        '"plugin": {"autoCapture": false, "autoCommitOnCompact": false, "recallCompress": "off", "recallDedupTurns": 0}',
        '{"autoCapture": false}',
        "keptlog setup --agents",
      ]);
    await expect
      .poll(() => text(options))
      .toMatch(
        /load that project's plugins.*own model provider.*Connect memory server.*Sent to memory.*Stays in this browser.*Import history/s,
      );
    expect(await violations(ext, options)).toEqual([]);
    await expect.poll(verdict).toContain("opencode --port 4096");
    expect(await violations(ext, popup)).toEqual([]);

    for (const [fault, words] of [
      [refusal(401), "refuses the key"],
      [NOT_OURS, "not an OpenViking server"],
      [undefined, "Found OpenViking 0.5.2"],
    ]) {
      toMemory.fault = () => fault;
      await press(options, "Test", "#memory");
      await expect.poll(() => text(options, "#memory")).toContain(words);
    }
    expect(await ext.commands.testMemory({ url: "memory.test:2", account: "", user: "" })).toMatchObject({
      problem: "permission",
    });
    toEngine.fault = () => undefined;
    await expect.poll(verdict).toContain("once you connect a server");
    await press(options, "Connect memory server");
    await expect.poll(verdict).toContain("Nothing has been committed yet");
  });

  test("shows counts, the oldest pending age, recent sessions and the badge, and then the proof", async () => {
    await startConnected();
    await playDemoAnew();
    await expect.poll(() => text(popup, "[data-totals]")).toMatch(/^10 pending \(oldest .*\) · 1 committed/);
    await expect.poll(badge).toBe("!10");
    await expect
      .poll(() => texts(popup, ".recent a"))
      .toEqual([
        expect.stringMatching(/Fix login retry.*waiting for a flush0\/6/),
        expect.stringMatching(/release notesfailed.*1\/1/),
        expect.stringContaining("Add CSV export"),
      ]);
    await expect.poll(verdict).toMatch(/Write the release notes.*the run failed: Invalid API key/);
    await press(popup, "Dismiss: Write the release notes");
    await expect.poll(badge).toBe("10");
    await press(popup, "Flush now");
    await expect.poll(verdict).toContain("11 messages read back from memory");
    await expect.poll(badge).toBe("");

    let finish;
    const resume = new Promise((resolve) => (finish = resolve));
    const busy = await engine.session("Split the orders");
    const said = busy.say("Split them", { text: "One two three", holdAfter: 1, resume });
    await expect.poll(() => text(popup, "[aria-label='Working now']")).toMatch(/^OpenCodeSplit the orders.*working$/);
    expect(await violations(ext, popup)).toEqual([]);
    finish();
    await said;
    await expect.poll(() => text(popup, "[aria-label='Working now']")).toBe("");
  });

  describe("with the demo delivered", () => {
    beforeAll(async () => {
      await startConnected(launchPastFirstRun);
      demo = await playDemoAnew();
      await until("the demo", async () => (await badge()) === "!10");
      await press(popup, "Dismiss: Write the release notes");
      await press(popup, "Flush now");
      await until("its commit", async () => (await verdict()).includes("11 messages read back from memory"));
      await popup.close();
      return ext.close;
    });
    beforeEach(async () => {
      popup = await openForTest(ext, "popup.html");
    });

    test("the real popup fits in light and dark, with the current tab's session first", BOTH_BROWSERS, async () => {
      const tab = await ext.visit(webTab(toMemory.url, demo[0].id));
      const view = `chrome.extension.getViews({ type: "popup" })[0]`;
      for (const scheme of SCHEMES) {
        await tab.bringToFront();
        // Attaching a debugger to a popup resizes or closes it, so it is reached from outside.
        const measure = `({ document, innerWidth, innerHeight }) => (document.documentElement.style.colorScheme = "${scheme}") && JSON.stringify({
        first: document.querySelector(".recent a")?.textContent,
        overflows: document.documentElement.scrollWidth > innerWidth || document.querySelector(".popup").offsetHeight > innerHeight || innerHeight < 500,
        clipped: [...document.querySelectorAll("header *, .summary *, .controls *:not(option)")].filter((e) => e.getBoundingClientRect().right > innerWidth || e.matches(".lights") && e.scrollWidth > e.clientWidth).length,
        logRoom: document.querySelector(".virtual")?.clientHeight > 200,
        dark: Number(document.defaultView.getComputedStyle(document.body).backgroundColor.match(/\\d+/)) < 128,
      })`;
        // A popup closes whenever the focus moves, so each check reopens it if necessary.
        const look = `Promise.resolve(${view} ?? chrome.action.openPopup()).catch(() => {}).then(() => (${measure})(${view}))`;
        await expect
          .poll(async () => JSON.parse(await ext.blank.evaluate(look)))
          .toEqual({
            first: expect.stringMatching(/^Add CSV export.*this tab/),
            overflows: false,
            clipped: 0,
            logRoom: true,
            dark: scheme === "dark",
          });
      }
      await ext.blank.evaluate(`${view}?.close()`);
      await tab.close();
    });

    test("each filter narrows the log, they combine, and they outlive the popup", async () => {
      await press(popup, "Errors");
      await expect.poll(codes).toEqual(["engine.unreachable", "provider.error", "provider.retry", "tool.failed"]);
      await pick(popup, "Session", "Fix login retry", ".controls");
      await expect.poll(codes).toEqual(["tool.failed"]);
      await press(popup, "Alignment");
      await expect
        .poll(codes)
        .toEqual(
          expect.arrayContaining([
            "delivery.committed",
            "flush.queued",
            "session.linked",
            "session.seen",
            "tool.failed",
          ]),
        );
      await press(popup, "Source");
      await press(popup, "memory");
      await expect.poll(codes).toEqual(["session.seen", "tool.failed"]);
      await press(popup, "Level");
      await press(popup, "warn");
      await expect.poll(codes).toEqual(["session.seen"]);
      await pick(popup, "Time range", "1 hour");
      const widths = await popup.$$eval(".controls select", (all) => all.map(({ offsetWidth }) => offsetWidth));
      expect([widths[0] > 100, widths[1] > 55], "the chosen options are readable").toEqual([true, true]);
      await fill(popup, "Filter logs", 'RECORDING "a session" -nothing since:1h -levle:x');
      await expect.poll(() => texts(popup, "mark")).toEqual(["Recording", "a session"]);
      expect([await text(popup, "[data-hint]"), await text(popup, "[data-log-count]")]).toEqual([
        expect.stringContaining("is not a key"),
        expect.stringMatching(/^1 of \d+$/),
      ]);

      await popup.close();
      popup = await ext.open("popup.html");
      onTestFinished(() => popup.close());
      await expect.poll(codes).toEqual(["session.seen"]);
      expect(await attributes(popup, ".controls [aria-pressed]", "aria-pressed")).toEqual(["true", "true", "false"]);
      await fill(popup, "Filter logs", "code:tool level:warn source:engine session:csv");
      await press(popup, "Reset filters");
      await expect.poll(codes).toContain("flush.queued");
    });

    test("by keyboard alone: filter, go to the next error, copy it, and reach its message", LONG_TEST, async () => {
      const output = await catchOutput(popup);
      await press(popup, "Errors");
      await expect.poll(codes).toEqual(["engine.unreachable", "provider.error", "provider.retry", "tool.failed"]);
      await popup.evaluate("document.activeElement.blur()");
      await popup.keyboard.press("/");
      await popup.keyboard.type("source:engine");
      await popup.keyboard.press("Enter");
      await expect.poll(focused).toBe("tool.failed");
      for (const code of ["tool.failed", "provider.error", "provider.retry"]) {
        await popup.keyboard.press("e");
        await expect.poll(() => attributes(popup, "[data-log-code]:has(.details)", "data-log-code")).toEqual([code]);
      }
      expect(await text(popup, ".details")).toMatch(/Rate limit reached.*retries by itself.*attempt1/s);
      expect(await violations(ext, popup)).toEqual([]);
      await popup.keyboard.press("Tab");
      const link = await popup.evaluate("document.activeElement.getAttribute('href')");
      await popup.keyboard.press("Tab");
      await popup.keyboard.press("Enter");
      const row = JSON.parse((await output()).bytes);
      expect(row).toMatchObject({
        code: "provider.retry",
        level: "warn",
        sessionId: demo[0].id,
        details: { attempt: 1 },
      });
      const page = await ext.open(link);
      await expect.poll(() => attributes(page, "article", "data-message-id")).toContain(row.messageId);
      await page.close();
    });
  });

  test("each broken state has its sentence and its remedy", LONG_TEST, async () => {
    await startConnected();
    const session = await commitOneTurn();
    for (const [fault, words] of [
      [refusal(401), /refuses the user name or password.*Open settings/],
      [NOT_OURS, /not an OpenCode server.*Open settings/],
      [undefined, /^Recording/],
    ]) {
      toEngine.fault = () => fault;
      toEngine.cut();
      await expect.poll(verdict).toMatch(words);
    }
    for (const [fault, words] of [
      [{ kind: "lose-request" }, /No memory server answers.*openviking-server/],
      [refusal(401), /refuses the key.*Open settings/],
      [NOT_OURS, /not an OpenViking server/],
    ]) {
      toMemory.fault = () => fault;
      await expect.poll(verdict).toMatch(words);
      await expect.poll(badge).toBe("!");
    }
    expect(await violations(ext, popup)).toEqual([]);

    toMemory.fault = (seen) => (isAppend(seen) ? refusal(400) : undefined);
    await ext.commands.saveSettings({ paused: true });
    await session.say("One more");
    await expect.poll(badge).toBe("‖2");
    await press(popup, "Flush now");
    await press(popup, "Resume delivery");
    await expect.poll(verdict).toMatch(/rejects one message.*Open the session/);
    expect(await attributes(popup, ".verdict a", "href")).toEqual([
      `sessions.html#/session/${session.id}/${(await session.messages()).at(-2).info.id}`,
    ]);
    toMemory.fault = () => undefined;
    await expect.poll(verdict).toMatch(/^Recording/);

    await expect.poll(badge).toBe("");
    await memory.api("DELETE", `/sessions/oc-${session.id}`);
    const options = await ext.open("options.html");
    await press(options, "Verify all sessions");
    await expect.poll(() => text(options, "#memory .row > [role=status]")).toContain("1 session, 1 mismatched");
    await options.close();
    await expect.poll(verdict).toContain("does not match what was committed");
    await ext.blank.evaluate("chrome.storage.session.set({ storageProblem: 'Quota exceeded' })");
    await expect.poll(verdict).toContain("storage is full or failing");
  });

  test("what is typed in the moment that the settings appear stays in every field", async () => {
    await start();
    await popup.bringToFront();
    const values = await popup.evaluate(async () => {
      const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: "options.html" }));
      const fields = () => [...(frame.contentDocument?.querySelectorAll("[type=text], textarea") ?? [])];
      // A timer would be too slow to run between the first render and its effects.
      while (fields().length === 0) await scheduler.postTask(() => {});
      const first = fields();
      for (const field of first) {
        Object.assign(field, { value: "typed" }).dispatchEvent(new Event("input"));
        await Promise.resolve();
      }
      // Effects run after the next frame at the latest.
      for (let frames = 0; frames < 3; frames++) await new Promise((resolve) => requestAnimationFrame(resolve));
      return first.map((field) => field.isConnected && field.value);
    });
    expect(values.length).toBeGreaterThan(5);
    expect(values).toEqual(values.map(() => "typed"));
  });

  test(
    "a failed save keeps what was typed, a good one lasts, and diagnostics hold no transcript",
    LONG_TEST,
    async () => {
      await startConnected();
      const session = await commitOneTurn();
      const options = await ext.open("options.html");
      const value = async (label) => (await control(options, label)).evaluate((field) => field.value);
      await fill(options, "Also mask", "ACME-(");
      await press(options, "Save privacy rules");
      await expect.poll(() => text(options, "[role=alert]")).toContain("not a regular expression");
      expect(await value("Also mask")).toBe("ACME-(");
      await press(options, "Timing, commits and log size");
      await fill(options, "Flush an idle session", "soon");
      await press(options, "Save timing");
      await expect.poll(() => text(options, "#advanced [role=alert]")).toContain("number of seconds");
      expect(await violations(ext, options)).toEqual([]);
      await fill(options, "Flush an idle session", "90");
      await fill(options, "Log rows kept", "7");
      await press(options, "Save timing");
      await expect
        .poll(() => text(options, "#advanced [role=alert]"))
        .toContain("“Log rows kept” must be a whole number from 100");
      await fill(options, "Log rows kept", "5,000");
      await press(options, "Save timing");
      await fill(options, "OpenCode address", ` ${webTab("http://127.0.0.1:4096", session.id)} `);
      await press(options, "Save addresses");
      await expect.poll(() => value("OpenCode address")).toBe("http://127.0.0.1:4096");

      const output = await catchOutput(options);
      await press(options, "Copy diagnostics");
      const report = String((await output()).bytes);
      expect(JSON.parse(report)).toMatchObject({
        sessions: 1,
        engines: [{ version: "1.19.5" }],
        settings: { delays: { idleMs: 90_000 } },
      });
      expect(report).not.toMatch(/login|shop-api/i);
    },
  );
});
