import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { codingSession } from "../bench/seed.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { answer, conversation, prompt, sessionEvents, sessionInfo, toolPart } from "../fakes/transcripts.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { attributes, fill, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { go, inView, key, scrollToRest, show } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchPastFirstRun, openForTest } from "./browsers.ts";

const PIXEL =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** A turn of four steps, and one of a single answer. */
function stepsSession(created) {
  const info = sessionInfo(created, { title: "Steps", directory: "/home/dev/my shop" });
  const first = prompt(info.id, created, "Clear the cache, zebra");
  const picture = { attachments: [{ type: "file", mime: "image/png", filename: "plot.png", url: PIXEL }] };
  const steps = [
    [toolPart("bash", { command: "rm -rf .cache" }, "zebra one\nzebra two")],
    [toolPart("edit", { filePath: "src/cache.ts", oldString: "ttl = 0", newString: "ttl = 60" }, "Edited")],
    [toolPart("read", { filePath: "plot.png" }, "Image read", picture)],
    ["The **stale** entries\nare gone."],
  ].map((parts, i) => answer(first, created + 1000 * (i + 1), parts, { cost: 0.25 }));
  const second = prompt(info.id, created + 5000, "שלום עולם!");
  return { info, messages: [first, ...steps, second, answer(second, created + 6000, "A last zebra.")] };
}

