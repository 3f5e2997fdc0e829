// Single values.

import * as v from "valibot";
import type { Mirror } from "../alignment/memory";
import type { VaultState } from "../alignment/vault";
import type { CompanionStatus } from "../connection/companion-status";
import { type MemoryStatus, newMemoryStatus, type Unpaired } from "../connection/health";
import { type Config, defaultSettings, SettingsSchema } from "../settings/settings";
import { type Counts, noCounts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import type { FlushReason } from "../transcript/records";
import type { WrapperQuestion } from "../transcript/wrappers";
import type { Database } from "./database";
import type { IndexState } from "./packs";

/** An import of older history. Its sessions wait in a table of their own. */
export interface HistoryJob {
  total: number;
  done: number;
  failed: { sessionId: SessionId; title: string; reason: string }[];
  state: "running" | "finished" | "cancelled";
}

/** Work on every session that the user has asked for. */
export interface VerifyJob {
  total: number;
  /** The next few. After them come `later` more, whose ids follow `after`. */
  waiting: SessionId[];
  later?: number;
  after?: SessionId;
  /** It reads the memory server alone. */
  withoutEngine?: boolean;
  mismatched: number;
  failed: number;
}

/** The move of messages out of the tables of format 1. */
export interface UpgradeJob {
  /** The id of the last that has moved. */
  after: string;
  moved: number;
}

interface Meta {
  config: Config;
  /** The sum of every session's counts. */
  totals: Counts;
  memory: MemoryStatus;
  unpaired: Unpaired[];
  /** Absent while it is turned off. A backup leaves it out. */
  companion: CompanionStatus;
  /** From when the files were followed by the install that this one was restored from. It ends when the companion is turned off. */
  companionFrom: number;
  history: HistoryJob;
  verify: VerifyJob;
  auditedAt: number;
  /** When the retention limits were last applied, and what they were. */
  pruned: { at: number; limits: string };
  /** Until a restore has finished, its pending messages can look local. */
  restoreBegan: number;
  /** The names of the files whose import has begun, and not ended. */
  importing: string[];
  logRows: number;
  /** The keys of what the user has dismissed, the latest last. */
  dismissed: string[];
  /** The keys of what has been shown on the desktop. */
  notified: string[];
  /** Why a loop of the background keeps failing, while one does. */
  fault: string;
  /** This install's name in the lease. A backup leaves it out. */
  install: string;
  vault: VaultState;
  /** A session whose flush is due, and waits until it is known whether a privacy rule covers it. */
  inDoubt: SessionId;
  /** One for each wrapper that holds up a flush. */
  wrapperQuestions: WrapperQuestion[];
  /** Flushes that were asked for before their sessions were stored. */
  earlyFlushes: { id: SessionId; reason: FlushReason; at: number }[];
  /** When the server's sessions were last compared with recent private sessions, and with all of them. */
  writersChecked: { destination: string; at: number; allAt: number };
  /** By destination. */
  mirrors: Record<string, Mirror>;
  /** The id of the last session that was searched for recalls, while any that an earlier release stored is left. */
  recallsFoundTo: string;
  /** The sessions whose notes on the server have yet to be acted on, and a hash of all its notes. */
  withdrawn: { hash: string; unheeded: SessionId[] };
  /** Absent until the index has been begun, and when it is to be built anew. */
  index: IndexState;
  rewinding: true;
  /** Written only to learn whether writing works. */
  probe: Uint8Array;
  upgrade: UpgradeJob;
}

export async function getMeta<K extends keyof Meta>(db: Database, key: K): Promise<Meta[K] | undefined> {
  return (await db.meta.get(key))?.value as Meta[K] | undefined;
}

export async function setMeta<K extends keyof Meta>(db: Database, key: K, value: Meta[K]): Promise<void> {
  await db.meta.put({ key, value });
}

export const deleteMeta = (db: Database, key: keyof Meta): Promise<void> => db.meta.delete(key);

/** If `change` gives no value, the stored one stays. */
export function changeMeta<K extends keyof Meta>(
  db: Database,
  key: K,
  change: (value: Meta[K] | undefined) => Meta[K] | undefined,
): Promise<void> {
  return db.transaction("rw", db.meta, async () => {
    const value = change(await getMeta(db, key));
    if (value !== undefined) await setMeta(db, key, value);
  });
}

/** Settings that were added after the stored ones were written get their defaults. */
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

export const readTotals = async (db: Database): Promise<Counts> => (await getMeta(db, "totals")) ?? noCounts();

export const readMemoryStatus = async (db: Database): Promise<MemoryStatus> =>
  (await getMeta(db, "memory")) ?? newMemoryStatus();

/** Resolves with the status before and after, or with neither if the user has connected elsewhere. */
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
