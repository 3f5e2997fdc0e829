// The database's schema in each released format, and the migration to it. A format's number is its Dexie version.
// Formats 2 to 5, and 7 to 10, were never released. Each version lists only the tables that differ from the version before.

import Dexie from "dexie";
import { BY_POSITION, PENDING } from "../core/database";
import { declareFormat1 } from "./format-1/upgrade";
import { upgradeFormat6 } from "./format-6/upgrade";

export const DATABASE_FORMAT = 11;

const SESSION_INDEXES_6 =
  "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt, withdrawing.at, troubledAt, *origins";
const SESSION_INDEXES_7 = `${SESSION_INDEXES_6}, opening.textHash, *copy.promptHashes, sentWrongly.since, exposedSince, removalCheck.at`;
const MESSAGE_INDEXES_6 = `[sessionId+id], ${BY_POSITION}, ${PENDING}, pendingAt, unfinished`;

/** `beforeUpgrade` is awaited before the first change to an existing database. */
export function declareVersions(db: Dexie, beforeUpgrade?: () => Promise<void>): void {
  let permission: Promise<void> | undefined;
  async function askPermission(): Promise<void> {
    if (beforeUpgrade) await Dexie.waitFor((permission ??= beforeUpgrade()));
  }

  declareFormat1(db, askPermission);
  db.version(6).stores({
    sessions: SESSION_INDEXES_6,
    messages: MESSAGE_INDEXES_6,
    bodies: "[sessionId+messageId]",
    chunks: "[sessionId+messageId+partId+n]",
    cursors: "key, seen, *awaited",
    outbox: "++id, sessionId, newest, failure.retryAt",
    commits: "[destination+sessionId+memory.id+archive], at, checkAt, untraced, failedAt",
    memories: "[destination+uri], [destination+listedAt], forgottenAt, returned.at",
    changes: "[destination+uri+id], origin.sessionId, at",
    recalls: "[sessionId+messageId], *counted, at",
    tallies: "uri",
    copies: "[sessionId+withdrawal+path]",
    stale: "++id",
    packs: "[sessionId+from+to], bin",
    bins: "number",
    stripes: "[number+shelf]",
    ledgers: "id, *days, spent, root",
    totals: "[topic+day+place]",
    logs: "++id, sessionId",
  });
  db.version(7)
    .stores({
      sessions: SESSION_INDEXES_7,
      messages: `${MESSAGE_INDEXES_6}, copyKey`,
      tombstones: "id, *signs, *origins",
      ledgers: "id, *days, spent",
    })
    .upgrade(async (transaction) => {
      await askPermission();
      await upgradeFormat6(transaction);
    });
  db.version(8)
    .stores({
      packs: null,
      bins: null,
      stripes: null,
      blocks: "[sessionId+from+to]",
      segments: "id",
      postings: "[segment+number]",
    })
    .upgrade(async (transaction) => {
      await askPermission();
      await transaction.table("meta").delete("index");
    });
  db.version(9).stores({ backupQueue: "[id+event]" }).upgrade(askPermission);
  db.version(10)
    .stores({ sessions: `${SESSION_INDEXES_7}, continues` })
    .upgrade(askPermission);
  db.version(DATABASE_FORMAT)
    .stores({
      blockLists: "sessionId, compactAt",
      messageBlocks: "[sessionId+id], *copyKeys",
      bodyBlocks: "[sessionId+id]",
    })
    .upgrade(async (transaction) => {
      await askPermission();
      // Every message is still a row. The background moves the settled ones into blocks.
      const ids = await transaction.table("sessions").toCollection().primaryKeys();
      await transaction.table("blockLists").bulkPut(ids.map((sessionId) => ({ sessionId, blocks: [], compactAt: 0 })));
      await transaction.table("meta").delete("index");
    });
}
