// What the background remembers between agents' requests, so that a request need not read whole tables. A write to
// a table ends its cache, and a session that is chosen is checked against its stored row.

import { MEMORY_SERVER } from "../destinations/registry";
import { stepsSinceAdded } from "../memories/model/history";
import type { Memory } from "../memories/model/memory";
import { locationKeyOf, type SessionLocation } from "../privacy/projects";
import type { Database } from "../store/core/database";
import { onWrite } from "../store/core/on-write";
import { sessionsSavedSince } from "../store/core/sessions";
import { historyOfMemory, memoriesOf } from "../store/memories/memories";
import type { SessionId } from "../transcript/ids";
import { countWords, type WordCounts } from "./rank-memories";

/** A transaction stamps its rows when it begins, so it may end after a later one has been seen. */
const TRANSACTION_MS = 2000;

export interface SessionSummary {
  /** The same object for all sessions that have been in the same folders. */
  location: SessionLocation;
  isKeptLocal: boolean;
  isSubagent: boolean;
  activeAt: number;
}

/** The sessions that have taught a memory since it was last added. */
export interface Teachers {
  /** Each with its latest such turn, newest first. */
  sessions: { session: SessionId; turn: number }[];
  /** Otherwise something that Keptlog did not see has added it. */
  wasAddedByThem: boolean;
}

export interface Caches {
  /** It may still have sessions that were deleted. */
  sessions(): Promise<Map<SessionId, SessionSummary>>;
  memories(destination: string): Promise<Map<string, Memory>>;
  wordsOf(memory: Memory): WordCounts;
  teachersOf(memory: Memory): Promise<Teachers>;
}

function sessionCache(db: Database, now: () => number, signal: AbortSignal): Caches["sessions"] {
  const [summaries, locations] = [new Map<SessionId, SessionSummary>(), new Map<string, SessionLocation>()];
  let [readTo, reading]: [number, Promise<void>?] = [0];
  async function readChanges(): Promise<void> {
    const began = now();
    for (const session of await sessionsSavedSince(db, Math.min(readTo, began) - TRANSACTION_MS)) {
      const { id, directory, movedFrom, about, keepLocal, parentId, activeAt } = session;
      const location = locations.get(locationKeyOf(session)) ?? {
        directory,
        movedFrom,
        about: about && { projectId: about.projectId },
      };
      locations.set(locationKeyOf(session), location);
      summaries.set(id, { location, isKeptLocal: !!(keepLocal || about?.byProgram), isSubagent: !!parentId, activeAt });
    }
    readTo = began;
  }
  onWrite(db, ["sessions"], () => (reading = undefined), signal);
  return async () => {
    await (reading ??= readChanges()).catch((error: unknown) => {
      reading = undefined;
      throw error;
    });
    return summaries;
  };
}

function memoryCache(db: Database, signal: AbortSignal): Pick<Caches, "memories" | "wordsOf"> {
  const words = new Map<string, { text: string; counts: WordCounts }>();
  let [writes, copy]: [number, { writes: number; destination: string; byUri: Map<string, Memory> }?] = [0];
  onWrite(db, ["memories"], () => writes++, signal);
  return {
    async memories(destination) {
      if (copy?.writes !== writes || copy.destination !== destination)
        copy = {
          writes,
          destination,
          byUri: new Map((await memoriesOf(db, destination)).map((one) => [one.uri, one])),
        };
      return copy.byUri;
    },
    wordsOf({ uri, text }) {
      const known = words.get(uri);
      if (known?.text === text) return known.counts;
      const counts = countWords(`${MEMORY_SERVER.parseMemoryUri(uri)?.name} ${text}`);
      words.set(uri, { text, counts });
      return counts;
    },
  };
}

/** A memory such as the profile can have been changed by thousands of sessions. */
function teacherCache(db: Database, signal: AbortSignal): Caches["teachersOf"] {
  let known = new Map<string, Teachers>();
  onWrite(db, ["changes"], () => (known = new Map()), signal);
  async function read({ destination, uri }: Memory): Promise<Teachers> {
    const steps = stepsSinceAdded(await historyOfMemory(db, destination, uri));
    const turns = new Map<SessionId, number>();
    for (const origin of steps.flatMap(({ origins }) => origins).reverse())
      if (!turns.has(origin.sessionId)) turns.set(origin.sessionId, origin.turns[0]?.number ?? 1);
    return {
      sessions: Array.from(turns, ([session, turn]) => ({ session, turn })),
      wasAddedByThem: steps[0]?.change === "added" && steps[0].origins.length > 0,
    };
  }
  return async (memory) => {
    const [cache, key] = [known, `${memory.destination} ${memory.uri}`];
    const teachers = cache.get(key) ?? (await read(memory));
    cache.set(key, teachers);
    return teachers;
  };
}

export const createCaches = (db: Database, now: () => number, signal: AbortSignal): Caches => ({
  sessions: sessionCache(db, now, signal),
  ...memoryCache(db, signal),
  teachersOf: teacherCache(db, signal),
});
