import type { Agent } from "./agent.ts";
import { until } from "./process.ts";
import { type Proxy as EngineProxy, isStream, type Seen } from "./proxy.ts";

/** Makes empty sessions until the open event stream tells of one. Streamed text is sent only once, so it must not come sooner. */
export async function streamIsLive(engine: Agent, proxy: EngineProxy): Promise<void> {
  const open = (): Seen[] => proxy.seen.filter((seen) => isStream(seen) && !seen.closedAt);
  await until("a live event stream", async () => {
    if (open().some((stream) => stream.hasToldOfSession)) return true;
    if (open().length > 0) await engine.session("Is anyone listening?");
    return false;
  });
}
