// A project is a repository with its subfolders, worktrees and clones, or one folder outside any repository.

export interface Project {
  /** The agent's id for the project. */
  id: string;
  /** The repository's root folder. Absent outside a repository. */
  root?: string;
  /** Every folder that the project is known to have had. None is ever dropped, because a privacy rule may name it. */
  folders: string[];
  /**
   * The companion found the project on disk, so no agent knows its id. Without a `root`, `folders` are a symbolic link
   * and its target.
   */
  located?: boolean;
  /** The host and path of the repository's remote. */
  origin?: string;
  /** Every remote that the repository is known to have had. */
  origins?: string[];
  /** The companion could not find the project's only folder. It may have been a worktree of any repository. */
  gone?: boolean;
}

/** Removes the `\\?\` prefix with which Windows allows a long path. */
export const withoutLongPathPrefix = (folder: string): string =>
  folder.replace(/^([\\/]{2})[?.][\\/](UNC[\\/])?/i, (_, slashes: string, share?: string) => (share ? slashes : ""));

const isOnDrive = (path: string): boolean => /^[a-z]:\//i.test(path);

/**
 * Normalises a folder's path so that Windows, WSL and Cygwin paths compare equal. The result ends in a slash. Only
 * paths on a Windows drive are lower-cased.
 */
export function normaliseFolder(folder: string): string {
  const path = `${withoutLongPathPrefix(folder).normalize()}/`
    .replace(/[\\/]+/g, "/")
    .replace(/^\/wsl(?:\$|\.localhost)\/[^/]+\//i, "/")
    .replace(/^\/(?:mnt\/|cygdrive\/)([a-z])\/|^\/([a-z]):\//i, "$1$2:/");
  return isOnDrive(path) ? path.toLowerCase() : path;
}

/**
 * A Windows folder can be spelled in several ways. Returns the id of the project that records the first spelling seen,
 * or undefined for a folder that has only one spelling.
 */
export function firstSpellingProjectId(folder: string): string | undefined {
  const path = normaliseFolder(folder);
  return isOnDrive(path) || folder.startsWith("\\\\") ? `spelling of ${path}` : undefined;
}

export const isWithin = (folder: string, outer: string): boolean =>
  normaliseFolder(folder).startsWith(normaliseFolder(outer));

/** The other paths of a folder, through the symbolic links that the companion has found. */
export const aliasesOf = (folder: string, projects: readonly Project[]): string[] =>
  projects.flatMap(({ located, root, folders }) => {
    const end = located && !root ? folders.find((own) => isWithin(folder, own)) : undefined;
    const inner = end === undefined ? "" : normaliseFolder(folder).slice(normaliseFolder(end).length);
    return end === undefined ? [] : folders.filter((own) => own !== end).map((own) => normaliseFolder(own) + inner);
  });

/** Groups the repositories that share a key, directly or through others. Each group keeps the order of `projects`. */
function connectedRepositories(projects: readonly Project[], keysOf: (project: Project) => string[]): Project[][] {
  const byKey = new Map<string, Project[]>();
  const repositories = projects.filter(({ root }) => root);
  for (const project of repositories)
    for (const key of keysOf(project)) byKey.get(key)?.push(project) ?? byKey.set(key, [project]);
  const groups = new Map<Project, Project[]>();
  for (const project of repositories) {
    const [reached, group] = [new Set(groups.has(project) ? [] : [project]), [] as Project[]];
    for (const repository of reached) {
      groups.set(repository, group);
      for (const key of keysOf(repository)) {
        for (const other of byKey.get(key) ?? []) reached.add(other);
        byKey.delete(key);
      }
    }
    groups.get(project)?.push(project);
  }
  return [...new Set(groups.values())];
}

/**
 * Agents and the companion can each report the same repository. Projects that share a folder or a remote with one that
 * the companion found all get the same folders, remote and root. An agent's root is preferred, because memories may
 * already be filed under it.
 */
export function joinRepositories(projects: readonly Project[], withFormerRemotes = false): Project[] {
  const keysOf = ({ folders, origin, origins = [] }: Project): string[] =>
    [...folders.map(normaliseFolder), origin ?? [], withFormerRemotes ? origins : []].flat();
  const joined = new Map<Project, Project>();
  for (const group of connectedRepositories(projects, keysOf).filter((members) =>
    members.some(({ located }) => located),
  )) {
    const folders = [...new Set(group.flatMap((repository) => repository.folders))];
    const root = (group.find(({ located }) => !located) ?? group[0])?.root;
    const origin = group.find((repository) => repository.origin)?.origin;
    for (const repository of group) joined.set(repository, { ...repository, folders, origin, root });
  }
  return projects.map((project) => joined.get(project) ?? project);
}

/** Merges two lists of projects without dropping any folder or remote. If the roots differ, the reported one wins. */
export function mergeProjects(known: readonly Project[], reported: readonly Project[]): Project[] {
  const byId = new Map(known.map((project) => [project.id, project]));
  for (const project of reported) {
    const before = byId.get(project.id);
    const folders = [...new Set([...(before?.folders ?? []), ...project.folders])];
    const origins = [...new Set([before?.origins ?? [], project.origins ?? [], project.origin ?? []].flat())];
    const root = project.root ?? before?.root;
    byId.set(project.id, { ...before, ...project, root, folders, ...(origins.length > 0 && { origins }) });
  }
  return [...byId.values()];
}
