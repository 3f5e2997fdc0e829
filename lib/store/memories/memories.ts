// Reads and writes the local copy of each destination's memories, and their changes. Neither is ever deleted.

import { applyFetchedMemory, type FetchedMemory, type HistoryStep, historyOf } from "../../memories/model/history";
import { isOnServer, type Memory, type MemoryChangeRow, type MemorySyncState } from "../../memories/model/memory";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";
import { changeMeta, getMeta } from "../core/meta";

export const getMemory = (db: Database, destination: string, uri: string): Promise<Memory | undefined> =>
  db.memories.get([destination, uri]);

/** Includes the memories that the server no longer has. */
export const memoriesOf = (db: Database, destination: string): Promise<Memory[]> =>
  db.memories
    .where(":id")
    .between(...startingWith(destination))
    .toArray();

/** Only the memories that the server still has. */
export const newestMemories = (db: Database, destination: string, limit: number): Promise<Memory[]> =>
  db.memories
    .where("[destination+listedAt]")
    .between(...startingWith(destination))
    .reverse()
    .limit(limit)
    .toArray();

export const returnedMemories = (db: Database, destination: string, limit: number): Promise<Memory[]> =>
  db.memories
    .orderBy("returned.at")
    .filter((memory) => memory.destination === destination)
    .limit(limit)
    .toArray();

export async function amendMemory(
  db: Database,
  { destination, uri }: Pick<Memory, "destination" | "uri">,
  patch: Pick<Memory, "forgetting" | "returned">,
): Promise<void> {
  await db.memories.update([destination, uri], patch);
}

/** Resolves with the forgotten memories that have just reappeared. All must belong to one destination. */
export function saveFetchedMemories(db: Database, fetchedMemories: FetchedMemory[], now: number): Promise<Memory[]> {
  return db.transaction("rw", db.memories, db.changes, async () => {
    const [stored, everForgotten] = await Promise.all([
      db.memories.bulkGet(fetchedMemories.map(({ destination, uri }) => [destination, uri])),
      db.memories.orderBy("forgottenAt").toArray(),
    ]);
    const forgotten = everForgotten.filter(({ destination }) => destination === fetchedMemories[0]?.destination);
    const results = fetchedMemories.map((fetched, i) => applyFetchedMemory(stored[i], fetched, forgotten, now));
    await Promise.all([
      db.memories.bulkPut(results.flatMap(({ memory }) => memory ?? [])),
      db.changes.bulkPut(results.flatMap(({ change }) => change ?? [])),
    ]);
    return results.flatMap(({ memory }, i) => (memory?.returned && !stored[i]?.returned ? memory : []));
  });
}

export async function saveChanges(db: Database, changes: MemoryChangeRow[]): Promise<void> {
  await db.changes.bulkPut(changes);
}

export const historyOfMemory = async (db: Database, destination: string, uri: string): Promise<HistoryStep[]> =>
  historyOf(
    await db.changes
      .where(":id")
      .between(...startingWith(destination, uri))
      .toArray(),
  );

/** Oldest first. */
export const changesFrom = async (db: Database, destination: string, id: SessionId): Promise<MemoryChangeRow[]> =>
  (await db.changes.where("origin.sessionId").equals(id).sortBy("at")).filter(
    (change) => change.destination === destination,
  );

/** A stored memory is kept unless the backup's version is newer. The next refresh then fetches the server's version. */
export function restoreMemories(db: Database, memories: Memory[]): Promise<void> {
  return db.transaction("rw", db.memories, async () => {
    const stored = await db.memories.bulkGet(memories.map(({ destination, uri }) => [destination, uri]));
    const isNewer = (theirs: Memory, ours?: Memory): boolean =>
      !ours || theirs.changedAt > ours.changedAt || (!isOnServer(ours) && !ours.forgottenAt && !!theirs.forgottenAt);
    await db.memories.bulkPut(memories.filter((theirs, i) => isNewer(theirs, stored[i])));
  });
}

const PAGE = 500;

/** The memories of every destination, in pages. */
export async function* allMemories(db: Database): AsyncGenerator<Memory[]> {
  for (let page = await db.memories.limit(PAGE).toArray(), last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await db.memories.where(":id").above([last.destination, last.uri]).limit(PAGE).toArray();
  }
}

export async function* allChanges(db: Database): AsyncGenerator<MemoryChangeRow[]> {
  for (let page = await db.changes.limit(PAGE).toArray(), last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await db.changes.where(":id").above([last.destination, last.uri, last.id]).limit(PAGE).toArray();
  }
}

export const readMemorySync = async (db: Database, destination: string): Promise<MemorySyncState | undefined> =>
  (await getMeta(db, "mirrors"))?.[destination];

export const changeMemorySync = (db: Database, destination: string, patch: Partial<MemorySyncState>): Promise<void> =>
  changeMeta(db, "mirrors", (all) => ({ ...all, [destination]: { triedAt: 0, ...all?.[destination], ...patch } }));

export async function restoreMemorySync(db: Database, destination: string, at: number): Promise<void> {
  await changeMemorySync(db, destination, {
    at: Math.max(at, (await readMemorySync(db, destination))?.at ?? 0),
    stale: true,
  });
}

export const changesBetween = (db: Database, from: number, before: number): Promise<MemoryChangeRow[]> =>
  db.changes.where("at").between(from, before).toArray();
