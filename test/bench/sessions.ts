import { setTimeout as sleep } from "node:timers/promises";
import { delta, messageEvents, prompt, streaming } from "../fakes/transcripts.ts";
import { webTab } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";
import { startAgentsview } from "./agentsview.ts";
import { openUntil, sizeOf, timeToShow, urlOf } from "./page-timing.ts";
import { compare, report, sampled } from "./report.ts";
import { codingSession, heapOf, importSessions, indexed } from "./seed.ts";
import { engineWith, startTab } from "./tab.ts";

const inArticle = (word) =>
  `[...document.querySelectorAll("article")].some((article) => article.textContent.includes("${word}"))`;
const anywhere = (word) => `document.body?.textContent.includes("${word}")`;
const say = (work, ...rest) => report("chromium", work, ...rest);

async function againstPeers({ ext, opening }, long) {
  const engine = await engineWith([long]);
  const agentsview = await startAgentsview(engine.home, [long]);
  const [id, firstId] = [long.info.id, long.messages[0].info.id];
  const showing = (url, condition) => () => timeToShow(ext.browser, url, condition);
  const all = [
    opening(`#/session/${id}`, inArticle("LAST_MESSAGE")),
    showing(webTab(engine.url, id), anywhere("LAST_MESSAGE")),
    showing(`${agentsview.url}/sessions/opencode:${id}`, 'document.querySelector(".message-list-scroll .message")'),
  ];
  // The engine loads the project at its first read, and the browser fills its caches.
  await sampled(1, ...all);
  const [ours, openCode, viewer] = await sampled(9, ...all);
  compare("open 10,000 messages, sooner than OpenCode 1", openCode, ours, { atLeast: 15 });
  compare("the same, sooner than agentsview", viewer, ours, { atLeast: 10 });
  const [first, theirFirst] = await sampled(
    3,
    opening(`#/session/${id}/${firstId}`, inArticle("FIRST_MESSAGE")),
    showing(`${webTab(engine.url, id)}#message-${firstId}`, anywhere("FIRST_MESSAGE")),
  );
  compare("open them at the first, by link, sooner than OpenCode 1", theirFirst, first, { atLeast: 100 });
  await Promise.all([engine.stop(), agentsview.stop()]);
}

/** Where the time of opening goes, as medians from the start of navigation. */
async function profile({ ext }, long) {
  const url = urlOf(ext, `sessions.html#/session/${long.info.id}`);
  let marks;
  async function open() {
    const { page, ms } = await openUntil(ext.browser, url, inArticle("LAST_MESSAGE"));
    marks = await page.evaluate('performance.getEntriesByType("navigation")[0].toJSON()');
    await page.close();
    return ms;
  }
  const empty = () => timeToShow(ext.browser, urlOf(ext, "icon/16.png"), "document.body");
  const [shown, parsed, ran, floor] = await sampled(
    9,
    open,
    () => marks.domInteractive,
    () => marks.domContentLoadedEventEnd,
    empty,
  );
  console.log(
    `       profile: HTML parsed ${parsed.told}, script run ${ran.told}, shown ${shown.told}; a bare picture ${floor.told}`,
  );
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

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const k = await startTab();
  const [long, short] = [codingSession(10_000), codingSession(100)];
  await importSessions(k.ext, k.engine, [long, short]);
  await indexed(k.ext);
  for (const session of [long, short]) k.engine.load(session);
  await profile(k, long);
  await againstPeers(k, long);
  const [many, few] = await sampled(
    9,
    ...[long, short].map(({ info }) => k.opening(`#/session/${info.id}`, inArticle("LAST_MESSAGE"))),
  );
  compare("open 10,000 messages, against 100", many, few, { atMost: 1.5 });
  await weight(k, long);
  const [inLong, inShort] = await sampled(
    3,
    () => streamedUpdate(k, long),
    () => streamedUpdate(k, short),
  );
  compare("work per streamed update, in 10,000 against 100", inLong, inShort, { atMost: 1.5 });
  await k.ext.close();
}
