// What deleting or pruning would take.

import { familyOf } from "../store/reads";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import { useLive } from "./live";

/** A session and its subagents. */
export const useFamily = (id: SessionId): Session[] | undefined =>
  useLive(async (db) => (await db.sessions.bulkGet(await familyOf(db, id))).filter((session) => !!session), [id]);

export const useWasRemoved = (id: SessionId): boolean | undefined =>
  useLive(async (db) => (await db.tombstones.where(":id").equals(id).count()) > 0, [id]);
