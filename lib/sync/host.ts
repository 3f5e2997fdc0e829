import type { Badge } from "../core/badge";
import type { Secrets } from "../core/settings";
import type { Engine, EngineAccess } from "../engine/client";
import type { Destination } from "../memory/destination";
import type { MemoryAccess } from "../memory/openviking-http";
import type { Context } from "./context";

/** What the browser, or a test, gives the service. */
export interface Host extends Pick<Context, "db" | "now" | "random" | "permitted" | "lock" | "awake"> {
  createEngine: (access: Omit<EngineAccess, "fetch">) => Engine;
  createDestination: (access: Omit<MemoryAccess, "fetch">) => Destination;
  readSecrets: () => Promise<Secrets>;
  writeSecrets: (secrets: Secrets) => Promise<void>;
  /** Must work when the database does not. Null once writing works again. */
  showStorageProblem: (problem: string | null) => void;
  showBadge: (badge: Badge) => Promise<void>;
}
