// What each session was already given. Its transcript is the record. That is read only some time later, so the latest
// recalls are also kept in memory. Losing those can only repeat a memory.

import type { Database } from "../store/core/database";
import { recallsOf } from "../store/memories/recalls";
import type { SessionId } from "../transcript/ids";

const MAX_SESSIONS = 200;

export interface GivenList {
  /** When each memory was last given, by its URI. Leaves out what a compaction has dropped. */
  read(db: Database, id: SessionId, compactedAt?: number): Promise<Map<string, number>>;
  add(id: SessionId, uris: string[], at: number): void;
  clear(id: SessionId, at: number): void;
}

export function createGivenList(): GivenList {
  const sessions = new Map<SessionId, { clearedAt: number; givenAt: Map<string, number> }>();
  function entryOf(id: SessionId): { clearedAt: number; givenAt: Map<string, number> } {
    const entry = sessions.get(id) ?? { clearedAt: 0, givenAt: new Map() };
    sessions.delete(id);
    sessions.set(id, entry);
    for (const oldest of [...sessions.keys()].slice(0, -MAX_SESSIONS)) sessions.delete(oldest);
    return entry;
  }
  return {
    async read(db, id, compactedAt = 0) {
      const recorded = (await recallsOf(db, id)).flatMap(({ given, at }) =>
        given.map(({ uri }): [string, number] => [uri, at]),
      );
      const { clearedAt, givenAt } = entryOf(id);
      const all = [...recorded, ...givenAt].filter(([, at]) => at >= Math.max(clearedAt, compactedAt));
      return new Map(all.sort(([, a], [, b]) => a - b));
    },
    add(id, uris, at) {
      for (const uri of uris) entryOf(id).givenAt.set(uri, at);
    },
    clear(id, at) {
      entryOf(id).clearedAt = at;
    },
  };
}
