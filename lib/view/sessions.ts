import type { SessionId } from "../core/ids";
import type { Session } from "../core/records";
import { type FullMessage, fullMessages, messageIdsOf } from "../store/reads";
import { useLive } from "./live";

export type { FullMessage };

export const useSessions = (): Session[] | undefined =>
  useLive((db) => db.sessions.orderBy("activeAt").reverse().toArray());

export const useMessages = (id: SessionId): FullMessage[] | undefined =>
  useLive(async (db) => fullMessages(db, await messageIdsOf(db, id)), [id]);
