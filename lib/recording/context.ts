import type { Context } from "../loops/context";
import type { Engine } from "../sources/opencode-1/client";
import { engineStatus } from "../store/engines";

export interface RecordingContext extends Context {
  /** Undefined unless the address is in the settings. */
  engine: (url: string | undefined) => Promise<Engine | undefined>;
}

/** The engine at `url`, unless it is known to be down. */
export async function workingEngine(ctx: RecordingContext, url: string | undefined): Promise<Engine | undefined> {
  return url && (await engineStatus(ctx.db, url))?.state === "ok" ? ctx.engine(url) : undefined;
}
