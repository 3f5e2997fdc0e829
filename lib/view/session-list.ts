// The sessions that the list shows. It reads only the latest, however many there are, until the user asks for others.

import { useMemo } from "preact/hooks";
import type { ProjectFolderOf } from "../search/session-list";
import type { Config } from "../settings/settings";
import type { Database } from "../store/core/database";
import { getMeta, readConfig } from "../store/core/meta";
import { allSessionIds, newestSessions, withParents } from "../store/core/sessions";
import { totalsIn } from "../store/usage/totals";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import type { Total } from "../usage/ledger";
import { createProjectFolderLookup, placeOf } from "../usage/places";
import { useApp } from "./app";
import { useLast, useLive } from "./live";
import { byActivity, useSessions } from "./sessions";

const RECENT = 150;

export interface Listing {
  /** Most recently active first. */
  sessions: Session[];
  homeOf: ProjectFolderOf;
  /** How many sessions each project has. Empty if `sessions` are all that there are. */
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

/** The index's state is read so that this is read again after each of its steps. */
async function readProjects(db: Database): Promise<{ config: Config; totals: Total[] }> {
  const [config, totals] = await Promise.all([
    readConfig(db),
    totalsIn(db, "sessions", { first: "", last: "" }),
    getMeta(db, "index"),
  ]);
  return { config, totals };
}

/** `wanted` names the projects of which all sessions are listed. The last listing stays until the next has been read. */
export function useListing(currentId: SessionId | undefined, wanted: ReadonlySet<string> | "all"): Listing | undefined {
  const latest = useLive((db) => readRecent(db, currentId), [currentId]);
  const projects = useLive(readProjects);
  const needsAll = !latest?.isAll && (wanted === "all" || wanted.size > 0);
  const all = useSessions({ whole: true, wait: !needsAll });
  const listing = useMemo(() => {
    if (!latest || !projects || (needsAll && !all)) return undefined;
    const homeAt = createProjectFolderLookup(projects.config);
    const homeOf: ProjectFolderOf = (session) => homeAt({ place: placeOf(session) });
    const recentIds = new Set(latest.recent.map(({ id }) => id));
    const isListed = (session: Session): boolean =>
      wanted === "all" || recentIds.has(session.id) || wanted.has(homeOf(session));
    const sizes = new Map<string, number>();
    for (const total of latest.isAll || wanted === "all" ? [] : projects.totals)
      for (const [count = 0] of total.sums.values()) sizes.set(homeAt(total), (sizes.get(homeAt(total)) ?? 0) + count);
    const sessions = needsAll && all ? all.filter(isListed) : latest.recent;
    return { sessions, homeOf, sizes, connected: !!projects.config.connection };
  }, [latest, projects, all, wanted]);
  return useLast(listing);
}

/** Returns a function that reads the id of every session. */
export function useAllIds(): () => Promise<SessionId[]> {
  const { db } = useApp();
  return () => allSessionIds(db);
}
