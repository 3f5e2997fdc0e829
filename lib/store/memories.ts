// Our copy of each destination's memories, and their changes. Neither is ever removed.

import { type Change, isHeld, type Memory, type Mirror } from "../alignment/memory";
import { afterSighting, historyOf, type Sighting, type Step } from "../alignment/memory-history";
import type { SessionId } from "../transcript/ids";
import { type Database, startingWith } from "./database";
import { changeMeta, getMeta } from "./meta";

export const getMemory = (db: Database, destination: string, uri: string): Promise<Memory | undefined> =>
  db.memories.get([destination, uri]);

/** With those that the server no longer has. */
export const memoriesOf = (db: Database, destination: string): Promise<Memory[]> =>
  db.memories
    .where(":id")
    .between(...startingWith(destination))
    .toArray();

/** Of those that the server has. */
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

/** Resolves with the memories that have just been found to be back. All must be of one destination. */
export function saveSightings(db: Database, sightings: Sighting[], now: number): Promise<Memory[]> {
  return db.transaction("rw", db.memories, db.changes, async () => {
    const [stored, everForgotten] = await Promise.all([
      db.memories.bulkGet(sightings.map(({ destination, uri }) => [destination, uri])),
      db.memories.orderBy("forgottenAt").toArray(),
    ]);
    const forgotten = everForgotten.filter(({ destination }) => destination === sightings[0]?.destination);
    const results = sightings.map((sighting, i) => afterSighting(stored[i], sighting, forgotten, now));
    await Promise.all([
      db.memories.bulkPut(results.flatMap(({ memory }) => memory ?? [])),
      db.changes.bulkPut(results.flatMap(({ change }) => change ?? [])),
    ]);
    return results.flatMap(({ memory }, i) => (memory?.returned && !stored[i]?.returned ? memory : []));
  });
}

export async function saveChanges(db: Database, changes: Change[]): Promise<void> {
  await db.changes.bulkPut(changes);
}

export const historyOfMemory = async (db: Database, destination: string, uri: string): Promise<Step[]> =>
  historyOf(
    await db.changes
      .where(":id")
      .between(...startingWith(destination, uri))
      .toArray(),
  );

/** Oldest first. */
export const changesFrom = async (db: Database, destination: string, id: SessionId): Promise<Change[]> =>
  (await db.changes.where("origin.sessionId").equals(id).sortBy("at")).filter(
    (change) => change.destination === destination,
  );

/** Ours stands, unless the backup's is newer. A refresh then reads the server's. */
export function restoreMemories(db: Database, memories: Memory[]): Promise<void> {
  return db.transaction("rw", db.memories, async () => {
    const stored = await db.memories.bulkGet(memories.map(({ destination, uri }) => [destination, uri]));
    const isNews = (theirs: Memory, ours?: Memory): boolean =>
      !ours || theirs.changedAt > ours.changedAt || (!isHeld(ours) && !ours.forgottenAt && !!theirs.forgottenAt);
    await db.memories.bulkPut(memories.filter((theirs, i) => isNews(theirs, stored[i])));
  });
}

const PAGE = 500;

/** Of every destination, in pages. */
export async function* allMemories(db: Database): AsyncGenerator<Memory[]> {
  for (let page = await db.memories.limit(PAGE).toArray(), last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await db.memories.where(":id").above([last.destination, last.uri]).limit(PAGE).toArray();
  }
}

export async function* allChanges(db: Database): AsyncGenerator<Change[]> {
  for (let page = await db.changes.limit(PAGE).toArray(), last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await db.changes.where(":id").above([last.destination, last.uri, last.id]).limit(PAGE).toArray();
  }
}

export const readMirror = async (db: Database, destination: string): Promise<Mirror | undefined> =>
  (await getMeta(db, "mirrors"))?.[destination];

export const changeMirror = (db: Database, destination: string, patch: Partial<Mirror>): Promise<void> =>
  changeMeta(db, "mirrors", (all) => ({ ...all, [destination]: { triedAt: 0, ...all?.[destination], ...patch } }));

export async function restoreMirror(db: Database, destination: string, at: number): Promise<void> {
  await changeMirror(db, destination, { at: Math.max(at, (await readMirror(db, destination))?.at ?? 0), stale: true });
}

export const changesBetween = (db: Database, from: number, before: number): Promise<Change[]> =>
  db.changes.where("at").between(from, before).toArray();
