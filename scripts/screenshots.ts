// Takes the README's pictures, of the demo that `npm start` runs.
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import type { Commit } from "../lib/delivery/model/commit.ts";
import type { Session } from "../lib/transcript/session.ts";
import { dayOf } from "../lib/usage/days.ts";
import { homeLink } from "../lib/view/routes.ts";
import { importMonth, rememberMonth } from "../test/demo/history.ts";
import { playDemo } from "../test/demo/live.ts";
import { startSandbox } from "../test/demo/sandbox.ts";
import { type Scheme, setScheme } from "../test/rig/appearance.ts";
import { WITH_MOUSE } from "../test/rig/browser-flags.ts";
import { press } from "../test/rig/page.ts";
import { until } from "../test/rig/process.ts";
import { build, ROOT } from "./tools.ts";

const WINDOW = { width: 1440, height: 900, deviceScaleFactor: 1.5 };

build("chromium");
const { model, engine, ext } = await startSandbox("chromium", { args: [WITH_MOUSE] });
await rememberMonth(ext, model, await importMonth(ext));
const sessions = await playDemo(engine, model, async () => {}, 0);
await ext.commands.flush();
await until(
  "every extraction",
  async () =>
    (await ext.rows<Session>("sessions")).every(({ counts }) => counts.pending === 0) &&
    (await ext.rows<Commit>("commits")).every(({ extraction }) => extraction.state === "done"),
  300_000,
);

/** Shows the scratch folder that holds the project as `~/code`. */
async function save(page: Page, name: string, scheme: Scheme): Promise<void> {
  await page.bringToFront();
  await setScheme(ext, page, scheme);
  await page.mouse.move(0, 0);
  await sleep(1500);
  await page.evaluate((scratch) => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode())
      node.nodeValue = node.nodeValue?.replaceAll(scratch, "~/code") ?? null;
  }, dirname(engine.project));
  await page.screenshot({ path: join(ROOT, "docs/images", `${name}.png`) });
}

model.script("Split the orders module", { text: "I will start with the tests.", holdAfter: 3 });
void (await engine.session("Split the orders module")).say("Split the orders module.").catch(() => {});
const popup = await ext.open("popup.html", { width: 480, height: 580, deviceScaleFactor: 1.5 });
await until("the agent at work", () => popup.$("[aria-label='Working now']"));
await save(popup, "popup", "dark");
await press(popup, "Dismiss");

const tab = await ext.open(`sessions.html#/session/${sessions.at(-1)?.id}`, WINDOW);
await press(tab, "edit", ".transcript");
await save(tab, "sessions", "light");

// The month that has most of the demo's days.
const home = await ext.open(`sessions.html${homeLink(dayOf(Date.now() - 15 * 86_400_000), "month")}`, WINDOW);
await until("the failures", () => home.$("[data-failure]"));
await save(home, "home", "dark");
process.exit(0);
