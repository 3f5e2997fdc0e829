// Stores each engine's last known status, and the periods when we were not listening to it.

import { type EngineStatus, newEngineStatus } from "../../connection/health";
import { isSameJson } from "../../transcript/hash";
import type { StreamGap } from "../../transcript/incident";
import type { Database } from "../core/database";

export const engineStatus = (db: Database, url: string): Promise<EngineStatus | undefined> => db.engines.get(url);

/** The addresses of the engines that are responding. */
export async function enginesUp(db: Database): Promise<Set<string>> {
  const statuses = await db.engines.toArray();
  return new Set(statuses.filter((status) => status.state === "ok").map((status) => status.url));
}

/** `change` may call `addGap`. If it returns undefined, the stored status is kept. */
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

/** Skips the write if nothing changes, because each write makes every open page query the engines again. */
async function amendStatus(db: Database, url: string, patch: Partial<EngineStatus>): Promise<void> {
  const status = await db.engines.get(url);
  if (status && !isSameJson(status, { ...status, ...patch })) await db.engines.update(url, patch);
}

export const noteListingError = (db: Database, url: string, unlisted: string | undefined): Promise<void> =>
  amendStatus(db, url, { unlisted });

export const notePairingExpiry = (db: Database, url: string, lapsing: EngineStatus["lapsing"]): Promise<void> =>
  amendStatus(db, url, { lapsing });

/** Makes the next catch-up of each engine list every session since the install. */
export async function resetListingProgress(db: Database): Promise<void> {
  await db.engines.toCollection().modify({ listedThrough: undefined });
}

export async function keepOnlyEngines(db: Database, urls: string[]): Promise<void> {
  await db.engines.where("url").noneOf(urls).delete();
}

const MAX_GAPS = 2000;

/** The oldest gaps are deleted once there are more than `MAX_GAPS`. */
export async function addGap(db: Database, gap: StreamGap): Promise<void> {
  await db.gaps.put(gap);
  const surplus = (await db.gaps.count()) - MAX_GAPS;
  if (surplus > 0) await db.gaps.limit(surplus).delete();
}

export const allGaps = (db: Database): Promise<StreamGap[]> => db.gaps.toArray();

/** The first gaps in one engine's stream that ended after `time`. */
export const gapsAfter = (
  db: Database,
  engine: string | undefined,
  time: number,
  limit: number,
): Promise<StreamGap[]> =>
  db.gaps
    .where(":id")
    .above([time])
    .filter((gap) => gap.engine === engine)
    .limit(limit)
    .toArray();
