// npm run dev [-- --firefox]
// Always uses the sandbox, so that half-written code never touches the developer's own transcripts or memory. It
// reloads full builds, because a page from a development server cannot start the extension's workers.
import { watch } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { errorMessage } from "../lib/connection/failure.ts";
import { playDemo } from "../test/demo/live.ts";
import { startSandbox } from "../test/demo/sandbox.ts";
import { buildFolder } from "../test/rig/browser.ts";
import { build, ROOT } from "./tools.ts";
import { chooseWindow, untilClosed, WINDOW_FLAGS } from "./window.ts";

const WATCHED = ["components", "entrypoints", "lib", "public"];
/** An editor or a formatter writes several files in a row. */
const SETTLE_MS = 300;

const { name, visible } = chooseWindow(parseArgs({ options: WINDOW_FLAGS }).values);
build(name);
const { model, engine, ext } = await startSandbox(name, { visible });
await playDemo(engine, model, async () => {}, 0);
// A reload closes the extension's pages, and Firefox quits when its last tab closes. So keep a web page open.
await ext.visit(engine.url);
await ext.open("sessions.html#/");
await ext.blank.close();

/** The paths of the extension's open pages, in the form that `ext.open` takes. */
async function openPages(): Promise<string[]> {
  const addresses = await Promise.all(
    (await ext.browser.pages()).map((page) => page.evaluate(() => location.href).catch(() => "")),
  );
  return addresses.flatMap((address) => address.match(/-extension:\/\/[^/]+\/(.+)/)?.[1] ?? []);
}

async function reload(): Promise<void> {
  try {
    build(name);
    const pages = await openPages();
    await ext.update(buildFolder(name));
    for (const path of pages) await ext.open(path);
    console.log(`Reloaded, with ${pages.join(", ") || "no page open"}.`);
  } catch (error) {
    console.error(`Not reloaded: ${errorMessage(error)}`);
  }
}

let reloading = Promise.resolve();
let timer: NodeJS.Timeout | undefined;
for (const folder of WATCHED) {
  watch(join(ROOT, folder), { recursive: true }, () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(reload);
    }, SETTLE_MS);
  });
}
console.log(`Watching ${WATCHED.join(", ")}. What Keptlog has stored stays across reloads.`);
await untilClosed(ext);
// Exiting stops whatever was started, and removes the scratch folders.
process.exit(0);
