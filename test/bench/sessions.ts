import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, delta, messageEvents, prompt, sessionEvents, streaming } from "../fakes/transcripts.ts";
import { launch } from "../rig/browser.ts";
import { startEngine } from "../rig/engine.ts";
import { startModel } from "../rig/model.ts";
import { webTab } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";
import { openUntil, plainScan, sizeOf, timeToFilter, timeToShow, urlOf } from "./page-timing.ts";
import { inTurns, report, round } from "./report.ts";
import { codingSession, connected, heapOf, importSessions, LONG_AGO } from "./seed.ts";

const inArticle = (word) =>
  `[...document.querySelectorAll("article")].some((article) => article.textContent.includes("${word}"))`;
const anywhere = (word) => `document.body?.textContent.includes("${word}")`;
const say = (work, ...rest) => report("chromium", work, ...rest);
const pair = (a, b) => `${round(a)} ms, ${round(b)} ms`;

async function start() {
  const engine = createFakeEngine();
  const ext = await launch("chromium", { defaults: { engine: await engine.serve() } });
  await ext.commands.saveSettings({ delays: { catchUpMs: 3_600_000, silenceMs: 3_600_000 } });
  await ext.commands.saveEngines([{ url: "127.0.0.1:4096", username: "" }]);
  await connected(ext);
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  const opening = (hash, condition) => () => timeToShow(ext.browser, urlOf(ext, `sessions.html${hash}`), condition);
  return { engine, ext, opening };
}

async function againstOpenCode({ ext, opening }, long) {
  const engine = await startEngine(await startModel());
  writeFileSync(join(engine.home, "long.json"), JSON.stringify(long));
  await engine.cli("import", join(engine.home, "long.json"));
  const [id, firstId] = [long.info.id, long.messages[0].info.id];
  const theirs = (hash, word) => () => timeToShow(ext.browser, webTab(engine.url, id) + hash, anywhere(word));
  const both = [opening(`#/session/${id}`, inArticle("LAST_MESSAGE")), theirs("", "LAST_MESSAGE")];
  // The engine loads the project at its first read, and the browser fills its caches.
  await inTurns(1, ...both);
  const [last, theirLast] = await inTurns(9, ...both);
  say("open 10,000 at the last, against OpenCode", theirLast / last, { atLeast: 8 }, pair(last, theirLast));
  const [first] = await inTurns(5, opening(`#/session/${id}/${firstId}`, inArticle("FIRST_MESSAGE")));
  const theirFirst = await theirs(`#message-${firstId}`, "FIRST_MESSAGE")();
  say("open them at the first, against OpenCode", theirFirst / first, { atLeast: 100 }, pair(first, theirFirst));
  await engine.stop();
}

async function weight({ ext }, long) {
  const { page, scripts } = await openUntil(
    ext.browser,
    urlOf(ext, `sessions.html#/session/${long.info.id}`),
    'document.querySelector(".hljs-keyword")',
  );
  say("JavaScript for the first view, with highlighting", sizeOf(scripts), { unit: " kB", atMost: 400 });
  const passed = await page.evaluate(`(async () => {
    const view = document.querySelector(".transcript");
    const seen = new Set();
    while (!seen.has("${long.messages[0].info.id}")) {
      view.scrollTop -= 12000;
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      for (const article of view.querySelectorAll("article")) seen.add(article.dataset.messageId);
    }
    return seen.size;
  })()`);
  say(
    "heap after scrolling through them",
    await heapOf(page.target()),
    { unit: " MB", atMost: 40 },
    `${passed} messages rendered`,
  );
  await page.close();
}

/** The page's own busy time for each of 100 deltas, sent far enough apart to be rendered one by one. */
async function streamedUpdate({ ext, engine }, session) {
  const user = prompt(session.info.id, Date.now(), "Go on");
  const stream = streaming(user, Date.now() + 1);
  engine.emit(...messageEvents(user), ...stream.start);
  const { page } = await openUntil(
    ext.browser,
    urlOf(ext, `sessions.html#/session/${session.info.id}`),
    'document.querySelector(".outline li")',
  );
  await sleep(1500);
  const before = (await page.metrics()).TaskDuration;
  for (let i = 0; i < 100; i++) await sleep(60, engine.emit(delta(stream.part, `word${i} `)));
  await until("the last word", () => page.evaluate(inArticle("word99")));
  const busy = (await page.metrics()).TaskDuration - before;
  engine.emit(...stream.end("Done"));
  await page.close();
  return busy * 10;
}

