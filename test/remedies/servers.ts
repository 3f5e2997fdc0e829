import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, inject } from "vitest";
import { serveFakeMemory } from "../fakes/memory-over-http.ts";
import { askingProject } from "../rig/asks.ts";
import { memoryClient } from "../rig/memory-server.ts";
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

/** Each gives a story a memory server's address, and a client that acts as `user` and can damage its sessions. */
export const MEMORY_SERVERS = {
  async fake(user) {
    const { url, of } = await serveFakeMemory();
    const client = memoryClient(url, "", { "x-openviking-user": user });
    return { ...client, tear: of(user).tear, hasMade: (name) => of(user).sessions.has(name) };
  },
  real(user) {
    const [url, workspace] = inject("memory");
    const folder = join(workspace, "viking/default/user", user, "sessions");
    // The server makes the folder, then an empty live file, then this. Earlier damage would be written over.
    const hasMade = (name) => existsSync(join(folder, name, ".meta.json"));
    return { ...memoryClient(url, workspace, { "x-openviking-user": user }), hasMade };
  },
};
