// Loads the sessions for the list. Only the most recent are read, until the user asks for others.

import { useMemo } from "preact/hooks";
import type { Config } from "../../lib/settings/settings";
import type { Database } from "../../lib/store/core/database";
import { allSessionIds, newestSessions, subagentsOf, withParents } from "../../lib/store/core/sessions";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import { createProjectFolderLookup, placeOf } from "../../lib/usage/places";
import { useApp } from "../../lib/view/app";
import { useLast, useLive } from "../../lib/view/live";
import { readProjects } from "../../lib/view/projects";
import { byActivity, useSessions } from "../../lib/view/sessions";
import type { ProjectFolderOf } from "./filter";

const RECENT = 150;

export interface SessionListing {
  /** Most recently active first. */
  sessions: Session[];
  /** False if there are older sessions. */
  isAll: boolean;
  projectFolderOf: ProjectFolderOf;
  /** The folders of all projects, also those with only older sessions. */
  projects: string[];
  config: Config;
}

/** The latest sessions and the current one, each with its parents and its subagents. */
export async function readRecent(
  db: Database,
  currentId: SessionId | undefined,
  limit = RECENT,
): Promise<{ recent: Session[]; isAll: boolean }> {
  const newest = await newestSessions(db, limit);
  const isAll = newest.length < limit;
  const some = [...(await withParents(db, newest, currentId ? [currentId] : [])).values()];
  // A subagent is active after its parent began, so only a session that began before the oldest of these can have more.
  const oldestActiveAt = newest.at(-1)?.activeAt ?? 0;
  const beganEarlier = isAll ? [] : some.filter(({ about }) => (about?.created ?? 0) <= oldestActiveAt);
  const all = new Map([...(await subagentsOf(db, beganEarlier)), ...some].map((session) => [session.id, session]));
  return { recent: [...all.values()].sort(byActivity), isAll };
}

/** With `wantsAll`, the recent sessions are given until all have loaded. */
export function useListing(currentId: SessionId | undefined, wantsAll: boolean): SessionListing | undefined {
  const latest = useLast(useLive((db) => readRecent(db, currentId), [currentId]));
  const known = useLive(readProjects);
  const needsAll = wantsAll && latest?.isAll === false;
  const all = useSessions({ whole: true, wait: !needsAll });
  return useMemo(() => {
    if (!latest || !known) return undefined;
    const folderOfPlace = createProjectFolderLookup(known.config);
    const projectFolderOf: ProjectFolderOf = (session) => folderOfPlace({ place: placeOf(session) });
    const projects = [...new Set([...latest.recent.map(projectFolderOf), ...known.folders])];
    const loaded = needsAll && all ? { sessions: all, isAll: true } : { sessions: latest.recent, isAll: latest.isAll };
    return { ...loaded, projectFolderOf, projects, config: known.config };
  }, [latest, known, all, needsAll]);
}

/** Returns a function that reads the id of every session. */
export function useAllIds(): () => Promise<SessionId[]> {
  const { db } = useApp();
  return () => allSessionIds(db);
}
