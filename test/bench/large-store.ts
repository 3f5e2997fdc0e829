// A heavy user's store, against a small one: 20,000 sessions and 1,500,000 messages.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startMemoryServer } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";
import { scratch } from "../rig/process.ts";
import { eventually, launchQuietly, searchable, startCompanion } from "./first-reading.ts";
import { writeHistory } from "./history-files.ts";
import { openUntil, timeToFilter, timeToShow, urlOf } from "./page-timing.ts";
import { compare, quiet, report, round, sampled } from "./report.ts";

const SESSIONS = Number(process.env.SESSIONS ?? 20_000);
/** Texts are this share of their real length, or the files would take 26 GB. */
const TEXT_SIZE = 0.03;
const QUERIES = ["timeout", "why does the parser return wrong type errors", '"default value"'];
const IDLE_MS = 60_000;

export const historyIn = (home, count) =>
  writeHistory(home, ({ sessions }) => sessions.length >= count, { answers: 65, size: TEXT_SIZE });

async function storeOf(count, memory) {
  const history = historyIn(scratch("history"), count);
  const ext = await launchQuietly("chromium", { defaults: { memory: memory.url } });
  await ext.commands.saveSettings({ backUpAutomatically: false });
  const { began } = await startCompanion(ext, history);
  await searchable(ext, history);
  const read = `${round(history.messages)} messages in ${round(count)} sessions, ${round(history.bytes / 1e6)} MB`;
  console.log(`       ${read}, were read in ${round((Date.now() - began) / 1000)} s.`);
  await quiet();
  return { ext, history };
}

export async function timePages(large, small) {
  const pages = {
    Home: [() => "sessions.html#/", 'document.querySelector("[data-session-id]")'],
    "a session": [({ sessions }) => `sessions.html#/session/${sessions[7].id}`, 'document.querySelector("article")'],
    "the popup": [() => "popup.html", 'document.querySelector("[data-verdict]")'],
  };
  for (const [name, [pathOf, condition]] of Object.entries(pages)) {
    const opening =
      ({ ext, history }) =>
      () =>
        timeToShow(ext.browser, urlOf(ext, pathOf(history)), condition);
    compare(`opening ${name}, against a small store`, ...(await sampled(5, opening(large), opening(small))), {
      atMost: 1.5,
    });
  }
}

export async function timeSearches({ ext }) {
  const field = '[aria-label="Search all sessions"]';
  for (const query of QUERIES) {
    const [{ median, told }] = await sampled(3, async () => {
      const { page } = await openUntil(
        ext.browser,
        urlOf(ext, "sessions.html#/search"),
        `document.querySelector('${field}')`,
      );
      await sleep(1000);
      const ms = await timeToFilter(page, field, query, 'document.querySelector(".hits mark")');
      await page.close();
      return ms;
    });
    report("chromium", `the first results for ${query}`, median, { unit: " ms", atMost: 300 }, told);
  }
}

/** The processor time of a process and all that it has started, in milliseconds. Linux only. */
function processorMs(pid) {
  const children = String(execFileSync("ps", ["-eo", "ppid=,pid="])).matchAll(new RegExp(`^ *${pid} +(\\d+)`, "gm"));
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return [...children].reduce((sum, [, child]) => sum + processorMs(child), 10 * (Number(user) + Number(system)));
}

export async function timeIdle({ ext }) {
  await quiet();
  await sleep(10_000);
  const before = processorMs(ext.browser.process().pid);
  await sleep(IDLE_MS);
  const share = (100 * (processorMs(ext.browser.process().pid) - before)) / IDLE_MS;
  report("chromium", "idle, the whole browser and the companion", share, { unit: "% of a core", atMost: 0.5 });
}

export async function timeCommands({ ext, history: { sessions } }) {
  const project = sessions.filter(({ cwd }) => cwd === sessions[0].cwd).map(({ id }) => id);
  const updated = 'await meta("statesFor")';
  const commands = [
    [
      "connecting a server",
      () => ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" }),
      updated,
    ],
    ["adding a rule", () => ext.commands.saveSettings({ localProjects: [sessions[0].cwd] }), updated],
    [
      `deleting a project of ${project.length} sessions`,
      () => ext.commands.startDeleting(project, false),
      '!(await meta("deletion"))',
    ],
  ];
  for (const [work, run, hasEnded] of commands) {
    await quiet();
    const began = performance.now();
    await run();
    const ms = performance.now() - began;
    await eventually(ext, work, hasEnded);
    report(
      "chromium",
      `${work} returns in`,
      ms,
      { unit: " ms", atMost: 1000 },
      `and ends after ${round((performance.now() - began) / 1000)} s`,
    );
  }
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const memory = await startMemoryServer(await startModel());
  const [large, small] = [await storeOf(SESSIONS, memory), await storeOf(100, memory)];
  await timePages(large, small);
  await small.ext.close();
  await timeSearches(large);
  await timeIdle(large);
  await timeCommands(large);
  await Promise.all([large.ext.close(), memory.stop()]);
}
