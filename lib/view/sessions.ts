import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Database } from "../store/core/database";
import { throttledLiveQuery } from "../store/core/live-query";
import { allSessionIds, countSessions, newestSessions, sessionsSavedSince } from "../store/core/sessions";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/session";
import { type SessionNames, sessionNamesOf } from "../transcript/session-names";
import { useApp } from "./app";

const FIRST_SESSIONS = 50;
/** A write is stamped before it waits for its turn, so one can land with an earlier time than the last. */
const OVERLAP_MS = 30_000;

export const byActivity = (a: Session, b: Session): number => b.activeAt - a.activeAt || (a.id < b.id ? -1 : 1);

/** The newest come first and the rest a moment later. After that, only sessions that change are read. */
function followSessions(
  db: Database,
  whole: boolean,
  publish: (sessions: Session[]) => void,
  fail: (error: unknown) => void,
): () => void {
  let held = new Map<SessionId, Session>();
  let readAt: number | undefined;
  let stop = (): void => {};
  let stopped = false;
  const tell = (): void => publish([...held.values()].sort(byActivity));

  async function changes(): Promise<{ at: number; changed: Session[]; ids?: SessionId[] }> {
    const at = Date.now();
    const changed = await sessionsSavedSince(db, readAt === undefined ? 0 : Math.min(readAt, at) - OVERLAP_MS);
    const expected = held.size + changed.filter(({ id }) => !held.has(id)).length;
    return {
      at,
      changed,
      ids: (await countSessions(db)) === expected ? undefined : await allSessionIds(db),
    };
  }

  async function start(): Promise<void> {
    const newest = await newestSessions(db, FIRST_SESSIONS);
    held = new Map(newest.map((session) => [session.id, session]));
    if (!whole) tell();
    if (!whole && newest.length === FIRST_SESSIONS) await new Promise((resolve) => setTimeout(resolve, 250));
    if (stopped) return;
    stop = throttledLiveQuery(
      changes,
      ({ at, changed, ids }) => {
        readAt = at;
        for (const session of changed) held.set(session.id, session);
        const exist = ids && new Set(ids);
        if (exist) held = new Map([...held].filter(([id]) => exist.has(id)));
        tell();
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

/** Every session, most recently active first. With `whole`, never only the newest. With `wait`, not yet. */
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
