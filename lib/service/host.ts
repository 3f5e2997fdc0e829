import type { DeliveryContext } from "../delivery/context";
import type { Destination, MemoryAccess } from "../destinations/destination";
import type { Badge, DesktopNote } from "../log/badge";
import type { CompanionAccess } from "../recording/companion";
import type { Secrets } from "../settings/settings";
import type { Engine, EngineAccess } from "../sources/engine";
import type { Database } from "../store/database";

/** What the browser, or a test, gives the service. */
export interface Host
  extends Pick<DeliveryContext, "db" | "now" | "elapsed" | "random" | "permitted" | "lock" | "awake"> {
  /**
   * The same database, with commits that do not wait for the disk. A power cut can undo the last of them, so it is
   * for the log, and for history that the engine can give again.
   */
  relaxedDb: Database;
  connectEngines: (access: Omit<EngineAccess, "fetch">) => Promise<Engine[]>;
  connectMemory: (access: Omit<MemoryAccess, "fetch">) => Promise<Destination>;
  /** Absent where nothing can start the companion. */
  companion?: CompanionAccess;
  readSecrets: () => Promise<Secrets>;
  writeSecrets: (secrets: Secrets) => Promise<void>;
  /** Must work when the database does not. Null once writing works again. */
  showStorageProblem: (problem: string | null) => void;
  showBadge: (badge: Badge) => Promise<void>;
  /** Shows the `news`, and takes away any other note whose key is not `standing`. */
  showNotes: (news: DesktopNote[], standing: string[]) => Promise<void>;
}
