// Importing Claude Code's and Codex's folders, and following them through the companion.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { launch } from "../rig/browser.ts";
import { copyOfBuild } from "../rig/build-copy.ts";
import { grantedProfile, runCompanion } from "../rig/companion.ts";
import { JSONL_AGENTS, newWorkplace } from "../rig/jsonl-agents.ts";
import { text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { compare, quiet, report, round, sampled } from "./report.ts";
import { indexed, totals } from "./seed.ts";

const SIZE = Number(process.env.JSONL_MB ?? 1000) * 1e6;
const HOUR = 3_600_000;
/** How many commands each of the real sessions runs. Each prints about 4 kB of real code. */
const LENGTHS = [1, 10, 60];

async function realFiles() {
  const place = newWorkplace(await startAgentModel());
  const source = join(process.cwd(), "node_modules/dexie/dist/dexie.js");
  const files = [];
  for (const agent of JSONL_AGENTS) {
    for (const length of LENGTHS) {
      const steps = Array.from({ length }, (_, i) => ({
        text: `Reading part ${i}.`,
        ...agent.shell(`sed -n ${100 * i + 1},${100 * i + 100}p ${source}`),
      }));
      place.model.script("Read", ...steps, { text: "It is a wrapper for IndexedDB." });
      const { file } = await agent.say(place, "Read the library");
      files.push({ path: file.slice(place.home.length), text: readFileSync(file, "utf8") });
    }
  }
  place.model.stop();
  return files;
}

/** Each id of a session, a line, a message or a call ends in at least 12 hexadecimal digits. */
const ID_END = /(?<=-|_[0-9a-f]{8})[0-9a-f]{12}\b/g;

/** Gives a copied session its own ids. Sessions that shared ids would be treated as forks of each other. */
const withNewIds = (text, sessionNumber) =>
  text.replace(ID_END, (end) => (BigInt(`0x${end}`) ^ BigInt(sessionNumber)).toString(16).padStart(12, "0"));

/** Copies of the real files, each as a session of its own and on an earlier day. */
async function writeFolders() {
  const [home, files] = [scratch("jsonl"), await realFiles()];
  const today = new Date().toISOString().slice(0, 10);
  let [bytes, count] = [0, 0];
  for (; bytes < SIZE; count++) {
    const { path, text: original } = files[count % files.length];
    const day = new Date(Date.now() - (1 + (count % 300)) * 24 * HOUR).toISOString().slice(0, 10);
    const copy = withNewIds(original, count).replaceAll(`"${today}T`, `"${day}T`);
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, dirname(path), withNewIds(basename(path), count)), copy);
    bytes += Buffer.byteLength(copy);
  }
  return { home, count, size: `${round(bytes / 1e6)} MB in ${round(count)} files` };
}

const FOLDER_INPUT = "input[webkitdirectory]";

/** Times from the moment that the browser hands the folder over until `finished` resolves in the page. */
async function timeImport(page, home, finished) {
  await page.bringToFront();
  await page.evaluate(`window.timed = new Promise((resolve) => addEventListener("change", (event) => {
    const began = performance.now();
    (${finished})(event).then(() => resolve(performance.now() - began));
  }, { capture: true })); 0`);
  await (await until("the input", () => page.$(FOLDER_INPUT))).uploadFile(home);
  return page.evaluate("timed");
}

async function baseline({ home }) {
  const worker = readFileSync("test/bench/jsonl-baseline.ts", "utf8");
  const ext = await launch("chromium", { extension: copyOfBuild("chromium", "keptlog-companion.mjs", () => worker) });
  const page = await ext.open("sessions.html#/import");
  await quiet();
  const ms = await timeImport(
    page,
    home,
    `(event) => new Promise((resolve) => {
    event.stopPropagation();
    const worker = new Worker("/keptlog-companion.mjs");
    worker.onmessage = resolve;
    worker.postMessage([...event.target.files]);
  })`,
  );
  await ext.close();
  return ms;
}

/** The heap of the page and its worker, in MB, including their buffers. */
async function heapOf(page) {
  const clients = [page._client(), ...page.workers().map(({ client }) => client)];
  const usages = await Promise.all(clients.map((client) => client.send("Runtime.getHeapUsage").catch(() => ({}))));
  return usages.reduce((sum, { usedSize = 0, backingStorageSize = 0 }) => sum + usedSize + backingStorageSize, 0) / 1e6;
}

async function ours({ home, count }, heaps) {
  const ext = await launch("chromium");
  const page = await ext.open("sessions.html#/import");
  await quiet();
  const timer = setInterval(() => void heapOf(page).then((heap) => heaps.push(heap)), 500);
  const ms = await timeImport(
    page,
    home,
    `() => new Promise((resolve) => {
    const look = () => (document.querySelector(".import [role=status]").textContent ? resolve() : setTimeout(look, 50));
    look();
  })`,
  );
  clearInterval(timer);
  const said = await text(page, "[data-import-totals]");
  if (!said.startsWith(`${count.toLocaleString("en")} sessions`) || said.includes("Skipped")) throw new Error(said);
  const began = performance.now();
  await indexed(ext);
  console.log(`       ${said} The index was whole ${round((performance.now() - began) / 1000)} s later.`);
  await ext.close();
  return ms;
}

/** Resolves with a function that times one new line, from its writing until the open session shows it. */
async function watching(count) {
  const [home, { profile, id }] = [scratch("home"), grantedProfile()];
  const sessions = Array.from({ length: count }, () => claudeSession());
  const [file] = sessions.map((session, i) => session.write(home, session.turn(`Session ${i}`), `-project-${i % 50}`));
  await runCompanion(home, ["install", id, "--profile", profile]);
  const ext = await launch("chromium", { profile });
  const firstRun = await ext.browser.waitForTarget((target) => target.url().endsWith("options.html"));
  await (await firstRun.page()).close();
  const started = Date.now();
  await until("the files", () => sleep(1000).then(async () => (await totals(ext))?.present === 2 * count), HOUR);
  console.log(`       The companion's ${round(count)} files were read in ${round((Date.now() - started) / 1000)} s.`);
  await indexed(ext);
  const page = await ext.open(`sessions.html#/session/${sessions[0].id}`);
  async function measure() {
    const words = randomUUID();
    await page.evaluate(`window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
      if (!document.querySelector("main").textContent.includes("${words}")) return;
      observer.disconnect();
      resolve(Date.now());
    }).observe(document.body, { subtree: true, childList: true, characterData: true })); 0`);
    await sleep(1500);
    await quiet();
    const began = Date.now();
    appendFileSync(file, `${JSON.stringify(sessions[0].user(words))}\n`);
    return (await page.evaluate("shown")) - began;
  }
  return { ext, measure };
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const [folders, heaps] = [await writeFolders(), []];
  const times = await sampled(
    Number(process.env.RUNS ?? 3),
    () => ours(folders, heaps),
    () => baseline(folders),
  );
  compare(`import ${folders.size}, against parsing and storing them`, ...times, { atMost: 3 });
  report("chromium", "the largest heap meanwhile", Math.max(...heaps), { unit: " MB", atMost: 300 });

  const both = [await watching(5000), await watching(5)];
  const shown = await sampled(15, ...both.map(({ measure }) => measure));
  compare("a new line shows with 5,000 files watched, against 5", ...shown, { atMost: 1.5 });
  await Promise.all(both.map(({ ext }) => ext.close()));
}
