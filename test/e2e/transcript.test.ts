import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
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
import { violations } from "../rig/appearance.ts";
import { attributes, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { inView, key, scrollToRest, show } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchPastFirstRun, openForTest } from "./browsers.ts";

const sample = (name) => readFileSync(`test/fixtures/samples/${name}.json`, "utf8");

// The streams are recordings of the real engine, replayed into the built extension.
inEachBrowser("transcripts", (name) => {
  const engine = createFakeEngine();
  const unfinished = JSON.parse(sample("unfinished"));
  let markup;
  let ext;
  let page;
  beforeAll(async () => {
    const url = await engine.serve();
    ext = await launchPastFirstRun(name, { defaults: { engine: url } });
    await ext.commands.saveSettings({ delays: { settleMs: 100, retryMaxMs: 300 } });
    await until("the stream", engine.listeners);
    markup = JSON.parse(sample("markup").replaceAll("http://127.0.0.1:4099", url));
    for (const { events } of RECORDINGS) engine.emit(...events);
    for (const { sessions } of RECORDINGS)
      for (const final of Object.values(sessions)) if (final.httpStatus === 200) engine.load(final);
    engine.emit(...[markup, unfinished].flatMap(sessionEvents));
    await until("the sessions", async () => (await ext.rows("sessions")).some(({ id }) => id === unfinished.info.id));
    await until("the sessions to be read", async () =>
      (await ext.rows("sessions")).every((session) => !session.unreadSince),
    );
  });
  afterAll(() => ext.close());
  beforeEach(async () => {
    engine.intercept = undefined;
    await until("the stream", engine.listeners);
    page = await openForTest(ext, "sessions.html#/");
  });

  const transcript = () => text(page, ".transcript");

  test("streaming follows the end until the reader scrolls away, and a gap in listening shows", async () => {
    const session = codingSession(20, { created: Date.now() - 1000, title: "Streaming" });
    const user = prompt(session.info.id, Date.now(), "Go on");
    const stream = streaming(user, Date.now() + 1);
    engine.emit(...sessionEvents(session), ...messageEvents(user), ...stream.start);
    await show(page, session.info.id);
    const fromEnd = () =>
      page.$eval(".transcript", (view) => Math.round(view.scrollHeight - view.scrollTop - view.clientHeight));
    async function say(word) {
      engine.emit(delta(stream.part, `${"filler\n\n".repeat(40)}${word}\n\n`));
      await expect.poll(transcript).toContain(word);
    }
    await say("ONE");
    await expect.poll(fromEnd).toBeLessThan(3);
    await expect.poll(() => text(page, `nav [data-session-id=${session.info.id}]`)).toMatch(/working/);
    const place = await scrollToRest(page, -1500);
    await say("TWO");
    expect(await inView(page)).toEqual(place);
    await press(page, "Jump to the end");
    await say("THREE");
    await expect.poll(fromEnd).toBeLessThan(3);
    engine.cut();
    await expect.poll(transcript).toMatch(/Not listening for.*may be missing/s);
    await key(page, "Home");
    await expect.poll(async () => (await inView(page)).ids[0]).toBe(session.messages[0].info.id);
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
    engine.emit(partEvent({ ...messages[6].parts[0], tail_start_id: messages[4].info.id }), partEvent(pruned));
    await show(page, id);
    await expect
      .poll(transcript)
      .toMatch(
        /north bed.*Kept word for word.*Recount.*output pruned.*Compacted automatically.*a tail are kept.*Summary.*So far/s,
      );
    await press(page, "Model's view");
    await expect
      .poll(() => attributes(page, "article", "data-message-id"))
      .toEqual([6, 7, 4, 5, 8, 9].map((index) => messages[index].info.id));
    await press(page, "read", ".transcript");
    await expect.poll(transcript).toContain("[Old tool result content cleared]");
    expect(await violations(ext, page)).toEqual([]);
  });

  test("huge parts open on demand", async () => {
    const session = conversation(Date.now(), 1, {}, () => ["Dump it", `${"word ".repeat(100_000)}THE END`]);
    engine.emit(...sessionEvents(session));
    await show(page, session.info.id);
    await expect.poll(transcript).toContain("Show all 501 kB");
    expect(await transcript()).not.toContain("THE END");
    await press(page, "Show all");
    await expect.poll(async () => (await transcript()).includes("THE END")).toBe(true);
  });

  test("with the engine off, every recorded scenario renders, and the list scrolls to it", LONG_TEST, async () => {
    engine.intercept = () => Promise.reject(new Error("off"));
    engine.cut();
    const stored = await ext.messages();
    for (const id of RECORDINGS.filter((scenario) => scenario.name !== "run-separate").flatMap(({ sessions }) =>
      Object.keys(sessions),
    )) {
      await show(page, id);
      await expect
        .poll(() => texts(page, "article"), { interval: 20 })
        .toHaveLength(stored.filter(({ sessionId }) => sessionId === id).length);
      expect(await text(page, "main")).not.toContain("could not be shown");
      await expect.poll(() => attributes(page, "nav .item[aria-current]", "data-session-id")).toEqual([id]);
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
    ["abort", /Sow the beans.*The answer was stopped/s],
    ["kill9", /then the carrots, then.*The answer was interrupted/s],
    ["stream-cut", /Abandoned attemptSow the beans/],
    ["revert", /removed in the agent.*And the south bed/s],
    ["file-edit", /Changed 1 file/],
  ])("%s looks like what it is", async (scenario, looks) => {
    await show(page, recording(scenario).id);
    await expect.poll(transcript).toMatch(looks);
  });

  test("tool calls close to a line, and open to input, coloured output and diffs, and unfinished things show", async () => {
    await show(page, recording("file-edit").id);
    await press(page, "edit", ".transcript");
    await expect
      .poll(() => texts(page, "pre .removed, pre .added"))
      .toEqual(["-north bed: beans\n", "+north bed: peas\n"]);
    await show(page, unfinished.info.id);
    await expect
      .poll(transcript)
      .toMatch(/npm test5 msexit 1.*☐ Sow beans.*Retried: Overloaded.*“hologram”.*npm run dev/s);
    await press(page, "bash", ".transcript");
    await press(page, "Part of type", ".transcript");
    await expect.poll(() => texts(page, ".ansi-red")).toEqual(["1 failed"]);
    await expect.poll(transcript).toContain('"depth": 3');
    expect(await violations(ext, page)).toEqual([]);
  });

  test("markup shows as text, nothing loads, and only safe links are links", async () => {
    await show(page, markup.info.id);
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
});
