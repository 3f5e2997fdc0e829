import type { Destination } from "../destinations/destination";
import type { LogEntry } from "../log/codes";
import type { Masker } from "../privacy/mask";
import type { Connection } from "../settings/settings";
import type { Engine } from "../sources/opencode-1/client";
import type { Database } from "../store/database";
import type { SessionId } from "../transcript/ids";

/** Everything that recording and delivery take from outside. */
export interface Context {
  db: Database;
  now: () => number;
  random: () => number;
  log: (entries: LogEntry | LogEntry[]) => void;
  /** Undefined unless the address is in the settings. */
  engine: (url: string | undefined) => Promise<Engine | undefined>;
  destination: (connection: Connection) => Promise<Destination>;
  masker: () => Promise<Masker>;
  /** Whether the browser lets us reach an address. */
  permitted: (url: string) => Promise<boolean>;
  /** One piece of work on a session's memory at a time. */
  lock: <T>(id: SessionId, work: () => Promise<T>) => Promise<T>;
  /** Keeps the background alive until the work ends. */
  awake: <T>(work: () => Promise<T>) => Promise<T>;
}

export const NEVER = Number.POSITIVE_INFINITY;

/** The engine at `url`, unless it is known to be down. */
export async function workingEngine(ctx: Context, url: string | undefined): Promise<Engine | undefined> {
  return url && (await ctx.db.engines.get(url))?.state === "ok" ? ctx.engine(url) : undefined;
}
