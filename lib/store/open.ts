import { Dexie, type DexieOptions, type Transaction } from "dexie";
import type { Commit } from "../delivery/model/commit";
import { BY_POSITION, type Database, PENDING } from "./core/database";
import { deleteMeta, setMeta } from "./core/meta";
import { markIfFailed, traceIfOld } from "./migrations/format-1/rows";
import { declareFormat1, moveFormat1Messages } from "./migrations/format-1/upgrade";
import { prepareReclassifying } from "./migrations/format-6/upgrade";

export const DATABASE_FORMAT = 7;

export interface OpenOptions extends DexieOptions {
  /**
   * Awaited before a database of an earlier format is migrated. If it rejects, the database stays unchanged and closed.
   */
  beforeUpgrade?: () => Promise<void>;
  /** Called with the fraction done while a database is migrated, and with undefined at the end. */
  onUpgrade?: (share: number | undefined) => void;
}

/** The background then finds the origins and the recalls in what an earlier release stored. */
async function leaveTracingToDo(transaction: Transaction): Promise<void> {
  const commits = transaction.table<Commit>("commits");
  await commits.bulkPut((await commits.toArray()).map(traceIfOld).filter(({ untraced }) => untraced));
  await transaction.table("meta").put({ key: "recallsFoundTo", value: "" });
}

async function markFailedExtractions(transaction: Transaction): Promise<void> {
  const commits = transaction.table<Commit>("commits");
  const failed = (await commits.toArray()).filter(({ extraction }) => extraction.state === "failed");
  await commits.bulkPut(failed.map(markIfFailed));
}

/** Opens the database. Every query waits until data from an earlier release has been migrated. */
export function openDatabase(name = "keptlog", { beforeUpgrade, onUpgrade, ...options }: OpenOptions = {}): Database {
  // Strict durability, because a delivery attempt must be on disk before its request is sent.
  const db = new Dexie(name, { cache: "disabled", chromeTransactionDurability: "strict", ...options });
  let allowed: Promise<void> | undefined;
  const allow = beforeUpgrade && (() => (allowed ??= beforeUpgrade()));
  async function onlyAllow(): Promise<void> {
    if (allow) await Dexie.waitFor(allow());
  }
  declareFormat1(db, allow);
  // A version names only the tables that differ from those of the one before.
  db.version(2).stores({
    messages: `[sessionId+id], ${BY_POSITION}, ${PENDING}, pendingAt, unfinished`,
    bodies: "[sessionId+messageId]",
    chunks: "[sessionId+messageId+partId+n]",
    logs: "++id, sessionId",
  });
  db.version(3)
    .stores({
      sessions: "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt, withdrawing.at",
      commits: "[destination+sessionId+memory.id+archive], at, checkAt, untraced",
      memories: "[destination+uri], [destination+listedAt], forgottenAt, returned.at",
      changes: "[destination+uri+id], origin.sessionId",
      recalls: "[sessionId+messageId], *counted",
      tallies: "uri",
      copies: "[sessionId+withdrawal+path]",
    })
    .upgrade(async (transaction) => {
      if (allow) await Dexie.waitFor(allow());
      await leaveTracingToDo(transaction);
    });
  db.version(4)
    .stores({
      sessions:
        "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt, withdrawing.at, troubledAt",
      commits: "[destination+sessionId+memory.id+archive], at, checkAt, untraced, failedAt",
      outbox: "++id, sessionId, newest, failure.retryAt",
    })
    .upgrade(async (transaction) => {
      if (allow) await Dexie.waitFor(allow());
      await markFailedExtractions(transaction);
    });
  db.version(5)
    .stores({
      changes: "[destination+uri+id], origin.sessionId, at",
      recalls: "[sessionId+messageId], *counted, at",
      stale: "++id",
      packs: "[sessionId+from+to], bin",
      bins: "number",
      stripes: "[number+shelf]",
      ledgers: "id, *days, spent, root",
      totals: "[topic+day+place]",
    })
    // The background builds the index once it finds that there is none.
    .upgrade(onlyAllow);
  db.version(6)
    .stores({
      cursors: "key, seen, *awaited",
      sessions:
        "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt, withdrawing.at, troubledAt, *origins",
    })
    .upgrade(onlyAllow);
  db.version(DATABASE_FORMAT)
    .stores({
      sessions:
        "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt, withdrawing.at, troubledAt, *origins, opening.textHash, *copy.promptHashes, sentWrongly.since, exposedSince, removalCheck.at",
      messages: `[sessionId+id], ${BY_POSITION}, ${PENDING}, pendingAt, unfinished, copyKey`,
      tombstones: "id, *signs, *origins",
      ledgers: "id, *days, spent",
    })
    .upgrade(async (transaction) => {
      await onlyAllow();
      await prepareReclassifying(transaction);
    });
  db.on("ready", (opened) => moveFormat1Messages(opened as Database, onUpgrade), true);
  return db as Database;
}

/**
 * A worker cannot check that the background is up to date, so it leaves any migration to its page, which opened first.
 */
export const openInWorker = (): Database =>
  openDatabase(undefined, {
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
