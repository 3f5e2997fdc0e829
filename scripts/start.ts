import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { EngineStatus } from "../lib/connection/health.ts";
import { DEFAULT_ENGINE } from "../lib/settings/settings.ts";
import { type Session, titleOf } from "../lib/transcript/records.ts";
import { type Extension, launch } from "../test/rig/browser.ts";
import { playDemo } from "../test/rig/demo.ts";
import { webTab } from "../test/rig/opencode-home.ts";
import { until } from "../test/rig/process.ts";
import { startSandbox } from "../test/rig/sandbox.ts";
import { build } from "./tools.ts";
import { chooseWindow, untilClosed, WINDOW_FLAGS } from "./window.ts";

const { values: flags } = parseArgs({
  options: { demo: { type: "boolean" }, ...WINDOW_FLAGS },
});
const { name, visible } = chooseWindow(flags);

/** An engine with a password answers 401. */
async function engineAnswers(): Promise<boolean> {
  const res = await fetch(`${DEFAULT_ENGINE}/global/health`, { signal: AbortSignal.timeout(3000) }).catch(
    () => undefined,
  );
  return res?.status === 401 || !!(res?.ok && res.headers.get("content-type")?.includes("json"));
}

async function printSessions(ext: Extension): Promise<void> {
  const sessions = (await ext.rows<Session>("sessions")).sort((a, b) => a.activeAt - b.activeAt);
  console.log(sessions.length ? "\nRecorded:" : "\nNo session has been active since Keptlog was installed.");
  for (const session of sessions) {
    const { committed, pending, local } = session.counts;
    console.log(`  ${titleOf(session).padEnd(44)} ${committed} committed, ${pending} pending, ${local} local`);
  }
}

async function useOwnEngine(): Promise<void> {
  const data = process.env.XDG_DATA_HOME ?? join(homedir(), ".local", "share");
  const profile = process.env.KEPTLOG_PROFILE ?? join(data, "keptlog", name);
  mkdirSync(profile, { recursive: true });
  console.log(`Using the engine at ${DEFAULT_ENGINE}. The browser's profile is kept in ${profile}.`);
  const ext = await launch(name, { profile, visible, reload: true, defaults: "real" });
  const page = await ext.open("sessions.html#/");
  if (visible) {
    await ext.blank.close();
    return untilClosed(ext);
  }
  const heard = async (): Promise<EngineStatus | undefined> =>
    (await ext.rows<EngineStatus>("engines")).find(({ state }) => state !== "unknown");
  const { version, detail } = await until("the extension to reach the engine", heard);
  console.log(`No display, so this only catches up. ${detail ?? `Connected to OpenCode ${version}.`}`);
  await page.close();
  await sleep(5000);
  await printSessions(ext);
  await ext.close();
}

async function runSandbox(): Promise<void> {
  console.log(
    `${flags.demo ? "Running" : `No engine answers at ${DEFAULT_ENGINE}, so this runs`} a sandbox: the real OpenCode and OpenViking with a scripted model, on scratch folders and ports of their own.`,
  );
  const { model, engine, memory, ext } = await startSandbox(name, visible);

  const page = await ext.open("sessions.html#/");
  const sessions = await playDemo(
    engine,
    model,
    ({ id }) => page.evaluate(`location.hash = "#/session/${id}"`),
    visible ? 45 : 0,
  );
  if (visible) {
    await ext.blank.close();
    console.log("\nThe open session is pending. Close its tab, or press “Flush now”, and watch it turn committed.");
    console.log(`OpenCode's own page for it: ${webTab(engine.url, sessions.at(-1)?.id ?? "")}`);
    return untilClosed(ext);
  }
  console.log("No display, so this runs headless. Closing the session's tab…");
  await page.close();
  await until(
    "every message to be committed",
    async () => {
      const stored = await ext.rows<Session>("sessions");
      return sessions.every(({ id }) =>
        stored.some((session) => session.id === id && session.counts.committed > 0 && session.counts.pending === 0),
      );
    },
    120_000,
  );
  await printSessions(ext);
  console.log("\nIn the memory server's archives:");
  for (const { id } of sessions) console.log(`  oc-${id}  ${(await memory.archived(`oc-${id}`)).length} archived`);
  await ext.close();
}

build(name);
await (!flags.demo && (await engineAnswers()) ? useOwnEngine() : runSandbox());
// Exiting stops whatever was started, and removes the scratch folders.
process.exit(0);
