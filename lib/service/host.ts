import type { DeliveryContext } from "../delivery/context";
import type { Destination } from "../destinations/destination";
import type { MemoryAccess } from "../destinations/openviking/http";
import type { Badge } from "../log/badge";
import type { Secrets } from "../settings/settings";
import type { Engine, EngineAccess } from "../sources/opencode-1/client";
import type { Database } from "../store/database";

/** What the browser, or a test, gives the service. */
export interface Host extends Pick<DeliveryContext, "db" | "now" | "random" | "permitted" | "lock" | "awake"> {
  /**
   * The same database, with commits that do not wait for the disk. A power cut can undo the last of them, so it is
   * for the log, and for history that the engine can give again.
   */
  relaxedDb: Database;
  createEngine: (access: Omit<EngineAccess, "fetch">) => Engine;
  createDestination: (access: Omit<MemoryAccess, "fetch">) => Destination;
  readSecrets: () => Promise<Secrets>;
  writeSecrets: (secrets: Secrets) => Promise<void>;
  /** Must work when the database does not. Null once writing works again. */
  showStorageProblem: (problem: string | null) => void;
  showBadge: (badge: Badge) => Promise<void>;
}
