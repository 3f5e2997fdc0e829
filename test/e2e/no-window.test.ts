// Chromium on a screen, as a user runs it: no debugger stays attached, since that would keep the browser running.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { chromiumArgs } from "../rig/browser.ts";
import { commandsFrom } from "../rig/commands.ts";
import { envIn } from "../rig/companion.ts";
import { ensureBrowser } from "../rig/find-browser.ts";
import { startScreen } from "../rig/host-prompt.ts";
import { claude, newWorkplace } from "../rig/jsonl-agents.ts";
import { attributes, press } from "../rig/page.ts";
import { own, scratch, until } from "../rig/process.ts";
import { BUILT_COMMAND, startCommand } from "../rig/tarball.ts";
import { LONG_TEST } from "../tags.ts";

async function setUpAndCloseWindow(onFirstRunPage) {
  const [memory, place, screen] = [await ownMemory(), newWorkplace(await startAgentModel()), await startScreen()];
  onTestFinished(() => screen.stop().then(place.model.stop));
  const [{ home }, profile] = [place, scratch("chromium")];
  mkdirSync(join(home, ".openviking"));
  writeFileSync(join(home, ".openviking/ovcli.conf"), JSON.stringify({ url: memory.url }));
  const keptlog = (...args) => startCommand(BUILT_COMMAND, home, args).ended;
  const { extension } = JSON.parse((await keptlog("setup", "--json", "--profile", profile)).stdout);
  const args = [
    `--user-data-dir=${profile}`,
    "--remote-debugging-port=0",
    ...chromiumArgs({ extension }),
    "about:blank",
  ];
  const env = { ...envIn(home), DISPLAY: screen.display };
  const child = spawn(await ensureBrowser("chromium"), args, { env, detached: true, stdio: "ignore" });
  onTestFinished(own(child));
  expect((await keptlog("setup", "--yes")).code).toBe(0);

  const portFile = join(profile, "DevToolsActivePort");
  const port = await until("the port", () => existsSync(portFile) && readFileSync(portFile, "utf8").split("\n")[0]);
  const browser = await puppeteer.connect({ browserURL: `http://127.0.0.1:${port}`, defaultViewport: null });
  const page = await (await browser.waitForTarget((target) => target.url().includes("options.html"))).page();
  await commandsFrom(page).saveSettings({ delays: { idleMs: 500, settleMs: 200 } });
  await onFirstRunPage(page);
  await page.bringToFront();
  await browser.disconnect();
  const windows = () =>
    Number(screen.xdotool("search", "--onlyvisible", "--name", "Chromium|^$").trim().split("\n").length) - 1;
  expect(windows()).toBeGreaterThan(0);
  await until("the window to close", () => {
    screen.xdotool("key", "ctrl+shift+w");
    return until("it", () => windows() === 0, 2000).catch(() => false);
  });
  return { memory, place, child, keptlog };
}

test("with the background permission, a turn is committed after the last window has closed", LONG_TEST, async () => {
  const { memory, place, keptlog } = await setUpAndCloseWindow(async (page) => {
    await press(page, "Keep running in the background");
    await expect.poll(() => attributes(page, "[data-step=window]", "data-done")).toEqual(["true"]);
  });
  // The browser ends an idle background after 30 seconds.
  await new Promise((resolve) => setTimeout(resolve, 35_000));
  const { id } = await claude.say(place, "With no window");
  await expect.poll(async () => (await memory.archived(`cc-${id}`)).length).toBe(2);
  await expect.poll(async () => (await keptlog("status")).stdout).toContain("0 pending, 2 committed");
});

test("without it the browser ends, and the command says so", LONG_TEST, async () => {
  const { child, keptlog } = await setUpAndCloseWindow(async () => {});
  await until("the browser to end", () => child.exitCode !== null);
  expect(await keptlog("status")).toMatchObject({ code: 2, stdout: expect.stringContaining("browser is closed") });
});
