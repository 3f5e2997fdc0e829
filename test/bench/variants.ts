// Copies of the built extension whose background is replaced, or watched.
import { join } from "node:path";
import { build } from "vite";
import { ROOT } from "../../scripts/tools.ts";
import { copyOfBuild } from "../rig/build-copy.ts";

export async function baselineExtension(browser) {
  const lib = { entry: join(ROOT, "test/bench/baseline-background.ts"), formats: ["iife"], name: "baseline" };
  const [{ output }] = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"production"' },
    build: { lib, write: false },
  });
  return copyOfBuild(browser, "background.js", () => output[0].code);
}

/** Notes the size of every row that is put, and how much streamed text each transaction leaves on disk. */
const PROBE = `{
  let writes = { bytes: 0, stored: [] };
  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function (row, ...rest) {
    writes.bytes += JSON.stringify(row).length;
    const length = row.streams?.[0]?.length;
    if (length) this.transaction.addEventListener("complete", () => writes.stored.push([Date.now(), length]));
    return put.call(this, row, ...rest);
  };
  chrome.runtime.onMessage.addListener((_, __, reply) => { reply(writes); writes = { bytes: 0, stored: [] }; });
}\n`;

export const probedExtension = (browser) => copyOfBuild(browser, "background.js", (code) => PROBE + code);

export const askBackground = (ext, ...message) =>
  ext.blank.evaluate((sent) => chrome.runtime.sendMessage(sent), message);
