// Connects to the shared OpenViking as a new user, so that no other test's browser holds the server lock.
import { randomUUID } from "node:crypto";
import { inject } from "vitest";
import { memoryClient } from "./rig/memory-server.ts";
import { startProxy } from "./rig/proxy.ts";

export async function ownMemory() {
  const [url, workspace] = inject("memory");
  const user = `u${randomUUID().slice(0, 8)}`;
  const proxy = await startProxy(url, undefined, { "x-openviking-user": user });
  return { ...memoryClient(proxy.url, workspace, { "x-openviking-user": user }), user, proxy };
}
