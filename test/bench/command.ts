// The `keptlog` command, and the automatic backup.
import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, rmSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fillPackage } from "../../scripts/package.ts";
import { build } from "../../scripts/tools.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { launch } from "../rig/browser.ts";
import { envIn } from "../rig/companion.ts";
import { press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { BUILT_COMMAND } from "../rig/tarball.ts";
import { quiet, report, round, sampled } from "./report.ts";
import { indexed } from "./seed.ts";

const LONG_MS = 1_800_000;
/** Longer than the backup rests after it has written a session. */
const REST_MS = 3000;

function timed(home, [bin, ...args]) {
  const began = performance.now();
  const { stdout } = spawnSync(bin, args, { env: envIn(home) });
  return { ms: performance.now() - began, stdout: String(stdout) };
}

async function secondsFor(work) {
  const began = performance.now();
  await work();
  return round((performance.now() - began) / 1000);
}

async function computerWith(browser, count) {
  const home = scratch("home");
  const sessions = Array.from({ length: count }, () => claudeSession());
  const turnsOf = (session) => Array.from({ length: 5 }, (_, i) => session.turn(`Step ${i} of ${session.id}`)).join("");
  const files = sessions.map((session) => session.write(home, turnsOf(session)));
  const keptlog = (...args) => timed(home, [...BUILT_COMMAND, ...args]);
  const status = () => JSON.parse(keptlog("status", "--json").stdout);
  async function open() {
    const profile = scratch(browser);
    const { extension, firefoxPackage } = JSON.parse(keptlog("setup", "--json", "--profile", profile).stdout);
    return launch(browser, {
      profile,
      home,
      lasting: true,
      extension: browser === "firefox" ? firefoxPackage : extension,
    });
  }
  const waitFor = (what, check) => until(what, () => sleep(500).then(() => check(status())), LONG_MS);
  const ext = await open();
  await waitFor("the sessions", ({ messages }) => messages?.local === 10 * count);
  await indexed(ext);
  const { folder } = (await waitFor("the backup", (now) => now.backup?.waiting === 0 && now)).backup;
  let changes = 0;

  /** From an agent's write until that session's file in the backup has been replaced. */
  async function backUpOne() {
    await sleep(REST_MS);
    const i = changes++ % count;
    const watcher = watch(folder);
    const replaced = new Promise((resolve) =>
      watcher.on("change", (_, name) => name.includes(sessions[i].id) && resolve()),
    );
    const began = performance.now();
    appendFileSync(files[i], sessions[i].turn("One more"));
    await replaced;
    watcher.close();
    return performance.now() - began;
  }
  return { home, ext, folder, keptlog, open, waitFor, backUpOne };
}

async function reportWholeBackup(browser, { ext, folder, home, open, waitFor }, count) {
  const writing = await secondsFor(async () => {
    rmSync(folder, { recursive: true });
    await ext.commands.saveSettings({ logLimit: 1000 });
    await sleep(1000);
    await waitFor("the backup", ({ backup }) => backup.waiting === 0);
  });
  const megabytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6;
  await ext.close();
  rmSync(join(home, ".claude"), { recursive: true });
  const next = await open();
  const page = await next.open("options.html");
  const shows = (words) => until(words, async () => (await text(page, "#start")).includes(words), LONG_MS);
  await press(page, "Restore the backup…");
  const checking = await secondsFor(() => shows("Restoring adds"));
  await press(page, `Restore ${count.toLocaleString("en")} sessions`);
  const restoring = await secondsFor(() => shows("Restored."));
  console.log(
    `       ${browser.padEnd(8)} all ${count} sessions, ${round(megabytes)} MB: written in ${writing} s, checked in ${checking} s, restored in ${restoring} s`,
  );
  await next.close();
}

export default async function command(browsers) {
  build("chromium", "firefox");
  await fillPackage();
  for (const browser of browsers) {
    const [small, large] = [await computerWith(browser, 50), await computerWith(browser, 5000)];
    await quiet();
    const spaced = (run) => () => sleep(200).then(() => run().ms);
    const [node, ...statuses] = await sampled(
      31,
      spaced(() => timed(small.home, [process.execPath, "-e", ""])),
      ...[small, large].map(({ keptlog }) => spaced(() => keptlog("status"))),
    );
    for (const [i, status] of statuses.entries())
      report(
        browser,
        `keptlog status with ${[50, 5000][i]} sessions, against Node's start`,
        status.median / node.median,
        { atMost: 2 },
        `${status.told}, ${node.told}`,
      );
    const [few, many] = await sampled(15, small.backUpOne, large.backUpOne);
    report(
      browser,
      "backing up one changed session among 5,000, against 50",
      many.median / few.median,
      { atMost: 1.5 },
      `${many.told}, ${few.told}`,
    );
    await small.ext.close();
    const [closed, again] = await sampled(
      11,
      spaced(() => small.keptlog("status")),
      spaced(() => small.keptlog("setup", "--json")),
    );
    report(
      browser,
      "keptlog status with the browser closed",
      closed.median / node.median,
      { atMost: 2 },
      `${closed.told}; setup takes ${again.told}`,
    );
    await reportWholeBackup(browser, large, 5000);
  }
}
