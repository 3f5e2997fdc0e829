// Builds the rows of the session list: filtered, grouped by project, with subagents under their parents.

import { parseMoment } from "../../lib/query/keys";
import { toComparable } from "../../lib/query/syntax";
import { agentOf } from "../../lib/sources/registry";
import type { SessionId } from "../../lib/transcript/ids";
import { isStarred, type Session, titleOf } from "../../lib/transcript/session";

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
  agent: string;
  state: string;
  /** An age, such as `7d`. */
  since: string;
  errors: boolean;
  starred: boolean;
}

export const ALL_SESSIONS: SessionFilter = {
  title: "",
  project: "",
  model: "",
  agent: "",
  state: "",
  since: "",
  errors: false,
  starred: false,
};

export const isFiltered = (filter: SessionFilter): boolean => Object.values(filter).some(Boolean);

/** Returns the folder by which a session's project is named. */
export type ProjectFolderOf = (session: Session) => string;

export const hasErrors = (session: Session): boolean => session.counts.failed > 0 || session.lastError !== undefined;

export function filterSessions(
  sessions: readonly Session[],
  filter: SessionFilter,
  now: number,
  projectFolderOf: ProjectFolderOf,
): Session[] {
  const since = parseMoment(filter.since, now) ?? 0;
  const words = toComparable(filter.title).split(/\s+/).filter(Boolean);
  const inState = Object.entries(SESSION_STATES).find(([name]) => name === filter.state)?.[1] ?? (() => true);
  return sessions.filter(
    (session) =>
      session.activeAt >= since &&
      (!filter.project || projectFolderOf(session) === filter.project) &&
      (!filter.agent || agentOf(session.format) === filter.agent) &&
      (!filter.starred || isStarred(session)) &&
      (!filter.model || session.models.includes(filter.model)) &&
      (!filter.errors || hasErrors(session)) &&
      inState(session) &&
      words.every((word) => toComparable(titleOf(session)).includes(word)),
  );
}

export const projectName = (directory: string): string =>
  directory.split(/[\\/]/).findLast(Boolean) ?? "Unknown project";

export type ListRow =
  /** `hasSameName` means that another listed project's folder has the same name. */
  | { kind: "project"; directory: string; hasSameName: boolean; sessions: number; collapsed: boolean }
  /** `cost` is in millionths of a dollar, and includes the listed subagents. */
  | { kind: "session"; session: Session; depth: number; cost: number }
  /** A placeholder for a project's sessions that have not been loaded. */
  | { kind: "older"; directory: string; sessions: number }
  /** A toggle for the sessions that programs started. They follow it if it is `shown`. */
  | { kind: "programs"; directory: string; sessions: number; shown: boolean };

/** Which groups of the list are collapsed, by project folder. */
export interface ListExpansion {
  collapsed: ReadonlySet<string>;
  /** The projects in which sessions that programs started are shown. */
  withPrograms: ReadonlySet<string> | "all";
}

export type SessionRow = Extract<ListRow, { kind: "session" }>;

function groupBy<K>(sessions: readonly Session[], keyOf: (session: Session) => K): Map<K, Session[]> {
  const groups = new Map<K, Session[]>();
  for (const session of sessions)
    groups
      .set(keyOf(session), groups.get(keyOf(session)) ?? [])
      .get(keyOf(session))
      ?.push(session);
  return groups;
}

/**
 * Keeps the order of `sessions`. A subagent whose parent is missing is listed on its own. `sizes` has each project's
 * total number of sessions, if only some are given.
 */
export function listRows(
  sessions: readonly Session[],
  { collapsed, withPrograms }: ListExpansion,
  projectFolderOf: ProjectFolderOf,
  sizes: ReadonlyMap<string, number> = new Map(),
): ListRow[] {
  const ids = new Set(sessions.map((session) => session.id));
  const children = groupBy(sessions, (session) => session.parentId);
  const placed = new Set<SessionId>();
  function family(session: Session, depth: number): SessionRow[] {
    if (placed.size === placed.add(session.id).size) return [];
    const below = (children.get(session.id) ?? []).flatMap((child) => family(child, depth + 1));
    const cost = below.reduce((sum, row) => sum + row.session.counts.cost, session.counts.cost);
    return [{ kind: "session", session, depth, cost }, ...below];
  }
  const roots = sessions.filter(({ parentId }) => !parentId || !ids.has(parentId));
  const projects = new Map<string, SessionRow[]>();
  // Sessions that name each other as parents, as a hand-edited file can, have no root and come last.
  for (const session of [...roots, ...sessions]) {
    const rows = projects.get(projectFolderOf(session)) ?? [];
    projects.set(projectFolderOf(session), rows);
    rows.push(...family(session, 0));
  }
  const given = groupBy(sessions, projectFolderOf);
  const olderIn = (home: string): number => Math.max(0, (sizes.get(home) ?? 0) - (given.get(home)?.length ?? 0));
  const homes = [...new Set([...projects.keys(), ...sizes.keys()])].filter(
    (home) => projects.get(home)?.length || olderIn(home),
  );
  const named = new Map<string, number>();
  for (const name of homes.map(projectName)) named.set(name, (named.get(name) ?? 0) + 1);
  return homes.flatMap((directory): ListRow[] => {
    const [rows, older] = [projects.get(directory) ?? [], olderIn(directory)];
    const hasSameName = named.get(projectName(directory)) !== 1;
    const heading = {
      kind: "project" as const,
      directory,
      hasSameName,
      sessions: rows.length + older,
      collapsed: collapsed.has(directory),
    };
    if (heading.collapsed) return [heading];
    const [own, ofPrograms] = [false, true].map((wanted) =>
      rows.filter(({ session }) => !!session.about?.byProgram === wanted),
    );
    const shown = withPrograms === "all" || withPrograms.has(directory);
    const fold: ListRow[] = ofPrograms?.length
      ? [{ kind: "programs", directory, sessions: ofPrograms.length, shown }]
      : [];
    const unfolded = shown ? (ofPrograms ?? []).map((row) => ({ ...row, depth: 1 })) : [];
    return [
      heading,
      ...(own ?? []),
      ...fold,
      ...unfolded,
      ...(older > 0 ? [{ kind: "older" as const, directory, sessions: older }] : []),
    ];
  });
}
