// Following files through the companion.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { launch } from "../rig/browser.ts";
import { grantedProfile, runCompanion } from "../rig/companion.ts";
import { scratch, until } from "../rig/process.ts";
import { compare, quiet, round, sampled } from "./report.ts";
import { indexed, totals } from "./seed.ts";

const HOUR = 3_600_000;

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
  const both = [await watching(5000), await watching(5)];
  const shown = await sampled(15, ...both.map(({ measure }) => measure));
  compare("a new line shows with 5,000 files watched, against 5", ...shown, { atMost: 1.5 });
  await Promise.all(both.map(({ ext }) => ext.close()));
}
