import type { SessionId } from "../core/ids";
import { type FullMessage, fullMessages, messageIdsOf } from "../store/reads";
import { useLive } from "./live";

export const useMessages = (id: SessionId): FullMessage[] | undefined =>
  useLive(async (db) => fullMessages(db, await messageIdsOf(db, id)), [id]);