async function searching({ ext }) {
  const FIELD = '[aria-label="Search all sessions"]';
  const done = (count) => `document.querySelector("[data-searched='1']")?.textContent.startsWith("${count}")`;
  let second = [];
  let memory;
  async function firstHits() {
    const { page } = await openUntil(
      ext.browser,
      urlOf(ext, "sessions.html#/"),
      'document.querySelector("[data-session-id]")',
    );
    await sleep(500);
    const ms = await timeToFilter(page, FIELD, "parser", 'document.querySelector(".hits mark")');
    if (second.length === 0) {
      await until("the first search", () => page.evaluate(done("")), 600_000);
      second = await inTurns(
        5,
        () => timeToFilter(page, FIELD, "needle_in_output", done(11)),
        () => timeToFilter(page, FIELD, "socket", `${done("")} && !(${done(11)})`),
      );
      const { client } = page.workers()[0];
      await client.send("HeapProfiler.collectGarbage");
      const { usedSize } = await client.send("Runtime.getHeapUsage");
      await page.evaluate("location.hash = '#/'");
      await until("the worker to end", () => page.workers().length === 0);
      memory = usedSize / 1e6;
    }
    await page.close();
    return ms;
  }
  const textOf = 'row.parts.map(({ data }) => data.text ?? data.state?.output ?? "").join()';
  const [first, scan] = await inTurns(3, firstHits, () => plainScan(ext, "bodies", textOf, "parser"));
  say("first hits in 100,000 messages, against a plain scan", first / scan, { atMost: 0.1 }, pair(first, scan));
  say(
    "a second full search, against a plain scan",
    Math.max(...second) / scan,
    { atMost: 0.05 },
    `${round(second[0])} ms for a rare word, ${round(second[1])} ms for a common one`,
  );
  say("the search worker's heap, freed on leaving", memory, { unit: " MB", atMost: 256 });
}

async function lists() {
  const [many, few] = [await start(), await start()];
  for (const [k, count] of [
    [many, 5000],
    [few, 50],
  ]) {
    for (let i = 0; i < count; i++)
      k.engine.emit(
        ...sessionEvents(conversation(LONG_AGO + i * 1000, 1, { directory: `/home/dev/project${i % 10}` })),
      );
    await until(
      "the sessions",
      () => sleep(500).then(async () => (await k.ext.rows("sessions")).length === count),
      300_000,
    );
  }
  await sleep(3000);
  const [long, short] = await inTurns(
    9,
    ...[many, few].map((k) => k.opening("#/", 'document.querySelector("[data-session-id]")')),
  );
  say("a list of 5,000 sessions, against 50", long / short, { atMost: 1.5 }, pair(long, short));
  await Promise.all([many.ext.close(), few.ext.close()]);
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const k = await start();
  const [long, short] = [codingSession(10_000), codingSession(100)];
  await importSessions(k.ext, k.engine, [long, short]);
  for (const session of [long, short]) k.engine.load(session);
  await againstOpenCode(k, long);
  const [many, few] = await inTurns(
    9,
    ...[long, short].map(({ info }) => k.opening(`#/session/${info.id}`, inArticle("LAST_MESSAGE"))),
  );
  say("open 10,000 messages, against 100", many / few, { atMost: 1.5 }, pair(many, few));
  await weight(k, long);
  const [inLong, inShort] = await inTurns(
    3,
    () => streamedUpdate(k, long),
    () => streamedUpdate(k, short),
  );
  say("work per streamed update, in 10,000 against 100", inLong / inShort, { atMost: 1.5 }, pair(inLong, inShort));
  for (let i = 1; i < 10; i++)
    await importSessions(k.ext, k.engine, [codingSession(10_000, { created: LONG_AGO + i * 86_400_000 })]);
  await searching(k);
  await k.ext.close();
  await lists();
}
