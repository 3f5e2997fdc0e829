// Reads what deleting or pruning would remove.

import { getSessions, sessionWithSubagents } from "../../lib/store/core/sessions";
import { idsWithTombstones } from "../../lib/store/core/tombstones";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import { useLive } from "../../lib/view/live";

/** The sessions and their subagents. */
export const useFamilies = (ids: SessionId[]): Session[] | undefined =>
  useLive(
    async (db) =>
      getSessions(db, [...new Set((await Promise.all(ids.map((id) => sessionWithSubagents(db, id)))).flat())]),
    [ids],
  );

export const useWasRemoved = (id: SessionId): boolean | undefined =>
  useLive(async (db) => (await idsWithTombstones(db, [id])).length > 0, [id]);
