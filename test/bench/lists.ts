import { setTimeout as sleep } from "node:timers/promises";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { text } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { openUntil, urlOf } from "./page-timing.ts";
import { compare, quiet, sampled } from "./report.ts";
import { indexed, totals } from "./seed.ts";
import { startTab } from "./tab.ts";

const YEAR = 365 * 86_400_000;
const NEW_SESSIONS = 5;

const sessionAt = (created, i) =>
  conversation(created, 1, { title: `Session ${i}`, directory: `/home/dev/project${i % 10}` }, () => [
    `Fix part ${i}`,
    [toolPart("edit", { filePath: `src/part${i % 97}.ts`, oldString: "a", newString: "b" }, "Edited"), "Done."],
  ]);

/** Spread over the past year, in ten projects. */
async function withSessions(count) {
  const k = await startTab();
  const now = Date.now();
  for (let i = 1; i <= count; i++) {
    const session = sessionAt(Math.round(now - YEAR + (i * YEAR) / count), i);
    session.messages[1].info.cost = 0.001 * (1 + ((i * 37) % 1000));
    k.engine.emit(...sessionEvents(session));
    if (i % 500 === 0) await until("the sessions", async () => (await totals(k.ext))?.present === 2 * i, 300_000);
  }
  await indexed(k.ext);
  return { ...k, count };
}

const has = (selector) => `document.querySelector('${selector}')`;
const VIEWS = {
  "the list": ["#/import", has("nav [data-session-id]")],
  home: ["#/", `${has("nav [data-session-id]")} && ${has(".digest .title")} && ${has("[data-verdict]")}`],
  usage: ["#/usage", `${has("nav [data-session-id]")} && ${has(".usage tbody tr")} && ${has(".dearest li")}`],
};

/** In ms, of all the browser's processes: the page, the background and the database. */
async function processorTime({ browser }) {
  const session = await browser.target().createCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return 1000 * processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** From its first event until it is recorded, indexed and shown. */
async function workForOne(k, [hash, condition]) {
  const { page } = await openUntil(k.ext.browser, urlOf(k.ext, `sessions.html${hash}`), condition);
  await quiet();
  const before = await processorTime(k.ext);
  for (let n = 0; n < NEW_SESSIONS; n++)
    await sleep(2500, k.engine.emit(...sessionEvents(sessionAt(Date.now(), ++k.count))));
  const spent = (await processorTime(k.ext)) - before;
  await until(
    "the last of them",
    async () => (await text(page, "[data-listed]")) === `${k.count.toLocaleString("en")} sessions`,
  );
  await page.close();
  return spent / NEW_SESSIONS;
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const both = [await withSessions(50_000), await withSessions(500)];
  for (const [name, view] of Object.entries(VIEWS)) {
    await sampled(1, ...both.map((k) => k.opening(...view)));
    compare(
      `open ${name} with 50,000 sessions, against 500`,
      ...(await sampled(9, ...both.map((k) => k.opening(...view)))),
      { atMost: 1.5 },
    );
    compare(
      `work for one new session, with ${name} open`,
      ...(await sampled(3, ...both.map((k) => () => workForOne(k, view)))),
      { atMost: 1.5 },
    );
  }
  await Promise.all(both.map(({ ext }) => ext.close()));
}
