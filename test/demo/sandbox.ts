// The real OpenCode 2 and OpenViking with a scripted model, and a browser whose Keptlog is connected to both.

import type { EngineStatus } from "../../lib/connection/health.ts";
import type { BrowserName } from "../../scripts/tools.ts";
import { type BrowserOptions, type Extension, launch } from "../rig/browser.ts";
import { type Engine2, startEngine2 } from "../rig/engine-2.ts";
import { type MemoryServer, startMemoryServer } from "../rig/memory-server.ts";
import { type Model, startModel } from "../rig/model.ts";
import { fill, press } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { demoProject } from "./live.ts";

export interface Sandbox {
  model: Model;
  engine: Engine2;
  memory: MemoryServer;
  ext: Extension;
}

/** Pairs as a user does, with all that `opencode pair` prints. */
async function pair(ext: Extension, engine: Engine2): Promise<void> {
  const options = await ext.open("options.html");
  await fill(options, "Pairing link", (await engine.cli("pair")).replace(/\s+/g, " "));
  await press(options, "Pair");
  await until("the extension to reach the engine", async () =>
    (await ext.rows<EngineStatus>("engines")).some(({ state }) => state === "ok"),
  );
  await options.close();
}

export async function startSandbox(name: BrowserName, options: BrowserOptions): Promise<Sandbox> {
  const model = await startModel();
  const [memory, engine] = await Promise.all([
    startMemoryServer(model),
    startEngine2(model, { project: demoProject() }),
  ]);
  console.log(`  OpenCode 2  ${engine.url}\n  OpenViking  ${memory.url}`);
  const ext = await launch(name, options);
  await pair(ext, engine);
  console.log("Paired, with a link from “opencode pair”.");
  await ext.commands.connectMemory({ url: memory.url, account: "", user: "" });
  return { model, engine, memory, ext };
}
