// The memories are written straight into the real server's files, because extracting 5,000 would take hours.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch } from "../rig/browser.ts";
import { startMemoryServer } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";
import { startProxy } from "../rig/proxy.ts";
import { openUntil, plainScan, timeToFilter, timeToShow, urlOf } from "./page-timing.ts";
import { inTurns, quiet, report, round } from "./report.ts";

const [MANY, FEW] = [5000, 50];
const PAGE = "sessions.html#/memories";
const FIRST_ROWS = 'document.querySelector("[data-memory-uri]")';
const counted = (n) => `document.querySelector("[data-memory-count='${n}']")`;
const isBodyRead = ({ path }) => path.includes("/content/read") && path.includes("memories");

/** Writes `count` memory files, and returns their URIs. */
function writeMemories(workspace, user, count) {
  return Array.from({ length: count }, (_, i) => {
    const folder = `${i % 2 ? `peers/project-${i % 7}/` : ""}memories/events/2026/${1 + (i % 12)}/${1 + (i % 5)}`;
    const text = `# Fact ${i}.\n\n${"- The parser retries the socket before it commits the cursor.\n".repeat(8)}`;
    const home = join(workspace, "viking/default/user", user, folder);
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, `fact-${i}.md`), `${text}\n<!-- MEMORY_FIELDS\n{"version": 1}\n-->`);
    return `viking://user/${user}/${folder}/fact-${i}.md`;
  });
}

async function timed(work) {
  await quiet();
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function withMemories(server, count) {
  const user = `u${count}`;
  const proxy = await startProxy(server.url, undefined, { "x-openviking-user": user });
  const ext = await launch("chromium", { defaults: { memory: proxy.url } });
  await ext.commands.connectMemory({ url: "http://127.0.0.1:1933", account: "", user: "" });
  // The refresh that follows connecting must be over, or it would copy the files before the timer starts.
  await ext.commands.refreshMemories();
  proxy.seen.length = 0;
  const uris = writeMemories(server.workspace, user, count);
  const firstMs = await timed(() => {
    if (proxy.seen.some(isBodyRead)) throw new Error("Memories were copied before the timer started");
    return ext.commands.refreshMemories();
  });
  const get = (path) => fetch(`${proxy.url}/api/v1${path}`).then((res) => res.json());
  const list = () =>
    Promise.all(
      ["memories", "peers"].map((top) =>
        get(`/fs/tree?output=original&level_limit=32&node_limit=99999&uri=viking://user/${user}/${top}`),
      ),
    );
  async function readAll() {
    await list();
    const left = uris.values();
    await Promise.all(
      Array.from({ length: 4 }, async () => {
        for (const uri of left) await get(`/content/read?raw=true&uri=${uri}`);
      }),
    );
  }
  return { ext, proxy, firstMs, list, readAll, total: (await ext.rows("memories")).length };
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const server = await startMemoryServer(await startModel());
  const [few, many] = [await withMemories(server, FEW), await withMemories(server, MANY)];
  if (many.total < MANY) throw new Error(`Only ${many.total} memories were copied`);
  const compare = (work, ours, theirs, atMost) =>
    report("chromium", work, ours / theirs, { atMost }, `${round(ours)} ms, ${round(theirs)} ms`);
  compare("first copy of 5,000, against a bare script that reads them", many.firstMs, await timed(many.readAll), 2);

  many.proxy.seen.length = 0;
  const [again, listing] = await inTurns(
    5,
    () => timed(() => many.ext.commands.refreshMemories()),
    () => timed(many.list),
  );
  report("chromium", "bodies read by five refreshes that find no change", many.proxy.seen.filter(isBodyRead).length, {
    unit: "",
    atMost: 0,
  });
  compare("such a refresh, against a bare listing", again, listing, 2);

  const open =
    ({ ext }, condition) =>
    () =>
      timeToShow(ext.browser, urlOf(ext, PAGE), condition);
  const [rowsOfMany, rowsOfFew, allOfMany, allOfFew] = await inTurns(
    9,
    open(many, FIRST_ROWS),
    open(few, FIRST_ROWS),
    open(many, counted(many.total)),
    open(few, counted(few.total)),
  );
  compare("a screen of rows of 5,000, against 50", rowsOfMany, rowsOfFew, 1.5);
  compare("all 5,000 counted and ready to filter, against 50", allOfMany, allOfFew, 1.5);

  async function filter() {
    const { page } = await openUntil(many.ext.browser, urlOf(many.ext, PAGE), counted(many.total));
    await quiet();
    const ms = await timeToFilter(page, '[aria-label="Filter memories"]', '"fact 7."', counted(1), false);
    await page.close();
    return ms;
  }
  compare(
    "a filter to its last result, against a plain scan",
    ...(await inTurns(5, filter, () => plainScan(many.ext, "memories", "row.text", "fact 7."))),
    1,
  );
  await Promise.all([few.ext.close(), many.ext.close(), server.stop()]);
}
