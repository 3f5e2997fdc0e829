// The `meta` table: a key-value store for the settings, statuses and the progress of long jobs.

import * as v from "valibot";
import type { CompanionStatus } from "../../connection/companion-status";
import { type MemoryStatus, newMemoryStatus, type UnpairedService } from "../../connection/health";
import type { BackupStatus } from "../../data/model/automatic-backup";
import type { VaultState } from "../../delivery/model/vault";
import type { Progress } from "../../jobs/model/progress";
import type { MemorySyncState } from "../../memories/model/memory";
import type { HistoryJob } from "../../recording/model/history";
import type { IndexState } from "../../search/model/index-rows";
import { type Config, defaultSettings, SettingsSchema } from "../../settings/settings";
import { type Counts, zeroCounts } from "../../transcript/counts";
import type { SessionId } from "../../transcript/ids";
import type { FlushReason } from "../../transcript/session";
import type { WrapperQuestion } from "../../transcript/wrappers";
import type { Database } from "./database";

/** The progress of "Verify all". */
export interface VerifyJob {
  total: number;
  /** The next few sessions to verify. `later` more follow, whose ids come after `after`. */
  waiting: SessionId[];
  later?: number;
  after?: SessionId;
  /** Read only the memory server, and not the engines. */
  withoutEngine?: boolean;
  mismatched: number;
  failed: number;
}

/** The progress of moving messages out of the tables of format 1. */
export interface UpgradeJob {
  /** The id of the last message that has moved. */
  after: string;
  moved: number;
}

/** A session that the user has asked to delete. With a `destination`, it is also deleted on that server. */
export interface QueuedDeletion {
  id: SessionId;
  destination?: string;
}

interface Meta {
  config: Config;
  /** The sum of every session's counts. */
  totals: Counts;
  memory: MemoryStatus;
  unpaired: UnpairedService[];
  /** Absent while the companion is turned off. Not included in backups. */
  companion: CompanionStatus;
  /**
   * After a restore: since when the original install's companion had been recording. Cleared when the companion is
   * turned off.
   */
  companionFrom: number;
  /** Absent until the companion has first connected. Not included in backups. */
  backup: BackupStatus;
  history: HistoryJob;
  verify: VerifyJob;
  /** A hash of the settings for which every session's message states were last updated. */
  statesFor: string;
  stateUpdate: Progress;
  deletionQueue: QueuedDeletion[];
  deletion: Progress;
  auditedAt: number;
  /** When the retention limits were last applied, and what they were. */
  pruned: { at: number; limits: string };
  /** When the running restore began. Retention waits for it, because unsent messages may count as local until it ends. */
  restoreBegan: number;
  /** The names of the files whose import has begun but not ended. */
  importing: string[];
  logRows: number;
  /** The keys of the alerts that the user has dismissed, oldest first. */
  dismissed: string[];
  /** The keys of the alerts that have been shown as desktop notifications. */
  notified: string[];
  /** The error of a background job that keeps failing. */
  fault: string;
  /** This install's id in the lease file. Not included in backups. */
  install: string;
  vault: VaultState;
  /** A session whose flush is due, but whose privacy is unresolved: it is not yet known whether a rule covers it. */
  inDoubt: SessionId;
  /** One question for each prompt wrapper that blocks a flush. */
  wrapperQuestions: WrapperQuestion[];
  /** Flushes that were requested before their sessions were stored. */
  earlyFlushes: { id: SessionId; reason: FlushReason; at: number }[];
  /** When the server was last checked for recent private sessions (`at`), and for all private sessions (`allAt`). */
  writersChecked: { destination: string; at: number; allAt: number };
  /** How up to date the local copy of the memories is, by destination. */
  mirrors: Record<string, MemorySyncState>;
  /** A hash of the withdrawals in the lease file, and the sessions whose withdrawal this install has yet to apply. */
  withdrawn: { hash: string; unheeded: SessionId[] };
  /** Absent until indexing has begun. Deleting it makes the indexer rebuild the index. */
  index: IndexState;
  /** The sessions whose briefs the companion has written to files. Not included in backups. */
  briefs: { sessionId: SessionId; at: number }[];
  rewinding: true;
  /** Written only to test whether writing works. */
  probe: Uint8Array;
  upgrade: UpgradeJob;
}

export type MetaKey = keyof Meta;

export async function getMeta<K extends MetaKey>(db: Database, key: K): Promise<Meta[K] | undefined> {
  return (await db.meta.get(key))?.value as Meta[K] | undefined;
}

export async function setMeta<K extends MetaKey>(db: Database, key: K, value: Meta[K]): Promise<void> {
  await db.meta.put({ key, value });
}

export const deleteMeta = (db: Database, key: MetaKey): Promise<void> => db.meta.delete(key);

/** If `change` returns undefined, the stored value is kept. */
export function changeMeta<K extends MetaKey>(
  db: Database,
  key: K,
  change: (value: Meta[K] | undefined) => Meta[K] | undefined,
): Promise<void> {
  return db.transaction("rw", db.meta, async () => {
    const value = change(await getMeta(db, key));
    if (value !== undefined) await setMeta(db, key, value);
  });
}

/** A setting that was never stored gets its default. */
export async function readConfig(db: Database): Promise<Config> {
  const stored = await getMeta(db, "config");
  if (!stored) return { installedAt: 0, settings: defaultSettings(), connection: null };
  return { ...stored, settings: v.parse(SettingsSchema, stored.settings) };
}

export function changeConfig(db: Database, change: (config: Config) => Config): Promise<Config> {
  return db.transaction("rw", db.meta, async () => {
    const config = change(await readConfig(db));
    await setMeta(db, "config", config);
    return config;
  });
}

export const readTotals = async (db: Database): Promise<Counts> => (await getMeta(db, "totals")) ?? zeroCounts();

export const readMemoryStatus = async (db: Database): Promise<MemoryStatus> =>
  (await getMeta(db, "memory")) ?? newMemoryStatus();

/**
 * Resolves with the status before and after the change, or with an empty array if the user has switched to another
 * server.
 */
export function changeMemoryStatus(
  db: Database,
  destination: string,
  change: (status: MemoryStatus) => MemoryStatus,
): Promise<MemoryStatus[]> {
  return db.transaction("rw", db.meta, async () => {
    if ((await readConfig(db)).connection?.destination !== destination) return [];
    const before = await readMemoryStatus(db);
    const after = change(before);
    await setMeta(db, "memory", after);
    return [before, after];
  });
}
