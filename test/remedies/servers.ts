import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, inject } from "vitest";
import { serveFakeMemory } from "../fakes/memory-over-http.ts";
import { askingProject } from "../rig/agent-requests.ts";
import { memoryClient } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";

/** Starts one real engine for all the scenarios of a test file. */
export function withEngine(start) {
  const servers = {};
  beforeAll(async () => {
    servers.model = await startModel();
    servers.engine = await start(servers.model, { project: askingProject() });
  });
  afterAll(() => servers.engine.stop());
  return () => servers;
}

/** Each gives a scenario a memory server's address, and a client that acts as `user` and can corrupt its sessions. */
export const MEMORY_SERVERS = {
  async fake(user) {
    const { url, of } = await serveFakeMemory();
    const client = memoryClient(url, "", { "x-openviking-user": user });
    return { ...client, tear: of(user).tear, hasMade: (name) => of(user).sessions.has(name) };
  },
  real(user) {
    const [url, workspace] = inject("memory");
    const folder = join(workspace, "viking/default/user", user, "sessions");
    // The server writes `.meta.json` last when it creates a session. A file that was corrupted before then would be
    // overwritten.
    const hasMade = (name) => existsSync(join(folder, name, ".meta.json"));
    return { ...memoryClient(url, workspace, { "x-openviking-user": user }), hasMade };
  },
};
