// Recalls, and how often each memory has been in one. Whoever changes them does so within `transact`.

import type { Recall, Tally } from "../alignment/recall";
import { same } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import { type Database, startingWith } from "./database";
import { keysOf } from "./messages";

async function retally(db: Database, removed: (Recall | undefined)[], added: Recall[]): Promise<void> {
  const moves = new Map<string, number>();
  for (const uri of removed.flatMap((recall) => recall?.counted ?? [])) moves.set(uri, (moves.get(uri) ?? 0) - 1);
  for (const uri of added.flatMap((recall) => recall.counted)) moves.set(uri, (moves.get(uri) ?? 0) + 1);
  const stored = await db.tallies.bulkGet([...moves.keys()]);
  const tallies = [...moves].map(([uri, move], i) => ({ uri, count: (stored[i]?.count ?? 0) + move }));
  await Promise.all([
    db.tallies.bulkPut(tallies.filter(({ count }) => count > 0)),
    db.tallies.bulkDelete(tallies.flatMap(({ uri, count }) => (count > 0 ? [] : uri))),
  ]);
}

/** Each takes the place of what was known of its prompt, and none may come twice. */
export async function saveRecalls(db: Database, recalls: Recall[]): Promise<void> {
  const stored = await db.recalls.bulkGet(recalls.map(({ sessionId, messageId }) => [sessionId, messageId]));
  const merged = recalls.map((recall, i) => ({ ...recall, text: recall.text ?? stored[i]?.text }));
  if (!same(stored, merged)) await Promise.all([db.recalls.bulkPut(merged), retally(db, stored, merged)]);
}

export const recallsOf = (db: Database, id: SessionId): Promise<Recall[]> =>
  db.recalls
    .where(":id")
    .between(...startingWith(id))
    .toArray();

/** Of all its messages, or `only` of these. */
export async function removeRecallsOf(db: Database, id: SessionId, only?: ReadonlySet<string>): Promise<void> {
  const recalls = (await recallsOf(db, id)).filter(({ messageId }) => only?.has(messageId) ?? true);
  if (recalls.length === 0) return;
  await Promise.all([db.recalls.bulkDelete(recalls.map(({ messageId }) => [id, messageId])), retally(db, recalls, [])]);
}

/** Leaves out prompts that have none. */
export const recallsInto = async (db: Database, id: SessionId, messageIds: string[]): Promise<Recall[]> =>
  (await db.recalls.bulkGet(keysOf(id, messageIds))).filter((recall) => recall !== undefined);

/** Newest first. */
export const recallsNaming = async (db: Database, uri: string): Promise<Recall[]> =>
  (await db.recalls.where("counted").equals(uri).toArray()).sort((a, b) => b.at - a.at);

/** With no addresses, all. */
export const talliesOf = async (db: Database, uris?: string[]): Promise<Tally[]> =>
  (await (uris ? db.tallies.bulkGet(uris) : db.tallies.toArray())).filter((tally) => tally !== undefined);

export const recallsBetween = (db: Database, from: number, before: number): Promise<Recall[]> =>
  db.recalls.where("at").between(from, before).toArray();
