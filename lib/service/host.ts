import type { DeliveryContext } from "../delivery/context";
import type { Destination, MemoryAccess } from "../destinations/destination";
import type { CompanionAccess } from "../recording/companion";
import type { Secrets } from "../settings/secrets";
import type { Engine, EngineAccess } from "../sources/http/engine";
import type { Badge, DesktopNotification } from "../status/badge";
import type { Database } from "../store/core/database";

export interface CompanionHost extends CompanionAccess {
  /** The browser's name, and the extension's origin and version, for the `keptlog` command. */
  browser: string;
  origin: string;
  version: string;
}

/** Everything that the service needs from the browser. Tests provide their own. */
export interface Host
  extends Pick<DeliveryContext, "db" | "now" | "elapsed" | "random" | "hasHostPermission" | "lock" | "keepAwake"> {
  /**
   * The same database with relaxed durability: a power cut can undo the last transactions. Use it only for the log, and
   * for data that can be read or computed again.
   */
  relaxedDb: Database;
  connectEngines: (access: Omit<EngineAccess, "fetch">) => Promise<Engine[]>;
  connectMemory: (access: Omit<MemoryAccess, "fetch">) => Promise<Destination>;
  /** Absent where the companion cannot be started. */
  companion?: CompanionHost;
  readSecrets: () => Promise<Secrets>;
  /** Use `changeSecrets`, which takes a lock. */
  writeSecrets: (secrets: Secrets) => Promise<void>;
  /** Must work when the database does not. Called with null once writing works again. */
  showStorageProblem: (problem: string | null) => void;
  showBadge: (badge: Badge) => Promise<void>;
  /** Shows these notifications, and clears any earlier one whose key is not in `activeKeys`. */
  showNotifications: (notifications: DesktopNotification[], activeKeys: string[]) => Promise<void>;
}
