// Takes the README's pictures, of the sandbox that `npm start` runs.
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import type { EngineStatus } from "../lib/connection/health.ts";
import { demoProject, playDemo } from "../test/demo/live.ts";
import { setScheme } from "../test/rig/appearance.ts";
import { launch } from "../test/rig/browser.ts";
import { startEngine2 } from "../test/rig/engine-2.ts";
import { startMemoryServer } from "../test/rig/memory-server.ts";
import { startModel } from "../test/rig/model.ts";
import { press, text } from "../test/rig/page.ts";
import { until } from "../test/rig/process.ts";
import { VERSIONS } from "../test/rig/versions.ts";
import { build, ROOT } from "./tools.ts";

const WINDOW = { width: 1280, height: 800, deviceScaleFactor: 1.5 };

build("chromium");
const model = await startModel();
const [memory, engine] = await Promise.all([startMemoryServer(model), startEngine2(model, { project: demoProject() })]);
const ext = await launch("chromium", { defaults: { service: engine.url, memory: memory.url } });
await VERSIONS[2].setUp(ext, engine);
await ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" });
await until("the engine", async () => (await ext.rows<EngineStatus>("engines")).some(({ state }) => state === "ok"));
const sessions = await playDemo(engine, model, async () => {}, 0);
await ext.commands.flush();

/** Shows the scratch folder that holds the project as `~/code`. */
async function save(page: Page, name: string): Promise<void> {
  await sleep(500);
  await page.evaluate((scratch) => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode())
      node.nodeValue = node.nodeValue?.replaceAll(scratch, "~/code") ?? null;
  }, dirname(engine.project));
  await page.screenshot({ path: join(ROOT, "docs/images", `${name}.png`) });
}

const popup = await ext.open("popup.html", { width: 480, height: 580, deviceScaleFactor: 1.5 });
await until(
  "every extraction",
  async () => !/waiting|sending|extracting/.test((await text(popup, ".recent a")) || "waiting"),
  120_000,
);
await setScheme(ext, popup, "dark");
await save(popup, "popup");

const tab = await ext.open(`sessions.html#/session/${sessions.at(-1)?.id}`, WINDOW);
await press(tab, "edit", ".transcript");
await tab.mouse.move(0, 0);
await save(tab, "sessions");

const home = await ext.open("sessions.html#/", { ...WINDOW, height: 540 });
await until("the digest", () => text(home, ".digest .title"));
await setScheme(ext, home, "dark");
await save(home, "home");
process.exit(0);
