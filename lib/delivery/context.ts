import type { Destination } from "../destinations/destination";
import type { Context } from "../loops/context";
import type { Masker } from "../privacy/mask";
import type { Connection, Settings } from "../settings/settings";
import { readConfig } from "../store/meta";
import type { SessionId } from "../transcript/ids";

export interface DeliveryContext extends Context {
  destination: (connection: Connection) => Promise<Destination>;
  /** By the stored settings, unless it is given others. */
  masker: (settings?: Settings) => Promise<Masker>;
  /** One piece of work at a time under each name. Work on a session's memory goes under its id. */
  lock: <T>(name: string, work: () => Promise<T>) => Promise<T>;
  /** Has all of a session recorded afresh, and resolves with how many messages its engine has, if it could be asked. */
  readWhole: (id: SessionId) => Promise<number | undefined>;
}

export async function connected({ db }: Context): Promise<Connection> {
  const { connection } = await readConfig(db);
  if (!connection) throw new Error("No memory server is connected.");
  return connection;
}
