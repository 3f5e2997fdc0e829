import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { codingSession } from "../bench/seed.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { RECORDINGS } from "../fakes/recordings.ts";
import { sessionEvents } from "../fakes/transcripts.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { attributes, control, drawn, fill, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { go, inView, key, scrollToRest, show } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchPastFirstRun, openForTest } from "./browsers.ts";

// The streams are recordings of the real engine, replayed into the built extension. The engine is then switched off.
inEachBrowser("getting around the sessions page", (name) => {
  const engine = createFakeEngine();
  const long = codingSession(1200, {
    created: Date.now() - 86_400_000,
    title: "Long one",
    directory: "/home/dev/long",
  });
  const idAt = (index) => long.messages.at(index).info.id;
  const markup = JSON.parse(readFileSync("test/fixtures/samples/markup.json", "utf8"));
  let ext;
  let page;
  beforeAll(async () => {
    ext = await launchPastFirstRun(name, { defaults: { engine: await engine.serve() } });
    await ext.commands.saveSettings({ delays: { settleMs: 100, retryMaxMs: 300 } });
    await until("the stream", engine.listeners);
    for (const index of [301, 901]) long.messages[index].parts[1].state.metadata.exit = index;
    long.messages[1].parts.findLast(({ type }) => type === "text").text += "\n```rust\nfn main() {}\n```\n";
    for (const { events } of RECORDINGS) engine.emit(...events);
    engine.emit(...[long, markup].flatMap(sessionEvents));
    await until("the sessions", async () => (await ext.rows("sessions")).some(({ id }) => id === markup.info.id));
    engine.intercept = () => Promise.reject(new Error("off"));
    engine.cut();
  });
  afterAll(() => ext.close());
  beforeEach(async () => {
    page = await openForTest(ext, "sessions.html#/sessions");
    await until("the list", async () => (await listed()).length > 0);
  });

  const expectInView = (index) => expect.poll(async () => (await inView(page)).ids).toContain(idAt(index));
  const listed = () => texts(page, "nav [data-session-id]");
  const choose = async (label, value) => (await control(page, label, ".session-list")).select(value);

  test("a long session opens at its end, with highlighted code to copy, and keys reach its ends and errors", async () => {
    await show(page, long.info.id);
    await expectInView(-1);
    await expect.poll(() => texts(page, ".hljs-keyword")).toContain("const");
    const output = await catchOutput(page);
    await (await page.$(".turn:last-of-type .code button")).click();
    expect(String((await output()).bytes)).toMatch(/^const .*599\);$/s);
    await expect.poll(() => attributes(page, ".outline li", "aria-setsize")).toContain("602");
    for (const [pressed, index] of [
      ["Home", 0],
      ["e", 301],
      ["e", 901],
      ["E", 301],
      ["j", 302],
      ["End", -1],
    ]) {
      await key(page, pressed);
      await expectInView(index);
    }
    expect((await texts(page, "article")).length).toBeLessThanOrEqual(160);
    await key(page, "?");
    await expect.poll(() => text(page, "dialog")).toContain("Next and previous error");
    await press(page, "Close");
  });

  test("code in a less common language is highlighted too", async () => {
    await go(page, `#/session/${long.info.id}/${idAt(1)}`);
    await expect.poll(() => texts(page, ".hljs-keyword")).toEqual(expect.arrayContaining(["const", "fn"]));
  });

  test("scrolling passes every message in order, without jumps", LONG_TEST, async () => {
    await go(page, `#/session/${long.info.id}/${idAt(500)}`);
    await expectInView(500);
    const index = async () =>
      (await inView(page)).ids.map((id) => long.messages.findIndex(({ info }) => info.id === id))[0];
    for (const direction of [-1, 1]) {
      for (let at = await index(), start = at; Math.abs(at - start) < 130; ) {
        await scrollToRest(page, direction * 2500);
        const moved = ((await index()) - at) * direction;
        expect(moved).toBeGreaterThanOrEqual(0);
        expect(moved).toBeLessThan(16);
        at += moved * direction;
      }
    }
  });

  test("back and forward keep the place", async () => {
    await go(page, `#/session/${long.info.id}/${idAt(40)}`);
    await expectInView(40);
    const place = await scrollToRest(page, 1234);
    await press(page, "promptTurn 19 ", ".outline");
    await expectInView(38);
    await show(page, markup.info.id);
    await page.evaluate("history.go(-2)");
    await expect.poll(() => inView(page)).toEqual(place);
    await page.evaluate("history.forward()");
    await expectInView(38);
  });

  test("find reaches a match that is not rendered, inside a closed call", LONG_TEST, async () => {
    await show(page, long.info.id);
    await expectInView(-1);
    await key(page, "f");
    await page.keyboard.type("NEEDLE_in");
    await expectInView(601);
    await expect.poll(() => page.evaluate("[...CSS.highlights.get('match') ?? []].map(String)")).toEqual(["needle_in"]);
    await expect.poll(() => text(page, ".find [role=status]")).toBe("1 of 1");
    await fill(page, "Find in this session", "_message");
    await expect.poll(() => text(page, ".find [role=status]")).toMatch(/ of 2$/);
    await expect.poll(async () => (await inView(page)).ids.some((id) => id === idAt(0) || id === idAt(-1))).toBe(true);
    await fill(page, "Find in this session", "FIRST_message");
    await expectInView(0);
    await page.keyboard.press("Escape");
  });

  test("search lists equal matches newest first, with snippets, and opens at the match", LONG_TEST, async () => {
    await key(page, "/");
    await page.keyboard.type('"please fix" project:long -"turn 599"');
    await expect.poll(() => text(page, "[data-searched='1']")).toBe("599 messages");
    expect((await attributes(page, ".hits a", "href")).slice(0, 2).map((href) => href.match(/msg_\w+/)[0])).toEqual([
      idAt(-4),
      idAt(-6),
    ]);
    expect(await violations(ext, page)).toEqual([]);
    await press(page, "Show more");
    await expect.poll(() => texts(page, ".hits mark")).toEqual(Array(200).fill("please fix"));
    await fill(page, "Search all sessions", "needle_in_output");
    await expect.poll(() => texts(page, ".hits mark:first-of-type")).toEqual(["needle_in_output"]);
    await (await page.$(".hits a")).click();
    await expectInView(601);
    await expect.poll(() => text(page, ".target pre")).toContain("needle_in_output");
  });

  test("the list nests subagents, marks what is archived or deleted, and filters; sessions and messages take stars", async () => {
    await go(page, `#/session/${long.info.id}/${idAt(601)}`);
    await expectInView(601);
    await press(page, "Star the message", ".target");
    await show(page, markup.info.id);
    await press(page, "Star the session");
    await press(page, "Filter", ".session-list");
    for (const [state, looks] of [
      ["starred", [/SUM.*starred/, /Long one.*starred/]],
      ["archived", [/Bean calendar.*archived/, /Bean calendar/]],
    ]) {
      await choose("State", state);
      await expect.poll(async () => (await listed()).sort()).toEqual(looks.map((look) => expect.stringMatching(look)));
    }
    await choose("State", "deleted");
    await press(page, "1 subagent of");
    await expect.poll(async () => (await listed()).join("\n")).toMatch(/deleted in the agent.*\nCount beds/m);
    await choose("State", "");
    await choose("Model", "scripted");
    await choose("Date", "7d");
    await choose("Project", "/home/dev/long");
    await press(page, "With errors");
    await expect.poll(listed).toEqual([expect.stringMatching(/^Long one.*\$0\.60/)]);
    expect(await violations(ext, page)).toEqual([]);
  });

  test("usage is charted and tabled by day, project and model", async () => {
    await press(page, "Usage", "nav");
    await press(page, "By project");
    await expect.poll(() => texts(page, "tbody tr")).toContain("/home/dev/long600720,000180,000240,000025%$0.60");
    expect(await violations(ext, page)).toEqual([]);
  });

  test("a narrow window shows one thing at a time, and nothing overflows", async () => {
    page = await openForTest(ext, "sessions.html#/", { width: 420, height: 800 });
    await expect.poll(() => page.evaluate("innerWidth")).toBeLessThan(600);
    for (const [hash, words] of [
      ["#/", "Copy as Markdown"],
      ["#/sessions", "Long one"],
      [`#/session/${long.info.id}`, "Turn 600"],
      ["#/logs", "Export what is shown"],
      ["#/usage", "By project"],
      ["#/import", "Choose a folder"],
      ["#/session/ses_none", "This session is not recorded"],
    ]) {
      await go(page, hash);
      await expect.poll(() => page.evaluate("document.body.innerHTML")).toContain(words);
      await drawn(page);
      expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
    }
    expect(await violations(ext, page)).toEqual([]);
  });
});
