// All that the verdict is made from.

import type { Commit } from "../alignment/commit";
import type { Link } from "../alignment/link";
import type { Memory } from "../alignment/memory";
import type { OutboxRow } from "../alignment/outbox-row";
import type { VaultFinding } from "../alignment/vault";
import type { CompanionStatus } from "../connection/companion-status";
import type { EngineStatus, MemoryStatus, Unpaired } from "../connection/health";
import type { Config } from "../settings/settings";
import type { Counts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import type { WrapperQuestion } from "../transcript/wrappers";

/** What concerns a memory server is of the connected one alone. */
export interface Overview {
  config: Config;
  totals: Counts;
  /** Those in the settings, less the `unused`, which the user does not run. */
  engines: EngineStatus[];
  unused: EngineStatus[];
  unpaired: Unpaired[];
  companion?: CompanionStatus;
  memory: MemoryStatus;
  storageProblem?: string;
  /** Why a part of Keptlog itself keeps failing. */
  fault?: string;
  oldestPending?: number;
  /** Every session that a field below refers to, with its parents. */
  sessions: ReadonlyMap<SessionId, Session>;
  /** Those whose run waits, retries or has failed, or that cannot be read. */
  troubled: Session[];
  /** The rows that have failed, or wait for something. */
  heldUp: OutboxRow[];
  mismatched: Link[];
  /** A session that waits until it is known whether a privacy rule covers it. */
  inDoubt?: SessionId;
  wrapperQuestions: WrapperQuestion[];
  /** The first private sessions that are on the server, of those that were sent wrongly, and of those whose removal left something. */
  exposed: Session[];
  sentWrongly: Session[];
  incompletelyRemoved: Session[];
  vault: VaultFinding[];
  failedCommits: Commit[];
  lastExtracted?: Commit;
  /** The first sessions that are being taken back or replaced from here. */
  withdrawing: Session[];
  /** Memories that the user forgot, and that are back. */
  returned: Memory[];
  dismissed: string[];
}
