// Loads the sessions for the list. Only the most recent are read, until the user asks for others.

import { useMemo } from "preact/hooks";
import type { Config } from "../../lib/settings/settings";
import type { Database } from "../../lib/store/core/database";
import { getMeta, readConfig } from "../../lib/store/core/meta";
import { allSessionIds, newestSessions, withParents } from "../../lib/store/core/sessions";
import { totalsIn } from "../../lib/store/usage/totals";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import type { Total } from "../../lib/usage/ledger";
import { createProjectFolderLookup, placeOf } from "../../lib/usage/places";
import { useApp } from "../../lib/view/app";
import { useLast, useLive } from "../../lib/view/live";
import { byActivity, useSessions } from "../../lib/view/sessions";
import type { ProjectFolderOf } from "./list-rows";

const RECENT = 150;

export interface SessionListing {
  /** Most recently active first. */
  sessions: Session[];
  projectFolderOf: ProjectFolderOf;
  /** The total number of sessions in each project. Empty if `sessions` is complete. */
  sizes: Map<string, number>;
  connected: boolean;
}

async function readRecent(
  db: Database,
  currentId: SessionId | undefined,
): Promise<{ recent: Session[]; isAll: boolean }> {
  const newest = await newestSessions(db, RECENT);
  const recent = [...(await withParents(db, newest, currentId ? [currentId] : [])).values()].sort(byActivity);
  return { recent, isAll: newest.length < RECENT };
}

/** The index's state is read only so that the live query runs again after each step of the indexer. */
async function readProjects(db: Database): Promise<{ config: Config; totals: Total[] }> {
  const [config, totals] = await Promise.all([
    readConfig(db),
    totalsIn(db, "sessions", { first: "", last: "" }),
    getMeta(db, "index"),
  ]);
  return { config, totals };
}

/** `wanted` names the projects whose sessions are all listed. The previous listing stays until the next has loaded. */
export function useListing(
  currentId: SessionId | undefined,
  wanted: ReadonlySet<string> | "all",
): SessionListing | undefined {
  const latest = useLive((db) => readRecent(db, currentId), [currentId]);
  const projects = useLive(readProjects);
  const needsAll = !latest?.isAll && (wanted === "all" || wanted.size > 0);
  const all = useSessions({ whole: true, wait: !needsAll });
  const listing = useMemo(() => {
    if (!latest || !projects || (needsAll && !all)) return undefined;
    const folderOfPlace = createProjectFolderLookup(projects.config);
    const projectFolderOf: ProjectFolderOf = (session) => folderOfPlace({ place: placeOf(session) });
    const recentIds = new Set(latest.recent.map(({ id }) => id));
    const isListed = (session: Session): boolean =>
      wanted === "all" || recentIds.has(session.id) || wanted.has(projectFolderOf(session));
    const sizes = new Map<string, number>();
    for (const total of latest.isAll || wanted === "all" ? [] : projects.totals)
      for (const [count = 0] of total.sums.values())
        sizes.set(folderOfPlace(total), (sizes.get(folderOfPlace(total)) ?? 0) + count);
    const sessions = needsAll && all ? all.filter(isListed) : latest.recent;
    return { sessions, projectFolderOf, sizes, connected: !!projects.config.connection };
  }, [latest, projects, all, wanted]);
  return useLast(listing);
}

/** Returns a function that reads the id of every session. */
export function useAllIds(): () => Promise<SessionId[]> {
  const { db } = useApp();
  return () => allSessionIds(db);
}
