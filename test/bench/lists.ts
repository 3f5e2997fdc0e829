import { setTimeout as sleep } from "node:timers/promises";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { until } from "../rig/process.ts";

import { openUntil, urlOf } from "./page-timing.ts";
import { compare, quiet, round, sampled } from "./report.ts";
import { indexed, totals } from "./seed.ts";
import { startTab } from "./tab.ts";

const YEAR = 365 * 86_400_000;
const NEW_SESSIONS = 5;

const sessionAt = (created, i) =>
  conversation(created, 1, { title: `Session ${i}`, directory: `/home/dev/project${i % 10}` }, () => [
    `Fix part ${i}`,
    [toolPart("edit", { filePath: `src/part${i % 97}.ts`, oldString: "a", newString: "b" }, "Edited"), "Done."],
  ]);

/** Starts the extension with `count` sessions, spread over the past year and ten projects. */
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
  "the list": ["#/sessions", has("nav [data-session-id]")],
  home: ["#/", `${has(".digest .title")} && ${has("[data-verdict]")}`],
  usage: ["#/usage", `${has(".usage tbody tr")} && ${has(".most-expensive li")}`],
};

/**
 * Processor time in ms, by the kind of process. The page and the background are renderers, and IndexedDB runs
 * elsewhere.
 */
async function processorTimes({ browser }) {
  const session = await browser.target().createCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const sum = (processes) => 1000 * processes.reduce((total, { cpuTime }) => total + cpuTime, 0);
  return { all: sum(processInfo), renderers: sum(processInfo.filter(({ type }) => type === "renderer")) };
}

/** Measures processor time over `times` pauses. `begin` is called at the start of each. */
async function spentOn(k, times, begin) {
  const before = await processorTimes(k.ext);
  for (let n = 0; n < times; n++) await sleep(2500, begin());
  const after = await processorTimes(k.ext);
  return { all: (after.all - before.all) / times, renderers: (after.renderers - before.renderers) / times };
}

/** The processor time for one new message, from its first event until it is recorded, indexed and shown. */
async function workForOne(k, [hash, condition]) {
  const { page } = await openUntil(k.ext.browser, urlOf(k.ext, `sessions.html${hash}`), condition);
  await quiet();
  const idle = await spentOn(k, 1, () => {});
  const spent = await spentOn(k, NEW_SESSIONS, () => k.engine.emit(...sessionEvents(sessionAt(Date.now(), ++k.count))));
  await indexed(k.ext);
  await page.close();
  const split = ({ all, renderers }) => `${round(renderers)} in renderers and ${round(all - renderers)} elsewhere`;
  console.log(`       with ${round(k.count)}: ${split(spent)}; idle for as long, ${split(idle)}`);
  return spent.all;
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
      ...(await sampled(5, ...both.map((k) => () => workForOne(k, view)))),
      { atMost: 1.5 },
    );
  }
  await Promise.all(both.map(({ ext }) => ext.close()));
}
