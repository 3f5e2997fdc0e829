import type { Destination } from "../destinations/destination";
import type { JobContext } from "../jobs/context";
import type { Masker } from "../privacy/mask";
import type { Connection, Settings } from "../settings/settings";
import { readConfig } from "../store/core/meta";
import type { SessionId } from "../transcript/ids";

export interface DeliveryContext extends JobContext {
  destination: (connection: Connection) => Promise<Destination>;
  /** Returns the masker for the stored settings, or for the given ones. */
  masker: (settings?: Settings) => Promise<Masker>;
  /** A mutex within this browser. Work on a session's memory session locks the session's id. */
  lock: <T>(name: string, work: () => Promise<T>) => Promise<T>;
  /** Reads the whole session from its engine again. Resolves with the engine's message count, if the engine is up. */
  readWhole: (id: SessionId) => Promise<number | undefined>;
}

export async function requireConnection({ db }: JobContext): Promise<Connection> {
  const { connection } = await readConfig(db);
  if (!connection) throw new Error("No memory server is connected.");
  return connection;
}
