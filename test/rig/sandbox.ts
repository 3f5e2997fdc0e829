// The real OpenCode and OpenViking with a scripted model, and a browser whose Keptlog is connected to both.

import type { EngineStatus } from "../../lib/connection/health.ts";
import type { BrowserName } from "../../scripts/tools.ts";
import { type Extension, launch } from "./browser.ts";
import { demoProject } from "./demo.ts";
import { type Engine, startEngine } from "./engine.ts";
import { type MemoryServer, startMemoryServer } from "./memory-server.ts";
import { type Model, startModel } from "./model.ts";
import { until } from "./process.ts";

export interface Sandbox {
  model: Model;
  engine: Engine;
  memory: MemoryServer;
  ext: Extension;
}

export async function startSandbox(name: BrowserName, visible: boolean): Promise<Sandbox> {
  const model = await startModel();
  const [memory, engine] = await Promise.all([
    startMemoryServer(model),
    startEngine(model, { project: demoProject() }),
  ]);
  console.log(`  OpenCode    ${engine.url}\n  OpenViking  ${memory.url}`);
  const ext = await launch(name, { visible });
  await ext.commands.saveEngines([{ url: engine.url, username: "" }]);
  await ext.commands.connectMemory({ url: memory.url, account: "", user: "" });
  await until("the extension to reach the engine", async () =>
    (await ext.rows<EngineStatus>("engines")).some(({ state }) => state === "ok"),
  );
  return { model, engine, memory, ext };
}
