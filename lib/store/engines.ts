// How each engine was when we last heard of it, and the times when we were not listening.

import { type EngineStatus, newEngineStatus } from "../connection/health";
import { same } from "../transcript/digest";
import type { Gap } from "../transcript/records";
import type { Database } from "./database";

export const engineStatus = (db: Database, url: string): Promise<EngineStatus | undefined> => db.engines.get(url);

/** The addresses of those that answer. */
export async function enginesUp(db: Database): Promise<Set<string>> {
  const statuses = await db.engines.toArray();
  return new Set(statuses.filter((status) => status.state === "ok").map((status) => status.url));
}

/** `change` may call `addGap`. If it gives no status, the stored one stays. */
export function changeEngineStatus(
  db: Database,
  url: string,
  change: (status: EngineStatus) => Promise<EngineStatus | undefined>,
): Promise<void> {
  return db.transaction("rw", db.engines, db.gaps, async () => {
    const status = await change((await db.engines.get(url)) ?? newEngineStatus(url));
    if (status) await db.engines.put(status);
  });
}

export async function noteListedThrough(db: Database, url: string, listedThrough: number): Promise<void> {
  await db.engines.update(url, { listedThrough });
}

/** Writes only a change, since each write has every open page read the engines again. */
async function amendStatus(db: Database, url: string, patch: Partial<EngineStatus>): Promise<void> {
  const status = await db.engines.get(url);
  if (status && !same(status, { ...status, ...patch })) await db.engines.update(url, patch);
}

export const noteUnlisted = (db: Database, url: string, unlisted: string | undefined): Promise<void> =>
  amendStatus(db, url, { unlisted });

export const noteLapsing = (db: Database, url: string, lapsing: EngineStatus["lapsing"]): Promise<void> =>
  amendStatus(db, url, { lapsing });

/** The next catch-up of each engine lists every session since install. */
export async function forgetListings(db: Database): Promise<void> {
  await db.engines.toCollection().modify({ listedThrough: undefined });
}

export async function keepOnlyEngines(db: Database, urls: string[]): Promise<void> {
  await db.engines.where("url").noneOf(urls).delete();
}

const MOST_GAPS = 2000;

/** The oldest make way. */
export async function addGap(db: Database, gap: Gap): Promise<void> {
  await db.gaps.put(gap);
  const surplus = (await db.gaps.count()) - MOST_GAPS;
  if (surplus > 0) await db.gaps.limit(surplus).delete();
}

export const allGaps = (db: Database): Promise<Gap[]> => db.gaps.toArray();

/** The first gaps in one engine's stream that ended after `time`. */
export const gapsAfter = (db: Database, engine: string | undefined, time: number, limit: number): Promise<Gap[]> =>
  db.gaps
    .where(":id")
    .above([time])
    .filter((gap) => gap.engine === engine)
    .limit(limit)
    .toArray();
