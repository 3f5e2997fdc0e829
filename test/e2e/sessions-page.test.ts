import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codingSession } from "../bench/seed.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { RECORDINGS, recording } from "../fakes/recordings.ts";
import {
  conversation,
  delta,
  messageEvents,
  partEvent,
  prompt,
  sessionEvents,
  streaming,
  toolPart,
} from "../fakes/transcripts.ts";
import { launch } from "../rig/browser.ts";
import { BROWSERS } from "../rig/find-browser.ts";
import { catchOutput, violations } from "../rig/looks.ts";
import { attributes, control, fill, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";

const sample = (name) => readFileSync(`test/fixtures/samples/${name}.json`, "utf8");

// The streams are recordings of the real engine, replayed into the built extension.
describe.each(BROWSERS)("the sessions page in %s", (name) => {
  const engine = createFakeEngine();
  const long = codingSession(1200, {
    created: Date.now() - 86_400_000,
    title: "Long one",
    directory: "/home/dev/long",
  });
  const idAt = (index) => long.messages.at(index).info.id;
  const unfinished = JSON.parse(sample("unfinished"));
  let markup;
  let ext;
  let page;
  beforeAll(async () => {
    const url = await engine.serve();
    ext = await launch(name, { defaults: { engine: url } });
    await ext.commands.saveSettings({ delays: { settleMs: 100, retryMaxMs: 300 } });
    await until("the stream", engine.listeners);
    markup = JSON.parse(sample("markup").replaceAll("http://127.0.0.1:4099", url));
    for (const index of [301, 901]) long.messages[index].parts[1].state.metadata.exit = index;
    for (const { events } of RECORDINGS) engine.emit(...events);
    for (const { sessions } of RECORDINGS)
      for (const final of Object.values(sessions)) if (final.httpStatus === 200) engine.load(final);
    engine.emit(...[long, markup, unfinished].flatMap(sessionEvents));
    await until("the sessions", async () => (await ext.rows("sessions")).some(({ id }) => id === unfinished.info.id));
    page = await ext.open("sessions.html#/");
  });
  afterAll(() => ext.close());

  const go = (hash) => page.evaluate((to) => void (location.hash = to), hash);
  const transcript = () => text(page, ".transcript");
  async function show(id) {
    await go(`#/session/${id}`);
    await expect.poll(() => text(page, "[aria-label=Alignment]"), { interval: 20 }).toContain(id);
  }
  const key = (pressed) => page.evaluate("document.activeElement.blur()").then(() => page.keyboard.press(pressed));
  /** The ids of the messages on screen, and how far the first is from the top. */
  const inView = () =>
    page.evaluate(() => {
      const { top, bottom } = document.querySelector(".transcript")?.getBoundingClientRect() ?? {};
      const shown = [...document.querySelectorAll("article")].filter(
        (article) => article.getBoundingClientRect().bottom > top + 10 && article.getBoundingClientRect().top < bottom,
      );
      return {
        ids: shown.map((article) => article.dataset.messageId),
        offset: Math.round((shown[0]?.getBoundingClientRect().top - top) / 4),
      };
    });
  const expectInView = (index) => expect.poll(async () => (await inView()).ids).toContain(idAt(index));
  const scrollBy = (pixels) => page.evaluate(`document.querySelector(".transcript").scrollTop += ${pixels}`);
  const listed = () => texts(page, "nav [data-session-id]");
  const choose = async (label, value) => (await control(page, label, ".filters")).select(value);

  test("streaming follows the end until the reader scrolls away, and a gap in listening shows", async () => {
    const session = codingSession(20, { created: Date.now() - 1000, title: "Streaming" });
    const user = prompt(session.info.id, Date.now(), "Go on");
    const stream = streaming(user, Date.now() + 1);
    engine.emit(...sessionEvents(session), ...messageEvents(user), ...stream.start);
    await show(session.info.id);
    const fromEnd = () =>
      page.$eval(".transcript", (view) => Math.round(view.scrollHeight - view.scrollTop - view.clientHeight));
    async function say(word) {
      engine.emit(delta(stream.part, `${"filler\n\n".repeat(40)}${word}\n\n`));
      await expect.poll(transcript).toContain(word);
    }
    await say("ONE");
    await expect.poll(fromEnd).toBeLessThan(3);
    expect(await text(page, `nav [data-session-id=${session.info.id}]`)).toMatch(/running.*\d pending/);
    await scrollBy(-1500);
    await sleep(300);
    const place = await inView();
    await say("TWO");
    expect(await inView()).toEqual(place);
    await press(page, "Jump to the end");
    await say("THREE");
    await expect.poll(fromEnd).toBeLessThan(3);
    engine.cut();
    await expect.poll(transcript).toMatch(/Not listening for.*may be missing/s);
    await key("Home");
    await expect.poll(async () => (await inView()).ids[0]).toBe(session.messages[0].info.id);
  });

  test("compaction shows its boundary, tail and pruned output, and a switch shows what the model still sees", async () => {
    const { id, sessions } = recording("auto-compaction");
    const { messages } = sessions[id];
    const pruned = {
      ...toolPart("read", {}, "OLD OUTPUT", { time: { start: 1, end: 2, compacted: 3 } }),
      id: "prt_pruned",
      sessionID: id,
      messageID: messages[5].info.id,
    };
    await until("the stream", engine.listeners);
    engine.emit(partEvent({ ...messages[6].parts[0], tail_start_id: messages[4].info.id }), partEvent(pruned));
    await show(id);
    await expect
      .poll(transcript)
      .toMatch(
        /north bed.*Kept word for word.*Recount.*output pruned.*Compacted automatically.*a tail are kept.*Summary.*So far/s,
      );
    await press(page, "Model's view");
    await expect
      .poll(() => attributes(page, "article", "data-message-id"))
      .toEqual(messages.slice(4).map(({ info }) => info.id));
    await press(page, "read", ".transcript");
    await expect.poll(transcript).toContain("no longer sees this output");
    expect(await violations(ext, page)).toEqual([]);
  });

  test("huge parts open on demand", async () => {
    const session = conversation(Date.now(), 1, {}, () => ["Dump it", `${"word ".repeat(100_000)}THE END`]);
    engine.emit(...sessionEvents(session));
    await show(session.info.id);
    await expect.poll(transcript).toContain("Show all 501 kB");
    expect(await transcript()).not.toContain("THE END");
    await press(page, "Show all");
    await expect.poll(async () => (await transcript()).includes("THE END")).toBe(true);
  });

  test("with the engine off, every recorded scenario renders", async () => {
    await until("the sessions to be read", async () =>
      (await ext.rows("sessions")).every((session) => !session.unreadSince),
    );
    engine.intercept = () => Promise.reject(new Error("off"));
    engine.cut();
    const stored = await ext.rows("messages");
    for (const id of RECORDINGS.filter((scenario) => scenario.name !== "run-separate").flatMap(({ sessions }) =>
      Object.keys(sessions),
    )) {
      await show(id);
      await expect
        .poll(() => texts(page, "article"), { interval: 20 })
        .toHaveLength(stored.filter(({ sessionId }) => sessionId === id).length);
      expect(await text(page, "main")).not.toContain("could not be shown");
    }
  });

  test.each([
    ["reasoning", /ReasoningThe south bed faces/],
    ["attachment", /leaf\.png.*image\/png.*note\.txt/s],
    ["permission", /Permission: bash: echo shed · answered “once”.*failed.*answered “reject”/s],
    ["question", /Which crop\?.*Answered: Peas/s],
    ["subagent", /Open the subagent's session/],
    ["retry", /Retried 2 times/],
    ["fatal-error", /Scripted failure 401/],
    ["unknown-model", /Model not found/],
    ["abort", /stopped.*Sow the beans/s],
    ["kill9", /interrupted.*then the carrots, then/s],
    ["stream-cut", /Abandoned attemptSow the beans/],
    ["revert", /removed in the engine.*And the south bed/s],
    ["file-edit", /Changed 1 file/],
  ])("%s looks like what it is", async (scenario, looks) => {
    await show(recording(scenario).id);
    await expect.poll(transcript).toMatch(looks);
  });

  test("tool calls fold to a line, and open to input, coloured output and diffs; F5: unfinished things show", async () => {
    await show(recording("file-edit").id);
    await press(page, "edit", ".transcript");
    await expect
      .poll(() => texts(page, "pre .removed, pre .added"))
      .toEqual(["-north bed: beans\n", "+north bed: peas\n"]);
    await show(unfinished.info.id);
    await expect
      .poll(transcript)
      .toMatch(/npm test5 msexit 1.*☐ Sow beans.*Retried: Overloaded.*“hologram”.*npm run dev/s);
    await press(page, "bash", ".transcript");
    await press(page, "Part of type", ".transcript");
    await expect.poll(() => texts(page, ".ansi-red")).toEqual(["1 failed"]);
    await expect.poll(transcript).toContain('"depth": 3');
    expect(await violations(ext, page)).toEqual([]);
  });

  test("F7: markup shows as text, nothing loads, and only safe links are links", async () => {
    await show(markup.info.id);
    await expect
      .poll(transcript)
      .toMatch(
        /<script>document.title='x'<\/script>.*<img src=.*\[open\]\(javascript:void\(0\)\) & docs.*const unclosed = 1/s,
      );
    expect(await texts(page, ".transcript :is(img, script, b), h2 b")).toEqual([]);
    expect((await attributes(page, ".body a", "href")).map((href) => new URL(href).protocol)).toEqual([
      "http:",
      "https:",
    ]);
    expect([await page.title(), engine.requests.filter((path) => path.endsWith(".png"))]).toEqual([
      `${markup.info.title} · Keptlog`,
      [],
    ]);
  });

  test("a long session opens at its end, with highlighted code to copy, and keys reach its ends and errors", async () => {
    await show(long.info.id);
    await expectInView(-1);
    await expect.poll(() => texts(page, ".hljs-keyword")).toContain("const");
    const output = await catchOutput(page);
    await (await page.$("article:last-of-type .code button")).click();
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
      await key(pressed);
      await expectInView(index);
    }
    expect((await texts(page, "article")).length).toBeLessThanOrEqual(160);
    await key("?");
    await expect.poll(() => text(page, "dialog")).toContain("Next and previous error");
    await press(page, "Close");
  });

  test("scrolling passes every message in order, without jumps", async () => {
    await go(`#/session/${long.info.id}/${idAt(500)}`);
    await expectInView(500);
    const index = async () =>
      (await inView()).ids.map((id) => long.messages.findIndex(({ info }) => info.id === id))[0];
    for (const direction of [-1, 1]) {
      for (let at = await index(), start = at; Math.abs(at - start) < 130; ) {
        await scrollBy(direction * 2500);
        await sleep(120);
        const moved = ((await index()) - at) * direction;
        expect(moved).toBeGreaterThanOrEqual(0);
        expect(moved).toBeLessThan(16);
        at += moved * direction;
      }
    }
  });

  test("back and forward keep the place", async () => {
    await go(`#/session/${long.info.id}/${idAt(40)}`);
    await expectInView(40);
    await sleep(400);
    await scrollBy(1234);
    await sleep(400);
    const place = await inView();
    await press(page, "promptTurn 3 ", ".outline");
    await expectInView(6);
    await show(markup.info.id);
    await page.evaluate("history.go(-2)");
    await expect.poll(inView).toEqual(place);
    await page.evaluate("history.forward()");
    await expectInView(6);
  });

  test("find reaches a match that is not rendered, inside a folded call", async () => {
    await key("f");
    await page.keyboard.type("NEEDLE_in");
    await expectInView(601);
    await expect.poll(() => page.evaluate("[...CSS.highlights.get('match') ?? []].map(String)")).toEqual(["needle_in"]);
    expect(await text(page, ".find [role=status]")).toBe("1 of 1");
    await fill(page, "Find in this session", "_message");
    await expectInView(0);
    await page.keyboard.press("Enter");
    await expectInView(-1);
    await page.keyboard.press("Escape");
  });

  test("search lists matches newest first, with snippets, and opens at the match", async () => {
    await key("/");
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
    await press(page, "Star the message", ".target");
    await show(markup.info.id);
    await press(page, "Star the session");
    await press(page, "Filter", "nav");
    for (const [state, looks] of [
      ["starred", [/SUM.*starred/, /Long one.*starred/]],
      ["archived", [/Bean calendar.*archived/, /Bean calendar/]],
    ]) {
      await choose("State", state);
      await expect.poll(async () => (await listed()).sort()).toEqual(looks.map((look) => expect.stringMatching(look)));
    }
    await choose("State", "deleted");
    await expect.poll(async () => (await listed()).join("\n")).toMatch(/^[^↳].*deleted in the engine.*\n↳Count beds/m);
    await choose("State", "");
    await choose("Model", "scripted");
    await choose("Date", "7d");
    await choose("Project", "/home/dev/long");
    await press(page, "With errors");
    await expect.poll(listed).toEqual([expect.stringMatching(/^Long one.*2failed.*\$0\.60/)]);
    expect(await violations(ext, page)).toEqual([]);
  });

  test("usage is charted and tabled by day, project and model", async () => {
    await press(page, "Usage", "nav");
    await press(page, "By project");
    await expect.poll(() => texts(page, "tbody tr")).toContain("/home/dev/long600720,000180,000240,000025%$0.60");
    expect(await violations(ext, page)).toEqual([]);
  });

  test("a narrow window shows one thing at a time, and nothing overflows", async () => {
    page = await ext.open("sessions.html#/", { width: 420, height: 800 });
    await expect.poll(() => page.evaluate("innerWidth")).toBeLessThan(600);
    for (const hash of ["#/", `#/session/${long.info.id}`, "#/logs", "#/usage", "#/import", "#/session/ses_none"]) {
      await go(hash);
      await sleep(300);
      expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
    }
    expect(await text(page, "main")).toContain("This session is not recorded");
    expect(await violations(ext, page)).toEqual([]);
  });
});
