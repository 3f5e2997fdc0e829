import type { Agent } from "./agent.ts";
import { until } from "./process.ts";
import { type Proxy as EngineProxy, isStream, type Seen } from "./proxy.ts";

/**
 * Creates empty sessions until the event stream reports one, which shows that it is live. Streamed text is sent only
 * once, so a test must not stream before then.
 */
export async function streamIsLive(engine: Agent, proxy: EngineProxy): Promise<void> {
  const open = (): Seen[] => proxy.seen.filter((seen) => isStream(seen) && !seen.closedAt);
  await until("a live event stream", async () => {
    if (open().some((stream) => stream.hasReportedSession)) return true;
    if (open().length > 0) await engine.session("Is anyone listening?");
    return false;
  });
}
