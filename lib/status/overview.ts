// The snapshot of the store from which the verdict and the alerts are computed.

import type { CompanionStatus } from "../connection/companion-status";
import type { EngineStatus, MemoryStatus, UnpairedService } from "../connection/health";
import type { BackupStatus } from "../data/model/automatic-backup";
import type { Commit } from "../delivery/model/commit";
import type { Link } from "../delivery/model/link";
import type { OutboxRow } from "../delivery/model/outbox-row";
import type { VaultFinding } from "../delivery/model/vault";
import type { Progress } from "../jobs/model/progress";
import type { Memory } from "../memories/model/memory";
import type { Config } from "../settings/settings";
import type { Counts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import type { WrapperQuestion } from "../transcript/wrappers";

/** The fields about a memory server describe only the connected one. */
export interface Overview {
  config: Config;
  totals: Counts;
  /** The engines in the settings, except the `unused` ones that the user does not run. */
  engines: EngineStatus[];
  unused: EngineStatus[];
  unpaired: UnpairedService[];
  companion?: CompanionStatus;
  backup?: BackupStatus;
  memory: MemoryStatus;
  storageProblem?: string;
  /** The error of a background job that keeps failing. */
  fault?: string;
  stateUpdate?: Progress;
  deletion?: Progress;
  oldestPending?: number;
  /** Every session that a field below refers to, with its parents. */
  sessions: ReadonlyMap<SessionId, Session>;
  /** The sessions whose run is waiting, retrying or has failed, or that cannot be read. */
  withProblems: Session[];
  /** The outbox rows that have failed, or are waiting for something. */
  postponed: OutboxRow[];
  mismatched: Link[];
  /** A session that is not sent until it is known whether a privacy rule covers it. */
  privacyUnresolved?: SessionId;
  wrapperQuestions: WrapperQuestion[];
  /** Private sessions that are on the server. This list and the next two are limited in length. */
  exposed: Session[];
  sentWrongly: Session[];
  incompletelyRemoved: Session[];
  vault: VaultFinding[];
  failedCommits: Commit[];
  lastExtracted?: Commit;
  /** The sessions that this install is taking back or replacing. */
  withdrawing: Session[];
  /** Memories that the user forgot, and that have come back. */
  returned: Memory[];
  dismissed: string[];
}
