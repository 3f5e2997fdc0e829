import { statSync } from "node:fs";
import { join } from "node:path";
import { buildFolder } from "../rig/browser.ts";
import { quiet } from "./report.ts";

/**
 * Opens a page, and resolves with it and with the time from the start of navigation to the frame in which
 * `condition` first holds. The extension's pages and the engine's are timed alike.
 */
export async function openUntil(browser, url, condition, timeout = 300_000) {
  const page = await browser.newPage();
  const scripts = new Set();
  page.on("request", (request) => request.url().endsWith(".js") && scripts.add(request.url()));
  await page.evaluateOnNewDocument(`window.reached = new Promise((resolve) => {
    const look = () => ((${condition}) ? resolve(performance.now()) : requestAnimationFrame(look));
    requestAnimationFrame(look);
    setTimeout(() => resolve(-1), ${timeout});
  })`);
  await quiet();
  await page.goto(url, { waitUntil: "domcontentloaded", timeout });
  const ms = await page.evaluate("window.reached");
  if (ms < 0) throw new Error(`${url} never reached ${condition}`);
  return { page, ms, scripts };
}

export async function timeToShow(...args) {
  const { page, ms } = await openUntil(...args);
  await page.close();
  return ms;
}

export const urlOf = (ext, path) => new URL(`/${path}`, ext.blank.url()).href;

/** The total size of the scripts, in kB, uncompressed. */
export const sizeOf = (scripts) =>
  [...scripts].reduce((sum, url) => sum + statSync(join(buildFolder("chromium"), new URL(url).pathname)).size, 0) /
  1000;

/**
 * Reads every row of a table in pages of 2,000, and looks for a word in what `textOf` gives. Resolves with the time.
 * `textOf` may use `await inflated(row)` for the text of a block of bodies.
 */
export const plainScan = (ext, table, textOf, word) =>
  ext.blank.evaluate(`(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const db = await done(indexedDB.open("keptlog"));
    const { keyPath } = db.transaction("${table}").objectStore("${table}");
    const keyOf = (row) => (Array.isArray(keyPath) ? keyPath.map((name) => row[name]) : row[keyPath]);
    const began = performance.now();
    let hits = 0;
    const inflated = ({ bytes, isDeflated }) =>
      new Response(isDeflated ? new Response(bytes.subarray(4)).body.pipeThrough(new DecompressionStream("deflate-raw")) : bytes).text();
    for (let range = null, rows; (rows = await done(db.transaction("${table}").objectStore("${table}").getAll(range, 2000))).length; ) {
      for (const row of rows) hits += (${textOf}).toLowerCase().includes("${word}");
      range = IDBKeyRange.lowerBound(keyOf(rows.at(-1)), true);
    }
    db.close();
    if (!hits) throw new Error("The scan found nothing");
    return performance.now() - began;
  })()`);

/** Types into a field all at once, and resolves with the time until the frame in which `condition` holds. */
export const timeToFilter = (page, field, value, condition, submits = true) =>
  page.evaluate(`new Promise((resolve) => {
    const field = document.querySelector(${JSON.stringify(field)});
    const began = performance.now();
    field.value = ${JSON.stringify(value)};
    field.dispatchEvent(new Event("input", { bubbles: true }));
    if (${submits}) field.form?.requestSubmit();
    const look = () => ((${condition}) ? resolve(performance.now() - began) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  })`);
