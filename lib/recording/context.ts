import type { JobContext } from "../jobs/context";
import type { Engine } from "../sources/http/engine";
import { FALLBACK_FORMAT } from "../sources/registry";
import { engineStatus } from "../store/recording/engines";

export interface RecordingContext extends JobContext {
  /** One client for each source that might be at the address. Empty unless the address is in the settings. */
  clientsOf: (url: string) => Promise<Engine[]>;
}

/** The client of the source that last recognised the engine. Undefined unless the address is in the settings. */
export async function engineAt(ctx: RecordingContext, url: string | undefined): Promise<Engine | undefined> {
  if (!url) return undefined;
  const [clients, status] = await Promise.all([ctx.clientsOf(url), engineStatus(ctx.db, url)]);
  return clients.find(({ format }) => format === (status?.format ?? FALLBACK_FORMAT));
}

/** The engine at `url`, unless it is known to be down. */
export async function workingEngine(ctx: RecordingContext, url: string | undefined): Promise<Engine | undefined> {
  return url && (await engineStatus(ctx.db, url))?.state === "ok" ? engineAt(ctx, url) : undefined;
}
