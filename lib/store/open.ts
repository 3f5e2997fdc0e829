import { Dexie, type DexieOptions } from "dexie";
import { trackChanges } from "./backup/track-changes";
import type { Database } from "./core/database";
import { deleteMeta, setMeta } from "./core/meta";
import { moveFormat1Messages } from "./migrations/format-1/upgrade";
import { declareVersions } from "./migrations/versions";

export interface OpenOptions extends DexieOptions {
  /**
   * Awaited before a database of an earlier format is migrated. If it rejects, the database stays unchanged and closed.
   */
  beforeUpgrade?: () => Promise<void>;
  /** Called with the fraction done while a database is migrated, and with undefined at the end. */
  onUpgrade?: (share: number | undefined) => void;
}

/** Opens the database. Every query waits until data from an earlier release has been migrated. */
export function openDatabase(name = "keptlog", { beforeUpgrade, onUpgrade, ...options }: OpenOptions = {}): Database {
  // Strict durability, because a delivery attempt must be on disk before its request is sent.
  const db = new Dexie(name, { cache: "disabled", chromeTransactionDurability: "strict", ...options });
  declareVersions(db, beforeUpgrade);
  db.use(trackChanges);
  db.on("ready", (opened) => moveFormat1Messages(opened as Database, onUpgrade), true);
  return db as Database;
}

/**
 * A worker cannot check that the background is up to date, so it leaves any migration to its page, which opened first.
 */
export const openInWorker = (): Database =>
  openDatabase(undefined, {
    // An import or a restore ends with a write by the background, which waits for the disk.
    chromeTransactionDurability: "relaxed",
    beforeUpgrade: () => Promise.reject(new Error("Keptlog has been updated. Open this page again.")),
  });

/** Starts opening the database while a page renders. A failure is reported by the first query. */
export const openSoon = (db: Database): void => void db.open().catch(() => {});

/**
 * The browser closes a database after a disk error, and Dexie does not retry a failed open unless it is reset like
 * this.
 */
export const openAgainWhenUsed = (db: Database): void => db.close({ disableAutoOpen: false });

/** Rejects unless a write of about this many bytes succeeds. */
export async function tryWriting(db: Database, bytes: number): Promise<void> {
  try {
    await setMeta(db, "probe", crypto.getRandomValues(new Uint8Array(bytes)));
    await deleteMeta(db, "probe");
  } catch (error) {
    openAgainWhenUsed(db);
    throw error;
  }
}
