import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Database } from "../store/core/database";
import { throttledLiveQuery } from "../store/core/live-query";
import { allSessionIds, countSessions, newestSessions, sessionsSavedSince } from "../store/core/sessions";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/session";
import { type SessionNames, sessionNamesOf } from "../transcript/session-names";
import { useApp } from "./app";

const FIRST_SESSIONS = 50;
/**
 * A write is timestamped before it waits for the database, so it can be stored with an earlier time than the previous
 * one.
 */
const OVERLAP_MS = 30_000;

export const byActivity = (a: Session, b: Session): number => b.activeAt - a.activeAt || (a.id < b.id ? -1 : 1);

/** Loads the newest sessions first and the rest a moment later. After that, only changed sessions are read. */
function followSessions(
  db: Database,
  whole: boolean,
  publish: (sessions: Session[]) => void,
  fail: (error: unknown) => void,
): () => void {
  let byId = new Map<SessionId, Session>();
  let readAt: number | undefined;
  let stop = (): void => {};
  let stopped = false;
  const publishSessions = (): void => publish([...byId.values()].sort(byActivity));

  async function changes(): Promise<{ at: number; changed: Session[]; ids?: SessionId[] }> {
    const at = Date.now();
    const changed = await sessionsSavedSince(db, readAt === undefined ? 0 : Math.min(readAt, at) - OVERLAP_MS);
    const expected = byId.size + changed.filter(({ id }) => !byId.has(id)).length;
    return {
      at,
      changed,
      ids: (await countSessions(db)) === expected ? undefined : await allSessionIds(db),
    };
  }

  async function start(): Promise<void> {
    const newest = await newestSessions(db, FIRST_SESSIONS);
    byId = new Map(newest.map((session) => [session.id, session]));
    if (!whole) publishSessions();
    if (!whole && newest.length === FIRST_SESSIONS) await new Promise((resolve) => setTimeout(resolve, 250));
    if (stopped) return;
    stop = throttledLiveQuery(
      changes,
      ({ at, changed, ids }) => {
        readAt = at;
        for (const session of changed) byId.set(session.id, session);
        const exist = ids && new Set(ids);
        if (exist) byId = new Map([...byId].filter(([id]) => exist.has(id)));
        publishSessions();
      },
      fail,
    );
  }

  start().catch(fail);
  return () => {
    stopped = true;
    stop();
  };
}

/** Every session, most recently active first. `whole` skips the early partial result, and `wait` postpones loading. */
export function useSessions({ whole = false, wait = false } = {}): Session[] | undefined {
  const { db } = useApp();
  const [sessions, setSessions] = useState<Session[]>();
  const [error, setError] = useState<unknown>();
  useLayoutEffect(() => (wait ? undefined : followSessions(db, whole, setSessions, setError)), [db, whole, wait]);
  if (error) throw error;
  return sessions;
}

/** Stays the same object until a title or the set of sessions changes. */
export function useSessionNames(sessions: Session[] | undefined = []): SessionNames {
  const state = useMemo(
    () => sessions.map((session) => [session.id, titleOf(session), session.parentId]).join("\n"),
    [sessions],
  );
  return useMemo(() => sessionNamesOf(sessions), [state]);
}

export function useCurrentTabSession(): SessionId | undefined {
  const { sessionInCurrentTab } = useApp();
  const [id, setId] = useState<SessionId>();
  useEffect(() => void sessionInCurrentTab().then(setId, console.error), [sessionInCurrentTab]);
  return id;
}
