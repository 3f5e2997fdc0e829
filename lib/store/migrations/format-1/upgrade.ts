// Migrates a database of format 1. That format keyed messages by id alone, and IndexedDB cannot change a table's key,
// so every message has to move to a new table.
// - The version change only renames the old tables and rewrites the session rows. Moving gigabytes of messages in one
//   transaction would need twice the space, and would restart after each kill.
// - The messages then move in batches, before any query is answered. Each batch is one transaction that also records
//   the progress, so a kill loses only the current batch.
// - Every page and worker that opens the database meanwhile helps to move batches.

import type { Dexie, Table, Transaction } from "dexie";
import { FALLBACK_SOURCE } from "../../../sources/agents";
import { recordedCount } from "../../../transcript/counts";
import { type Database, startingWith } from "../../core/database";
import { deleteMeta, getMeta, readTotals, setMeta, type UpgradeJob } from "../../core/meta";
import {
  type Format1Body,
  type Format1Chunk,
  type Format1Message,
  upgradeBacklogRow,
  upgradeBody,
  upgradeMessage,
  upgradeSession,
} from "./rows";

const FORMAT_1 = {
  sessions: "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt",
  messages: "id, [sessionId+created+id], [sessionId+pendingAt+id], pendingAt, unfinished",
  bodies: "messageId",
  chunks: "[messageId+partId+n]",
  marks: "id, sessionId",
  gaps: "[to+engine]",
  engines: "url",
  backlog: "id",
  outbox: "++id, sessionId, newest",
  links: "[destination+sessionId], mismatch",
  commits: "[destination+sessionId+memory.id+archive], at, checkAt",
  tombstones: "id",
  logs: "++id",
  meta: "key",
};

/** The first three tables are empty once their rows have moved. */
const RENAMED = [
  ["messages", "format1Messages"],
  ["bodies", "format1Bodies"],
  ["chunks", "format1Chunks"],
  ["marks", "incidents"],
] as const;

const BATCH = { messages: 500, bytes: 4_000_000 };

async function renameOldTables(transaction: Transaction): Promise<void> {
  const { idbtrans } = transaction;
  for (const [from, to] of RENAMED) {
    // Dexie cannot rename a table. It has just created an empty one with the new name, which must be dropped first.
    idbtrans.db.deleteObjectStore(to);
    idbtrans.objectStore(from).name = to;
  }
  const [sessions, backlog] = [transaction.table("sessions"), transaction.table("backlog")];
  await sessions.bulkPut((await sessions.toArray()).map(upgradeSession));
  await backlog.bulkPut((await backlog.toArray()).map(upgradeBacklogRow));
  // Any engine that had responded was OpenCode 1.
  await transaction
    .table("engines")
    .filter(({ version }) => version !== undefined)
    .modify({ format: FALLBACK_SOURCE.format });
  await transaction.table("meta").put({ key: "upgrade", value: { after: "", moved: 0 } satisfies UpgradeJob });
}

/** Declares format 1, and an intermediate version that renames its message tables. */
export function declareFormat1(db: Dexie, askPermission: () => Promise<void>): void {
  db.version(1).stores(FORMAT_1);
  const renamed = RENAMED.flatMap(([from, to]) => [
    [from, null],
    [to, FORMAT_1[from]],
  ]);
  db.version(1.5)
    .stores(Object.fromEntries(renamed))
    .upgrade(async (transaction) => {
      await askPermission();
      await renameOldTables(transaction);
    });
}

interface OldTables {
  messages: Table<Format1Message, string>;
  bodies: Table<Format1Body, string>;
  chunks: Table<Format1Chunk, string[]>;
}

/** The leading messages that fit in one batch, and at least one. */
function firstBatchOf(messages: Format1Message[]): Format1Message[] {
  let bytes = 0;
  return messages.filter((message, i) => {
    // Only `sendableBytes` includes a tool's input, which can be a whole file.
    bytes += Math.max(message.bytes, message.sendableBytes);
    return i === 0 || bytes <= BATCH.bytes;
  });
}

async function moveChunks(db: Database, old: OldTables, { sessionId, id }: Format1Message): Promise<void> {
  const chunks = await old.chunks
    .where(":id")
    .between(...startingWith(id))
    .toArray();
  await db.chunks.bulkPut(chunks.map((chunk) => ({ ...chunk, sessionId })));
}

/** Resolves with the fraction that has moved, or with undefined when all messages have. */
async function moveBatch(db: Database, old: OldTables): Promise<number | undefined> {
  const job = await getMeta(db, "upgrade");
  if (!job) return undefined;
  // Reading from the start of the table would be slow, because it steps over every deleted row.
  const batch = firstBatchOf(await old.messages.where(":id").above(job.after).limit(BATCH.messages).toArray());
  const last = batch.at(-1)?.id;
  if (last === undefined) {
    await Promise.all([old.bodies.clear(), old.chunks.clear(), deleteMeta(db, "upgrade")]);
    return undefined;
  }
  const inBatch = <Row>(table: Table<Row, string>) => table.where(":id").between(job.after, last, false, true);
  const bodies = new Map((await inBatch(old.bodies).toArray()).map((body) => [body.messageId, body]));
  const moved = job.moved + batch.length;
  await Promise.all([
    db.messages.bulkPut(batch.map(upgradeMessage)),
    db.bodies.bulkPut(batch.map((message) => upgradeBody(message, bodies.get(message.id)))),
    ...batch.filter(({ streams }) => streams.length > 0).map((message) => moveChunks(db, old, message)),
    inBatch(old.messages).delete(),
    inBatch(old.bodies).delete(),
    setMeta(db, "upgrade", { after: last, moved }),
  ]);
  return moved / Math.max(moved, recordedCount(await readTotals(db)));
}

/** Moves any remaining messages. It runs each time the database opens, and nearly always finds none. */
export async function moveFormat1Messages(
  db: Database,
  onProgress?: (share: number | undefined) => void,
): Promise<void> {
  if (!(await getMeta(db, "upgrade"))) return;
  const old: OldTables = {
    messages: db.table("format1Messages"),
    bodies: db.table("format1Bodies"),
    chunks: db.table("format1Chunks"),
  };
  const tables = [db.messages, db.bodies, db.chunks, db.meta, ...Object.values(old)];
  try {
    for (let share: number | undefined = 0; share !== undefined; ) {
      onProgress?.(share);
      share = await db.transaction("rw", tables, async () => moveBatch(db, old));
    }
  } finally {
    onProgress?.(undefined);
  }
}