inEachBrowser("reading a session", (name) => {
  const engine = createFakeEngine();
  const steps = stepsSession(Date.now() - 60_000);
  const long = codingSession(400, { created: Date.now() - 120_000 });
  const loose = conversation(Date.now() - 1000, 1, {}, () => [
    "Does rm keep entries that are stale?",
    "They are gone.",
  ]);
  const doomed = conversation(Date.now() - 200_000, 1, {}, () => ["An okapi", "Yes"]);
  const ids = steps.messages.map(({ info }) => info.id);
  const longIds = long.messages.map(({ info }) => info.id);
  let ext;
  let page;
  beforeAll(async () => {
    ext = await launchPastFirstRun(name, { defaults: { engine: await engine.serve() } });
    await until("the stream", engine.listeners);
    for (const session of [doomed, long, loose, steps]) engine.load(session);
    engine.emit(...[doomed, long, loose, steps].flatMap(sessionEvents));
    await until("the sessions", async () => (await ext.messages()).some(({ id }) => id === ids.at(-1)));
  });
  afterAll(() => ext.close());
  beforeEach(async () => {
    page = await openForTest(ext, "sessions.html#/");
    await show(page, steps.info.id);
    await until("its messages", async () => (await texts(page, "article")).length === ids.length);
  });

  const hoverOverTurn = () =>
    until("a turn's header", () =>
      page.hover(".turn > header").then(
        () => true,
        () => false,
      ),
    );
  const transcript = () => text(page, ".transcript");
  const current = () =>
    page.evaluate(
      "[...CSS.highlights.get('current') ?? []].map((range) => range.startContainer.data.slice(range.startOffset, range.startOffset + 9))",
    );

  test("a turn has one header, with its duration, cost and state", async () => {
    await expect
      .poll(() => texts(page, ".turn > header"))
      .toEqual([expect.stringMatching(/^Turn 1.*4\.0 s · \$1\.00not sent/), expect.stringMatching(/^Turn 2/)]);
    await expect.poll(() => attributes(page, ".transcript img", "src")).toEqual([PIXEL]);
  });

  test("a prompt in Hebrew ends on the left", async () => {
    const [start, end] = await page.$eval(`[data-message-id=${ids[5]}] .verbatim`, (element) => {
      const words = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
      return [0, words.length - 1].map((at) => {
        const range = new Range();
        range.setStart(words, at);
        range.setEnd(words, at + 1);
        return range.getBoundingClientRect().left;
      });
    });
    expect(end).toBeLessThan(start);
  });

  test.each([
    ["Everything", { call: true, output: true }],
    ["Conversation", { call: false, output: false }],
    ["Tool calls", { call: true, output: false }],
  ])("the depth %s is remembered, has every message, and is what a copy holds", async (depth, shown) => {
    const holds = (said) => ({ call: said.includes("rm -rf .cache"), output: said.includes("zebra two") });
    await press(page, depth);
    await page.close();
    page = await ext.open(`sessions.html#/session/${steps.info.id}`);
    onTestFinished(() => page.close());
    await expect.poll(() => attributes(page, "article", "data-message-id")).toEqual(ids);
    await expect.poll(async () => holds(await transcript())).toEqual(shown);
    expect(await violations(ext, page)).toEqual([]);

    const output = await catchOutput(page);
    await press(page, "Copy the session");
    const whole = String((await output()).bytes);
    expect([holds(whole), whole.includes("A last zebra")]).toEqual([shown, true]);
    await hoverOverTurn();
    await press(page, "Copy the turn");
    const turn = String((await output()).bytes);
    expect([holds(turn), turn.includes("are gone"), turn.includes("A last zebra")]).toEqual([shown, true, false]);

    await go(page, `#/session/${steps.info.id}/${ids[1]}`);
    await expect.poll(() => text(page, `.target[data-message-id=${ids[1]}]`)).toContain("rm -rf .cache");
  });

  test("a turn exports as a file, and the command that resumes the session can be copied", async () => {
    await hoverOverTurn();
    await press(page, "Export the turn");
    await press(page, "Everything");
    const file = readFileSync(await ext.download(() => press(page, "Export")), "utf8");
    expect([file.includes("zebra two"), file.includes("A last zebra")]).toEqual([true, false]);
    const output = await catchOutput(page);
    await press(page, "Copy the command");
    expect(String((await output()).bytes)).toBe(`cd '/home/dev/my shop' && opencode --session ${steps.info.id}`);
  });

  test("Files has each diff, and leads by file: to the message that made it", async () => {
    await key(page, "c");
    await expect.poll(() => texts(page, "dialog :is(.removed, .added)")).toEqual(["-ttl = 0\n", "+ttl = 60\n"]);
    expect(await violations(ext, page)).toEqual([]);
    await press(page, "This file's history");
    await expect.poll(() => texts(page, "[data-change] .added")).toEqual(["+ttl = 60\n"]);
    await press(page, "All sessions that touched");
    await expect.poll(() => texts(page, ".hits .touched")).toEqual(["Changed src/cache.ts"]);
    await press(page, "Agent", ".hits");
    await expect.poll(() => attributes(page, ".target", "data-message-id")).toEqual([ids[2]]);
  });

  test("find counts every match, and reaches each in both directions, also in a closed call", async () => {
    await press(page, "Conversation");
    await key(page, "f");
    await fill(page, "Find in this session", "zebra");
    const all = ["zebra", "zebra one", "zebra two", "zebra."];
    const expectAt = async (n) => {
      await expect.poll(() => text(page, ".find [role=status]")).toBe(`${n + 1} of 4`);
      await expect.poll(async () => (await current()).map((match) => match.trim())).toEqual([all[n]]);
    };
    await expectAt(0);
    for (const n of [1, 2, 3]) await press(page, "Next match").then(() => expectAt(n));
    for (const n of [2, 1, 0, 3]) await press(page, "Previous match").then(() => expectAt(n));
    await press(page, "Close find");
    await expect.poll(() => texts(page, ".find")).toEqual([]);
  });

  test.each([
    ["rm -rf", 1, "rm -rf"],
    ['"the stale entries are gone"', 4, "The stale entries are gone"],
    ["entries are gone", 4, "entries are gone"],
  ])("a search for %s opens at the best match", async (query, index, marked) => {
    await fill(page, "Search all sessions", query);
    await expect.poll(() => page.evaluate("location.hash")).toContain(encodeURIComponent(query.split(" ").at(-1)));
    await expect.poll(() => text(page, "[data-searched='1']")).toMatch(/^\d+ messages?$/);
    await (await page.$(".hits a")).click();
    await expect.poll(() => attributes(page, ".target", "data-message-id")).toEqual([ids[index]]);
    await expect
      .poll(() => page.evaluate("[...CSS.highlights.get('current') ?? []].join('').replace(/\\s+/g, ' ')"))
      .toBe(marked);
  });

  test("Back returns to the same results, at the same position", LONG_TEST, async () => {
    await go(page, "#/search?q=please");
    await press(page, "Show more");
    await expect.poll(() => texts(page, ".hits a")).toHaveLength(200);
    const topOf = () => page.evaluate("document.querySelectorAll('.hits a')[150]?.getBoundingClientRect().top");
    const hit = (await page.$$(".hits a"))[150];
    await hit.evaluate((link) => link.scrollIntoView({ block: "center" }));
    const top = await topOf();
    await hit.click();
    await expect.poll(() => texts(page, ".target")).toHaveLength(1);
    await page.evaluate("history.back()");
    // Browsers round a scroll position.
    await expect.poll(async () => Math.abs((await topOf()) - top)).toBeLessThanOrEqual(1);
  });

  test("Back shows nothing of a session that was deleted meanwhile", async () => {
    await go(page, "#/search?q=okapi");
    await expect.poll(() => texts(page, ".hits mark")).toEqual(["okapi"]);
    await page.click(".hits a");
    await expect.poll(() => texts(page, ".target")).toHaveLength(1);
    await ext.commands.deleteSession(doomed.info.id, false);
    await page.evaluate("history.back()");
    await expect.poll(() => text(page, "[data-searched='1']")).toBe("0 messages");
  });

  test("keys go on from what is in view, also after a click, and the outline follows", async () => {
    await go(page, `#/session/${long.info.id}/${longIds[100]}`);
    await expect.poll(async () => (await inView(page)).ids).toContain(longIds[100]);
    const at = longIds.indexOf((await scrollToRest(page, 2000)).ids[0]);
    expect(at).toBeGreaterThan(103);
    await expect.poll(() => text(page, ".outline [aria-current]")).toContain(`Turn ${at >> 1} `);
    await key(page, "j");
    await expect.poll(() => attributes(page, ".target", "data-message-id")).toEqual([longIds[at + 2 - (at % 2)]]);
    await page.evaluate(
      "void (window.arrived = new Promise((done) => addEventListener('hashchange', () => requestAnimationFrame(done))))",
    );
    await (await page.$(".outline [aria-current]")).click();
    await page.evaluate("window.arrived");
    await page.keyboard.press("Home");
    await expect.poll(async () => (await inView(page)).ids).toContain(longIds[0]);
    await press(page, "400 messages", ".session-list");
    await page.keyboard.press("End");
    await expect.poll(async () => (await inView(page)).ids).toContain(longIds.at(-1));
  });

  test("in a window of 800×600, most of it is the transcript", async () => {
    page = await openForTest(ext, `sessions.html#/session/${long.info.id}`, { width: 800, height: 600 });
    const share = () =>
      page.$eval(".transcript", (view) => (view.offsetWidth * view.offsetHeight) / (innerWidth * innerHeight));
    await expect.poll(() => page.evaluate("innerWidth")).toBeLessThanOrEqual(800);
    await expect.poll(share).toBeGreaterThan(0.5);
  });
});
