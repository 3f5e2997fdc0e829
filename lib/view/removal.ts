// What deleting or pruning would take.

import { familyOf, getSessions } from "../store/sessions";
import { forgottenAmong } from "../store/tombstones";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import { useLive } from "./live";

/** A session and its subagents. */
export const useFamily = (id: SessionId): Session[] | undefined =>
  useLive(async (db) => getSessions(db, await familyOf(db, id)), [id]);

export const useWasRemoved = (id: SessionId): boolean | undefined =>
  useLive(async (db) => (await forgottenAmong(db, [id])).length > 0, [id]);
