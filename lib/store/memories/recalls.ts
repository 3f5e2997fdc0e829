// Reads and writes recalls, and the number of times that each memory was recalled. Write inside an `editTransaction`.

import type { Recall, RecallCount } from "../../memories/model/recall";
import { isSameJson } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";
import { keysOf } from "../core/messages";

async function updateRecallCounts(db: Database, removed: (Recall | undefined)[], added: Recall[]): Promise<void> {
  const deltas = new Map<string, number>();
  for (const uri of removed.flatMap((recall) => recall?.counted ?? [])) deltas.set(uri, (deltas.get(uri) ?? 0) - 1);
  for (const uri of added.flatMap((recall) => recall.counted)) deltas.set(uri, (deltas.get(uri) ?? 0) + 1);
  const stored = await db.tallies.bulkGet([...deltas.keys()]);
  const recallCounts = [...deltas].map(([uri, delta], i) => ({ uri, count: (stored[i]?.count ?? 0) + delta }));
  await Promise.all([
    db.tallies.bulkPut(recallCounts.filter(({ count }) => count > 0)),
    db.tallies.bulkDelete(recallCounts.flatMap(({ uri, count }) => (count > 0 ? [] : uri))),
  ]);
}

/** Each recall replaces the stored one for its prompt. A prompt must not appear twice in `recalls`. */
export async function saveRecalls(db: Database, recalls: Recall[]): Promise<void> {
  const stored = await db.recalls.bulkGet(recalls.map(({ sessionId, messageId }) => [sessionId, messageId]));
  const merged = recalls.map((recall, i) => ({ ...recall, text: recall.text ?? stored[i]?.text }));
  if (!isSameJson(stored, merged))
    await Promise.all([db.recalls.bulkPut(merged), updateRecallCounts(db, stored, merged)]);
}

export const recallsOf = (db: Database, id: SessionId): Promise<Recall[]> =>
  db.recalls
    .where(":id")
    .between(...startingWith(id))
    .toArray();

/** Removes the recalls of all the session's messages, or of `only` these. */
export async function removeRecallsOf(db: Database, id: SessionId, only?: ReadonlySet<string>): Promise<void> {
  const recalls = (await recallsOf(db, id)).filter(({ messageId }) => only?.has(messageId) ?? true);
  if (recalls.length === 0) return;
  await Promise.all([
    db.recalls.bulkDelete(recalls.map(({ messageId }) => [id, messageId])),
    updateRecallCounts(db, recalls, []),
  ]);
}

/** Prompts without a recall are left out. */
export const recallsInto = async (db: Database, id: SessionId, messageIds: string[]): Promise<Recall[]> =>
  (await db.recalls.bulkGet(keysOf(id, messageIds))).filter((recall) => recall !== undefined);

/** The recalls that include a memory, newest first. */
export const recallsNaming = async (db: Database, uri: string): Promise<Recall[]> =>
  (await db.recalls.where("counted").equals(uri).toArray()).sort((a, b) => b.at - a.at);

/** Without `uris`, returns the counts of all memories. */
export const recallCountsOf = async (db: Database, uris?: string[]): Promise<RecallCount[]> =>
  (await (uris ? db.tallies.bulkGet(uris) : db.tallies.toArray())).filter((tally) => tally !== undefined);

export const recallsBetween = (db: Database, from: number, before: number): Promise<Recall[]> =>
  db.recalls.where("at").between(from, before).toArray();
