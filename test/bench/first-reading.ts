// Reads a home folder's transcripts into a new browser profile, by import or through the companion.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../rig/browser.ts";
import { grantedProfile, runCompanion } from "../rig/companion.ts";
import { until } from "../rig/process.ts";
import { quiet } from "./report.ts";

const HOURS = 4 * 3_600_000;

export async function launchQuietly(name, options) {
  const ext = await launch(name, { ...(name === "chromium" && grantedProfile()), ...options });
  await quiet();
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  await quiet();
  return ext;
}

/** Evaluates `read`, which may await requests on `db` with `done`, in the extension's blank page. */
export const query = (ext, read) =>
  ext.blank.evaluate(`(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const db = (window.benchDatabase ??= await done(indexedDB.open("keptlog")));
    const table = (name) => db.transaction(name).objectStore(name);
    const meta = async (key) => (await done(table("meta").get(key)))?.value;
    return ${read};
  })()`);

export const eventually = (ext, what, read) => until(what, () => sleep(50).then(() => query(ext, read)), HOURS);

/** Resolves once every message is stored, counted and searchable. */
export async function searchable(ext, { messages }) {
  await eventually(ext, "the messages", `(await meta("totals"))?.present >= ${messages}`);
  await eventually(ext, "the index", `!(await done(table("stale").getKey(IDBKeyRange.lowerBound(0))))`);
}

/** Resolves with the page, and the time at which the browser handed it the files. */
export async function startImport(ext, { home }) {
  const page = await ext.open("sessions.html#/import");
  await quiet();
  await page.bringToFront();
  await page.evaluate(`addEventListener("change", () => (window.began = Date.now()), { capture: true })`);
  const folder = join(home, ".claude/projects");
  const files = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".jsonl"));
  const input = await until("the input", () => page.$("input[type=file][multiple]"));
  await input.uploadFile(...files.map((path) => join(folder, path)));
  return { page, began: await until("the import to begin", () => page.evaluate("window.began")) };
}

/** Chromium only. Resolves with the time at which the background was told to connect. */
export async function startCompanion(ext, { home }) {
  await runCompanion(home, ["install", new URL(ext.blank.url()).host, "--profile", ext.profile]);
  const began = Date.now();
  await ext.commands.wake();
  return { began };
}

/** Samples the heaps of the page, its worker and the background, with their buffers. Returns a function that stops. */
export async function watchHeap(ext, page) {
  const worker = ext.browser.targets().find((target) => target.type() === "service_worker");
  const background = await worker.createCDPSession();
  let largest = 0;
  async function sample() {
    const clients = [background, ...(page ? [page._client(), ...page.workers().map(({ client }) => client)] : [])];
    const usages = await Promise.all(clients.map((client) => client.send("Runtime.getHeapUsage").catch(() => ({}))));
    const bytes = usages.reduce(
      (sum, { usedSize = 0, backingStorageSize = 0 }) => sum + usedSize + backingStorageSize,
      0,
    );
    largest = Math.max(largest, bytes / 1e6);
  }
  const timer = setInterval(() => void sample(), 500);
  return () => (clearInterval(timer), largest);
}

/** The bytes that a profile's IndexedDB takes. */
export function diskOf({ profile, name }) {
  const folder = join(profile, name === "chromium" ? "Default/IndexedDB" : "storage/default");
  const sizes = readdirSync(folder, { recursive: true }).map((path) => statSync(join(folder, path)));
  return sizes.reduce((sum, { blocks }) => sum + blocks * 512, 0);
}
