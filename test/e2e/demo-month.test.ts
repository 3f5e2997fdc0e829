// The pages on the demo's month, and on one session of 2,000 messages.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { importStories, saveStories } from "../demo/history.ts";
import { demoMonth } from "../demo/month.ts";
import { uuidOf } from "../demo/story.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { attributes, choose, control, drawn, fill, pick, press, text, texts } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { go, inView, key, openDetails, scrollToRest } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchPastFirstRun, openForTest } from "./browsers.ts";

const month = demoMonth(new Date(2026, 11, 18, 18).getTime()).map(({ story }) => story);
const titled = (title) => month.find((story) => story.title === title && !story.forkOf);

const long = {
  ...titled("Cart total is off by a cent"),
  id: uuidOf("long"),
  title: "Long one",
  began: new Date(2026, 9, 1).getTime(),
  turns: Array.from({ length: 1000 }, (_, n) => ({
    prompt: `Prompt ${n}.`,
    steps: [
      n % 100 === 50
        ? { kind: "run", command: "make", output: `${"line\n".repeat(40)}needle${n}` }
        : { kind: "say", text: "Done." },
    ],
  })),
};

inEachBrowser("the demo's month", (name) => {
  let ext;
  beforeAll(async () => {
    ext = await launchPastFirstRun(name);
    await importStories(ext, [...month, long]);
    await until("the index", async () => (await ext.rows("stale")).length === 0);
  });
  afterAll(() => ext.close());
  const open = (hash, viewport) => openForTest(ext, `sessions.html${hash}`, viewport);
  const reload = async (page) => {
    await page.evaluate("window.old = true, location.reload()").catch(() => {});
    await until("the reload", () =>
      page.evaluate("!window.old && !!document.querySelector('main')").catch(() => false),
    );
  };
  const promptsInView = async (page) => {
    const { ids } = await inView(page);
    return page.evaluate(
      (all) => all.map((id) => document.querySelector(`[data-message-id="${id}"]`)?.textContent).join(),
      ids,
    );
  };

  test("the list groups, filters and unfolds, keeps all that through a reload, and shows a new name", async () => {
    const page = await open("#/sessions");
    const listed = () => texts(page, "nav [data-session-id]");
    await pick(page, "Order", "By project");
    await fill(page, "Title", "elevation");
    await press(page, "2 subagents of Elevation");
    await reload(page);
    await expect.poll(() => texts(page, ".session-list .heading")).toEqual(["trailnotes3"]);
    await expect
      .poll(listed)
      .toContainEqual(
        expect.stringMatching(/^Elevation gain is twice too high fork.*Claude Code.*fix\/elevation-gain.*≈ \$0\.\d\d/),
      );
    expect(await listed()).toContainEqual(expect.stringMatching(/^Find the tests of track.rs/));

    await go(page, `#/session/${titled("Shell completions").id}`);
    await press(page, "Rename");
    await fill(page, "Name of the session", "Elevation <b>too</b>");
    await reload(page);
    await press(page, "Save");
    await expect.poll(listed).toContainEqual(expect.stringMatching(/^Elevation <b>too<\/b>/));
    await press(page, "Rename");
    await fill(page, "Name of the session", "");
    await press(page, "Save");
    await expect.poll(() => text(page, ".session-header h2")).toBe("Shell completions");
  });

  test("Home takes a typed date, sums up its week, copies it, and leads from a failure to where it was met", async () => {
    const page = await open("#/?q=2026-10-01");
    await (await control(page, "Date")).focus();
    await page.keyboard.type("12152026", { delay: 60 });
    await expect.poll(() => attributes(page, ".digest", "data-day")).toEqual(["2026-12-15"]);
    await press(page, "Week");
    await expect.poll(() => texts(page, ".bar-chart li")).toHaveLength(7);
    const [failure] = await texts(page, "[data-failure] > code");
    const output = await catchOutput(page);
    await press(page, "Copy as Markdown");
    expect(String((await output()).bytes)).toMatch(/^# Dec 14.*## storefront.*## Recurring failures/s);
    await page.click("[data-failure] a");
    const highlighted = () => page.evaluate("[...(CSS.highlights.get('current') ?? [])].map(String)[0] ?? null");
    await expect.poll(highlighted).toSatisfy((found) => found && failure.startsWith(found));
  });

  test("from a search result End goes to the end, and Back and Reload return to where the reader was", async () => {
    const page = await open("#/search?q=needle450");
    await (await until("the result", () => page.$(".hits a"))).click();
    await expect.poll(() => text(page, ".target pre")).toContain("needle450");
    await expect.poll(() => page.evaluate("CSS.highlights.get('current')?.size")).toBe(1);
    const place = await scrollToRest(page, 3000);
    const isRestored = async () => {
      await expect.poll(() => text(page, ".find [role=status]")).toBe("1 of 1");
      await expect.poll(() => page.evaluate("CSS.highlights.get('current')?.size")).toBe(1);
      await expect.poll(() => inView(page)).toEqual({ ids: place.ids, offset: expect.closeTo(place.offset, -0.5) });
    };
    await reload(page);
    await isRestored();
    await press(page, "Usage", "nav");
    await press(page, "By model");
    await page.evaluate("history.back()");
    await isRestored();
    await key(page, "End");
    await expect.poll(() => promptsInView(page)).toContain("Prompt 999.");
    await page.evaluate("history.forward()");
    await expect.poll(() => texts(page, "[aria-pressed=true]")).toContain("By model");
  });

  test("a find starts at the nearest match, and j stays at the last prompt", LONG_TEST, async () => {
    const page = await open('#/search?q="Prompt 845."');
    await (await until("the result", () => page.$(".hits a"))).click();
    await expect.poll(() => promptsInView(page)).toContain("Prompt 845.");
    await fill(page, "Find in this session", "needle");
    await expect.poll(() => text(page, ".find [role=status]")).toBe("9 of 10");
    await expect.poll(() => page.evaluate("history.state?.id ?? null")).not.toBeNull();
    await reload(page);
    expect(await (await control(page, "Find in this session")).evaluate(({ value }) => value)).toBe("needle");
    await press(page, "Close find");
    await key(page, "End");
    await until("the outline", () => page.$(".outline li"));
    await expect.poll(() => promptsInView(page)).toContain("Prompt 999.");
    for (let presses = 0; presses < 12; presses++) await key(page, "j").then(() => drawn(page));
    expect(await promptsInView(page)).toContain("Prompt 999.");
  });

  test("a command is one line, and only pictures near the view are loaded", LONG_TEST, async () => {
    const page = await open(`#/session/${titled("Keyboard trap in the size picker").id}`);
    await until("the session", () => page.$("article"));
    await key(page, "Home");
    await expect.poll(() => texts(page, ".turn:first-of-type summary")).toEqual(["/contexttyped by you"]);
    await press(page, "/context");
    await expect.poll(() => text(page, ".turn:first-of-type pre")).toMatch(/^Context Usage\n⛁/);
    await expect.poll(async () => (await texts(page, ".picture")).length).toBeGreaterThan(1);
    await expect.poll(() => texts(page, ".picture img")).toHaveLength(1);
  });

  test("what is typed in the settings outlasts a reload, except a key, and can be discarded", LONG_TEST, async () => {
    const page = await openForTest(ext, "options.html#privacy");
    const fields = {
      "Projects kept local": "~/client",
      "Memory server address": "memory.test:1",
      "OpenCode address": "engine.test:1",
    };
    for (const [field, typed] of Object.entries({ ...fields, Key: "hunter2" })) await fill(page, field, typed);
    expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toContain("hunter2");
    await reload(page);
    for (const [field, typed] of Object.entries(fields))
      expect(await (await control(page, field)).evaluate(({ value }) => value)).toBe(typed);
    await ext.commands.saveSettings({ localProjects: ["/srv/saved-elsewhere"] });
    const rules = async () => (await control(page, "Projects kept local")).evaluate(({ value }) => value);
    await expect.poll(rules).toBe("~/client\n/srv/saved-elsewhere");
    await press(page, "Discard", "#privacy");
    await expect.poll(() => text(page, "#privacy")).not.toMatch(/Not saved yet|client covers|client matches/);
    await press(page, "Send tool output");
    const config = async () => (await ext.rows("meta")).find(({ key }) => key === "config").value;
    await expect.poll(async () => (await config()).settings.sendToolOutput).toBe(false);
  });

  test(
    "an import goes on behind other pages, and of many files shows the totals and the problems",
    LONG_TEST,
    async () => {
      const page = await open("#/import");
      const broken = join(scratch("import"), "broken.json");
      writeFileSync(broken, "{");
      await choose(page, [...saveStories(month), broken]);
      await until("the progress", () => page.$(".import progress"));
      await press(page, "Usage", "nav");
      await press(page, "By model");
      await page.evaluate("history.back()");
      await expect.poll(() => text(page, ".import [role=status]")).toMatch(/^\d+ files imported, 1 not/);
      expect(await attributes(page, "[data-import]", "data-import")).toEqual(["failed"]);
      expect(await text(page, "[data-import-totals]")).toMatch(/^\d+ sessions: nothing new/);
    },
  );

  test("a model with no price says so, until a price is typed, even with a decimal comma", LONG_TEST, async () => {
    const turns = [{ prompt: "Go", steps: [{ kind: "say", text: "Done." }] }];
    await importStories(ext, [
      { ...long, id: uuidOf("unpriced"), model: "acme-1", folder: "/home/dev/unpriced", turns },
    ]);
    const page = await open("#/usage?q=project:unpriced");
    await expect.poll(() => text(page, ".tiles div:first-child")).toBe("Costno price");
    await press(page, "Add a price…");
    await until("the focus", () => page.evaluate("document.activeElement.inputMode === 'decimal'"));
    await page.keyboard.type("1,5");
    await page.keyboard.press("Tab");
    await page.keyboard.type("6");
    await page.keyboard.press("Enter");
    await expect.poll(() => text(page, "dialog tbody")).toMatch(/^acme-1\$1\.5\$6/);
    await expect.poll(() => text(page, ".tiles div:first-child")).toMatch(/≈ \$0\.0\d/);
  });

  test.for([1440, 800])(
    "axe finds nothing, and nothing overflows, on any page at %i pixels",
    LONG_TEST,
    async (width) => {
      const viewport = { width, height: 900 };
      const page = await open("#/", viewport);
      const check = async (shown, selector) => {
        await until(selector, () => shown.$(selector));
        await until("the status", () => shown.$(".top-bar [data-tone]"));
        expect(await violations(ext, shown), selector).toEqual([]);
        const overflowing =
          "[...document.querySelectorAll('html, main, .sheet')].filter((e) => e.scrollWidth > e.clientWidth).length";
        expect(await shown.evaluate(overflowing), selector).toBe(0);
      };
      for (const [hash, selector] of [
        ["#/?q=2026-12-15&period=month", "[data-failure]"],
        ["#/sessions", ".session-row .cost span"],
        ["#/usage", ".most-expensive"],
        ["#/search?q=has:edit", ".hits .diff"],
        ["#/search?q=databse timeout", "[data-corrections]"],
        ["#/file", ".file-choice"],
        ["#/file?q=src/checkout/pay.ts", "[data-change] .added"],
        ["#/memories", "main > .empty"],
        ["#/logs", ".logs"],
        ["#/import", ".drop"],
        [`#/session/${titled("Move checkout to the new payments API").id}`, "article"],
      ])
        await go(page, hash).then(() => check(page, selector));
      await openDetails(page);
      await check(page, ".alignment");
      await check(await openForTest(ext, "options.html", viewport), "#diagnostics");
    },
  );
});
