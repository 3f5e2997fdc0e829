// The sessions as the list shows them: filtered, by project, with subagents under their parents.

import { parseMoment } from "../log/filter-keys";
import { toComparable } from "../log/filter-syntax";
import type { SessionId } from "../transcript/ids";
import { isStarred, type Session, titleOf } from "../transcript/records";

export const SESSION_STATES = {
  pending: (session: Session) => session.counts.pending > 0,
  committed: (session: Session) => session.counts.committed > 0 && session.counts.pending === 0,
  local: (session: Session) => session.counts.committed + session.counts.pending === 0,
  running: (session: Session) => session.busyOn !== undefined,
  starred: (session: Session) => isStarred(session),
  archived: (session: Session) => !!session.about?.archived,
  deleted: (session: Session) => session.deletedAt !== undefined,
};

export interface SessionFilter {
  title: string;
  project: string;
  model: string;
  state: string;
  /** An age, such as `7d`. */
  since: string;
  errors: boolean;
}

export const ALL_SESSIONS: SessionFilter = { title: "", project: "", model: "", state: "", since: "", errors: false };

export const hasErrors = (session: Session): boolean => session.counts.failed > 0 || session.lastError !== undefined;
export function filterSessions(sessions: readonly Session[], filter: SessionFilter, now: number): Session[] {
  const since = parseMoment(filter.since, now) ?? 0;
  const words = toComparable(filter.title).split(/\s+/).filter(Boolean);
  const inState = Object.entries(SESSION_STATES).find(([name]) => name === filter.state)?.[1] ?? (() => true);
  return sessions.filter(
    (session) =>
      session.activeAt >= since &&
      (!filter.project || session.directory === filter.project) &&
      (!filter.model || session.models.includes(filter.model)) &&
      (!filter.errors || hasErrors(session)) &&
      inState(session) &&
      words.every((word) => toComparable(titleOf(session)).includes(word)),
  );
}

export const projectName = (directory: string): string =>
  directory.split(/[\\/]/).findLast(Boolean) ?? "Unknown project";

export type ListRow =
  /** With `namesake`, another listed project's folder has the same name. */
  | { kind: "project"; directory: string; namesake: boolean; sessions: number; collapsed: boolean }
  | { kind: "session"; session: Session; depth: number };

function groupBy<K>(sessions: readonly Session[], keyOf: (session: Session) => K): Map<K, Session[]> {
  const groups = new Map<K, Session[]>();
  for (const session of sessions)
    groups
      .set(keyOf(session), groups.get(keyOf(session)) ?? [])
      .get(keyOf(session))
      ?.push(session);
  return groups;
}

/** Keeps the order of `sessions`. A subagent whose parent is not among them stands on its own. */
export function listRows(sessions: readonly Session[], collapsed: ReadonlySet<string>): ListRow[] {
  const ids = new Set(sessions.map((session) => session.id));
  const children = groupBy(sessions, (session) => session.parentId);
  const placed = new Set<SessionId>();
  function family(session: Session, depth: number): ListRow[] {
    if (placed.size === placed.add(session.id).size) return [];
    return [
      { kind: "session", session, depth },
      ...(children.get(session.id) ?? []).flatMap((child) => family(child, depth + 1)),
    ];
  }
  const roots = sessions.filter(({ parentId }) => !parentId || !ids.has(parentId));
  const projects = new Map<string, ListRow[]>();
  // Sessions that name each other as parents, as a hand-made file can, have no root and come last.
  for (const session of [...roots, ...sessions]) {
    const rows = family(session, 0);
    if (rows.length > 0)
      projects
        .set(session.directory, projects.get(session.directory) ?? [])
        .get(session.directory)
        ?.push(...rows);
  }
  const named = new Map<string, number>();
  for (const name of [...projects.keys()].map(projectName)) named.set(name, (named.get(name) ?? 0) + 1);
  return [...projects].flatMap(([directory, rows]): ListRow[] => [
    {
      kind: "project",
      directory,
      namesake: named.get(projectName(directory)) !== 1,
      sessions: rows.length,
      collapsed: collapsed.has(directory),
    },
    ...(collapsed.has(directory) ? [] : rows),
  ]);
}
