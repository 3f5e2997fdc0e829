// A project is a repository with its subfolders, worktrees and clones, or one folder outside any repository.

export interface Project {
  /** The agent's own id for it. */
  id: string;
  /** Absent unless it is a repository. */
  root?: string;
  /** Every folder that it is known to have had. None is ever dropped, since a rule may name it. */
  folders: string[];
}

/** One spelling for a folder, which ends in a slash. Its case is kept, but on a Windows drive. */
export function spelled(folder: string): string {
  const path = `${folder.normalize()}/`.replace(/[\\/]+/g, "/");
  return /^[a-z]:\//i.test(path) ? path.toLowerCase() : path;
}

export const isWithin = (folder: string, outer: string): boolean => spelled(folder).startsWith(spelled(outer));

/** All that either list knows. Of two roots, the later holds. */
export function mergeProjects(known: readonly Project[], told: readonly Project[]): Project[] {
  const byId = new Map(known.map((project) => [project.id, project]));
  for (const { id, root, folders } of told) {
    const before = byId.get(id);
    byId.set(id, { id, root: root ?? before?.root, folders: [...new Set([...(before?.folders ?? []), ...folders])] });
  }
  return [...byId.values()];
}
