// Builds the rows of the session list: most recent first or by project, with subagents folded under their parents.

import { projectName } from "../../lib/format/project-name";
import { isFileBased } from "../../lib/sources/agents";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import type { ProjectFolderOf } from "./filter";

export interface SessionRow {
  kind: "session";
  session: Session;
  /** How many parents are listed above it. */
  depth: number;
  /** The ids of the session and of all its subagents. */
  family: SessionId[];
  /** The number of subagents that unfolding it shows. */
  subagents: number;
  isUnfolded: boolean;
}

export type ListRow =
  | SessionRow
  /** `hasSameName` means that another listed project's folder has the same name. */
  | { kind: "project"; directory: string; hasSameName: boolean; sessions: number; collapsed: boolean };

export interface ListLayout {
  byProject: boolean;
  /** The folders of the projects whose sessions are hidden. */
  collapsed: ReadonlySet<string>;
  /** The sessions whose subagents are shown. */
  unfolded: ReadonlySet<string>;
  showsAutomatic: boolean;
  /** The open session is always listed, although it may be automatic. */
  currentId?: SessionId;
}

/** A session that a program started, such as a warm-up run, or a transcript with nothing but commands like `/clear`. */
export const isAutomatic = (session: Session): boolean =>
  !session.name &&
  !session.starred &&
  (!!session.about?.byProgram || (isFileBased(session) && !session.opening && session.models.length === 0));

function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

/** The session and its parents among `sessions`, nearest first. It ends even if sessions name each other as parents. */
export function withAncestors(session: Session, sessions: ReadonlyMap<SessionId, Session>): Session[] {
  const found = new Set([session]);
  for (const { parentId } of found) {
    const parent = parentId && sessions.get(parentId);
    if (parent) found.add(parent);
  }
  return [...found];
}

/**
 * Lists the `matching` sessions, which must be most recent first. A session takes the place of its most recent
 * subagent. A subagent whose parent does not match is listed by itself. `all` supplies the subagents that do not match,
 * whose cost still counts.
 */
export function listRows(
  matching: readonly Session[],
  all: readonly Session[],
  layout: ListLayout,
  projectFolderOf: ProjectFolderOf,
): ListRow[] {
  const listed = matching.filter((one) => layout.showsAutomatic || one.id === layout.currentId || !isAutomatic(one));
  const byId = new Map(listed.map((session) => [session.id, session]));
  const [listedChildren, allChildren] = [listed, all].map((some) => groupBy(some, ({ parentId }) => parentId));
  function familyOf(id: SessionId): SessionId[] {
    const family = new Set([id]);
    for (const parent of family) for (const child of allChildren?.get(parent) ?? []) family.add(child.id);
    return [...family];
  }
  const placed = new Set<SessionId>();
  /** Places all of its subagents, also those that stay folded. */
  function rowsOf(session: Session, depth: number): SessionRow[] {
    if (placed.size === placed.add(session.id).size) return [];
    const children = (listedChildren?.get(session.id) ?? []).toReversed().map((child) => rowsOf(child, depth + 1));
    const subagents = children.filter((rows) => rows.length > 0).length;
    const isUnfolded = layout.unfolded.has(session.id);
    const row: SessionRow = { kind: "session", session, depth, family: familyOf(session.id), subagents, isUnfolded };
    return isUnfolded ? [row, ...children.flat()] : [row];
  }
  const families = listed.flatMap((session) => {
    const root = placed.has(session.id) ? undefined : withAncestors(session, byId).at(-1);
    return root ? { root, rows: rowsOf(root, 0) } : [];
  });
  if (!layout.byProject) return families.flatMap(({ rows }) => rows);

  const projects = groupBy(families, ({ root }) => projectFolderOf(root));
  const byName = groupBy([...projects.keys()], projectName);
  return [...projects].flatMap(([directory, own]): ListRow[] => {
    const [collapsed, hasSameName] = [
      layout.collapsed.has(directory),
      byName.get(projectName(directory))?.length !== 1,
    ];
    const heading: ListRow = { kind: "project", directory, hasSameName, sessions: own.length, collapsed };
    return collapsed ? [heading] : [heading, ...own.flatMap(({ rows }) => rows)];
  });
}
