// Import, export, backup and restore as the pages do them, without a worker.

import { readFileSync } from "node:fs";
import { Dexie } from "dexie";
import { exportSessions } from "../../lib/data/export.ts";
import { inspectBackup, restoreBackup } from "../../lib/data/read-backup.ts";
import { backUp } from "../../lib/data/write-backup.ts";
import { readSessionFile } from "../../lib/sources/import/read-file.ts";
import { messagesIn } from "../../lib/store/blocks/encoding.ts";
import { importSessions } from "../../lib/store/data/import.ts";
import { bodiesIn } from "./stored.ts";

const ignore = () => {};

export const samplePath = (name) => `test/fixtures/samples/${name}.json`;
export const sample = (name) => readFileSync(samplePath(name), "utf8");

export const importText = async (k, text, restores = "pruned") =>
  importSessions(k.db, await readSessionFile(text), { now: k.now(), restores }, ignore);

export async function exported(k, request) {
  const { name, bytes } = await exportSessions(k.db, { subagents: false, ...request }, ignore);
  const buffer = Buffer.from(await new Response(bytes).arrayBuffer());
  return { name, buffer, text: String(buffer) };
}

export const backupOf = async (k) => new Response((await backUp(k.db, k.now(), ignore)).bytes).blob();

export async function restore(k, file, withSettings = true, withDeleted = false) {
  const { header } = await inspectBackup(file, ignore);
  await k.commands.beginRestore(header.config);
  const leftOut = await restoreBackup(k.db, file, { withSettings, withDeleted }, k.now(), ignore);
  await k.commands.finishRestore(header.config, withSettings);
  return leftOut;
}

/** The rows of the backup's queue have the real time and a random number, so only their keys are compared. */
const rowsOf = (table) => (table.name === "backupQueue" ? table.toCollection().primaryKeys() : table.toArray());

/** Every row of every table. What is in blocks is listed as rows too, so that it can be searched and compared. */
export async function dump(db) {
  const tables = await Promise.all(db.tables.map(async (table) => [table.name, await rowsOf(table)]));
  const { blockLists: _, messageBlocks, bodyBlocks, messages, bodies, ...others } = Object.fromEntries(tables);
  const keyOf = ({ sessionId, id, messageId }) => [sessionId, id ?? messageId];
  const inOrder = (rows) => rows.sort((a, b) => Dexie.cmp(keyOf(a), keyOf(b)));
  return {
    ...others,
    messages: inOrder([...messages, ...messageBlocks.flatMap(messagesIn)]),
    bodies: inOrder([...bodies, ...bodiesIn(messageBlocks, bodyBlocks)]),
  };
}
