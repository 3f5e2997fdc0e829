import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { EngineStatus } from "../lib/connection/health.ts";
import { DEFAULT_ENGINE } from "../lib/settings/settings.ts";
import { identifyEngine } from "../lib/sources/http/engine.ts";
import { connectEngines, SOURCES } from "../lib/sources/registry.ts";
import { type Session, titleOf } from "../lib/transcript/session.ts";
import { importMonth, rememberMonth } from "../test/demo/history.ts";
import { playDemo } from "../test/demo/live.ts";
import { startSandbox } from "../test/demo/sandbox.ts";
import { type Extension, launch } from "../test/rig/browser.ts";
import { webTab } from "../test/rig/opencode-home.ts";
import { until } from "../test/rig/process.ts";
import { build } from "./tools.ts";
import { chooseWindow, untilClosed, WINDOW_FLAGS } from "./window.ts";

const { values: flags } = parseArgs({
  options: { demo: { type: "boolean" }, pair: { type: "string" }, ...WINDOW_FLAGS },
});
const { name, visible } = chooseWindow(flags);

/** The default addresses at which the developer's own OpenCode answers, even if it answers with a refusal. */
async function ownEngines(): Promise<string[]> {
  const addresses = [...SOURCES.flatMap(({ server }) => server?.pairing?.services ?? []), DEFAULT_ENGINE];
  const answering: string[] = [];
  for (const url of addresses) {
    const found = await identifyEngine(
      await connectEngines({ url, username: "", password: "", timeoutMs: 3000, fetch }),
    );
    if ("engine" in found || found.refusedBy) answering.push(url);
  }
  return answering;
}

async function printSessions(ext: Extension): Promise<void> {
  const sessions = (await ext.rows<Session>("sessions")).sort((a, b) => a.activeAt - b.activeAt);
  console.log(sessions.length ? "\nRecorded:" : "\nNo session has been active since Keptlog was installed.");
  for (const session of sessions) {
    const { committed, pending, local } = session.counts;
    console.log(`  ${titleOf(session).padEnd(44)} ${committed} committed, ${pending} pending, ${local} local`);
  }
}

async function useOwnEngine(addresses: string[]): Promise<void> {
  const data = process.env.XDG_DATA_HOME ?? join(homedir(), ".local", "share");
  const profile = process.env.KEPTLOG_PROFILE ?? join(data, "keptlog", name);
  mkdirSync(profile, { recursive: true });
  console.log(`Using OpenCode at ${addresses.join(" and ")}. The browser's profile is kept in ${profile}.`);
  const ext = await launch(name, { profile, visible, reload: true, defaults: "real" });
  if (flags.pair) await ext.commands.pair(flags.pair);
  const listed = (await ext.commands.storedSecrets()).passwords;
  const unpaired = addresses.filter((url) => url !== DEFAULT_ENGINE && !listed.includes(url));
  const how = visible ? "paste its link into “Pairing link”" : "then “npm start -- --pair LINK”";
  if (unpaired.length > 0) console.log(`OpenCode 2 is not paired yet. Run “opencode pair”, and ${how}.`);
  const page = await ext.open(unpaired.length > 0 ? "options.html" : "sessions.html#/");
  if (visible) {
    await ext.blank.close();
    return untilClosed(ext);
  }
  console.log("No display, so this only catches up.");
  const heard = async (url: string): Promise<EngineStatus | undefined> =>
    (await ext.rows<EngineStatus>("engines")).find((status) => status.url === url && status.state !== "unknown");
  for (const url of addresses.filter((address) => !unpaired.includes(address))) {
    const { version, detail } = await until("the extension to reach the engine", () => heard(url));
    console.log(detail ?? `Connected to OpenCode ${version}.`);
  }
  await page.close();
  await sleep(5000);
  await printSessions(ext);
  await ext.close();
}

async function runSandbox(): Promise<void> {
  console.log(
    `${flags.demo ? "Running" : "No OpenCode is running, so this runs"} a sandbox: the real OpenCode 2 and OpenViking with a scripted model, on scratch folders and ports of their own.`,
  );
  const { model, engine, memory, ext } = await startSandbox(name, { visible });

  console.log("Importing a made-up month of Claude Code, Codex and OpenCode…");
  await rememberMonth(ext, model, await importMonth(ext));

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
    console.log(`To sign in there, first open ${await engine.pairingLink()}`);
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
const own = flags.demo ? [] : await ownEngines();
await (own.length > 0 ? useOwnEngine(own) : runSandbox());
// Exiting stops whatever was started, and removes the scratch folders.
process.exit(0);
