import type { Destination } from "../destinations/destination";
import type { Context } from "../loops/context";
import type { Masker } from "../privacy/mask";
import type { Connection } from "../settings/settings";
import type { SessionId } from "../transcript/ids";

export interface DeliveryContext extends Context {
  destination: (connection: Connection) => Promise<Destination>;
  masker: () => Promise<Masker>;
  /** One piece of work on a session's memory at a time. */
  lock: <T>(id: SessionId, work: () => Promise<T>) => Promise<T>;
  /** Has all of a session recorded afresh, and resolves with how many messages its engine has, if it could be asked. */
  readWhole: (id: SessionId) => Promise<number | undefined>;
}
