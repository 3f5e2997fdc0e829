// What each session was already given. Its transcript is the record. That is read only some time later, so the latest
// recalls are also kept in memory, with the session's folder. Losing those can only repeat a memory.

import type { Database } from "../store/core/database";
import { recallsOf } from "../store/memories/recalls";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";

const MAX_SESSIONS = 200;

export interface GivenList {
  /** When each memory was last given, by its URI. Leaves out what a compaction has dropped. */
  read(db: Database, id: SessionId, session?: Session): Promise<Map<string, number>>;
  add(id: SessionId, uris: string[], at: number): void;
  clear(id: SessionId, at: number): void;
  noteFolder(id: SessionId, folder: string): void;
  /** The folder from which the session's hook first asked. */
  folderOf(id: SessionId): string | undefined;
}

interface Entry {
  clearedAt: number;
  givenAt: Map<string, number>;
  folder?: string;
}

/** A fork's model has what its origin was given, even if its own file does not repeat that. */
async function recordedIn(db: Database, id: SessionId, session?: Session): Promise<[string, number][]> {
  const origin = session?.about?.fork?.ofId;
  const inherited = (origin ? await recallsOf(db, origin) : []).filter(
    ({ at }) => at <= (session?.about?.created ?? 0),
  );
  return [...inherited, ...(await recallsOf(db, id))].flatMap(({ given, at }) =>
    given.map(({ uri }): [string, number] => [uri, at]),
  );
}

export function createGivenList(): GivenList {
  const sessions = new Map<SessionId, Entry>();
  function entryOf(id: SessionId): Entry {
    const entry = sessions.get(id) ?? { clearedAt: 0, givenAt: new Map() };
    sessions.delete(id);
    sessions.set(id, entry);
    for (const oldest of [...sessions.keys()].slice(0, -MAX_SESSIONS)) sessions.delete(oldest);
    return entry;
  }
  return {
    async read(db, id, session) {
      const recorded = await recordedIn(db, id, session);
      const { clearedAt, givenAt } = entryOf(id);
      const all = [...recorded, ...givenAt].filter(([, at]) => at >= Math.max(clearedAt, session?.compactedAt ?? 0));
      return new Map(all.sort(([, a], [, b]) => a - b));
    },
    add(id, uris, at) {
      for (const uri of uris) entryOf(id).givenAt.set(uri, at);
    },
    clear(id, at) {
      entryOf(id).clearedAt = at;
    },
    noteFolder(id, folder) {
      entryOf(id).folder ??= folder;
    },
    folderOf: (id) => sessions.get(id)?.folder,
  };
}
