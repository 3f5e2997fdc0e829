import { afterAll, beforeAll } from "vitest";
import { askingProject } from "../rig/asks.ts";
import { startModel } from "../rig/model.ts";

/** Gives a file's stories one real engine. */
export function withEngine(start) {
  const servers = {};
  beforeAll(async () => {
    servers.model = await startModel();
    servers.engine = await start(servers.model, { project: askingProject() });
  });
  afterAll(() => servers.engine.stop());
  return () => servers;
}
