// Reads the local copy of the memories of the connected server, or of the last one.

import { useEffect, useMemo, useState } from "preact/hooks";
import type { MemoryStatus } from "../../lib/connection/health";
import type { HistoryStep } from "../../lib/memories/model/history";
import type { Memory, MemorySyncState } from "../../lib/memories/model/memory";
import type { Recall } from "../../lib/memories/model/recall";
import { type Config, lastConnection } from "../../lib/settings/settings";
import type { Database } from "../../lib/store/core/database";
import { messagesById } from "../../lib/store/core/messages";
import { readConfig, readMemoryStatus } from "../../lib/store/core/meta";
import { getSessions } from "../../lib/store/core/sessions";
import {
  getMemory,
  historyOfMemory,
  memoriesOf,
  newestMemories,
  readMemorySync,
} from "../../lib/store/memories/memories";
import { recallCountsOf, recallsNaming } from "../../lib/store/memories/recalls";
import type { SessionId } from "../../lib/transcript/ids";
import { titleOf } from "../../lib/transcript/session";
import { useLive } from "../../lib/view/live";

export interface MemoriesStatus {
  config: Config;
  status: MemoryStatus;
  /** Undefined if no server has ever been connected. */
  destination?: string;
  sync?: MemorySyncState;
}

export const useMemoriesStatus = (): MemoriesStatus | undefined =>
  useLive(async (db) => {
    const [config, status] = await Promise.all([readConfig(db), readMemoryStatus(db)]);
    const destination = lastConnection(config)?.destination;
    return { config, status, destination, sync: await readMemorySync(db, destination ?? "") };
  });

const FIRST_MEMORIES = 60;

export interface LoadedMemories {
  memories: Memory[];
  /** The number of recalls of each memory, by URI. */
  recalls: Map<string, number>;
  /** False while only the newest memories are loaded. */
  isWhole: boolean;
}

/** Loads the newest memories first, and all of them once those have been painted. */
export function useMemories(destination: string): LoadedMemories | undefined {
  const [isPainted, setPainted] = useState(false);
  const first = useLive(
    async (db) => {
      const memories = await newestMemories(db, destination, FIRST_MEMORIES);
      return {
        memories,
        recallCounts: await recallCountsOf(
          db,
          memories.map(({ uri }) => uri),
        ),
      };
    },
    [destination],
  );
  useEffect(() => void (first && setPainted(true)), [first]);
  const all = useLive(async (db) => (isPainted ? memoriesOf(db, destination) : undefined), [destination, isPainted]);
  const allRecallCounts = useLive(async (db) => (isPainted ? recallCountsOf(db) : undefined), [isPainted]);
  const [memories, recallCounts] =
    all && allRecallCounts ? [all, allRecallCounts] : [first?.memories, first?.recallCounts];
  return useMemo(
    () =>
      memories && {
        memories,
        recalls: new Map(recallCounts?.map(({ uri, count }) => [uri, count])),
        isWhole: memories === all,
      },
    [memories, recallCounts],
  );
}

export interface Blame {
  memory?: Memory;
  history: HistoryStep[];
  /** The titles of the sessions in the history that are still recorded. */
  titles: Map<SessionId, string>;
}

const titlesOf = async (db: Database, ids: SessionId[]): Promise<Map<SessionId, string>> =>
  new Map((await getSessions(db, [...new Set(ids)])).map((session) => [session.id, titleOf(session)]));

export const useBlame = (destination: string, uri: string): Blame | undefined =>
  useLive(
    async (db) => {
      const [memory, history] = await Promise.all([
        getMemory(db, destination, uri),
        historyOfMemory(db, destination, uri),
      ]);
      return {
        memory,
        history,
        titles: await titlesOf(
          db,
          history.flatMap(({ origins }) => origins.map(({ sessionId }) => sessionId)),
        ),
      };
    },
    [destination, uri],
  );

export interface RecalledInto extends Recall {
  title: string;
  prompt: string;
}

/** The newest `limit` prompts that a memory was recalled into, and their total number. */
export function useRecallsOf(uri: string, limit: number): { total: number; newest: RecalledInto[] } | undefined {
  const all = useLive((db) => recallsNaming(db, uri), [uri]);
  const shown = all?.slice(0, limit) ?? [];
  const words = useLive(
    async (db) => {
      const [titles, ...messages] = await Promise.all([
        titlesOf(
          db,
          shown.map(({ sessionId }) => sessionId),
        ),
        ...shown.map(({ sessionId, messageId }) => messagesById(db, sessionId, [messageId])),
      ]);
      return shown.map((recall, i) => ({
        ...recall,
        title: titles.get(recall.sessionId) ?? "",
        prompt: messages[i]?.[0]?.preview ?? "",
      }));
    },
    [shown.map(({ sessionId, messageId }) => [sessionId, messageId])],
  );
  return all && { total: all.length, newest: words ?? [] };
}
