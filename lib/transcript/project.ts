// A project is a repository with its subfolders, worktrees and clones, or one folder outside any repository.

export interface Project {
  /** The agent's own id for it. */
  id: string;
  /** Absent unless it is a repository. */
  root?: string;
  /** Every folder that it is known to have had. None is ever dropped, since a rule may name it. */
  folders: string[];
  /** The companion found it on the disk, and no agent knows its id. With no root, it is a link and the folder behind it. */
  located?: boolean;
  /** The host and path of the repository's remote. */
  origin?: string;
  /** Every remote that it is known to have had. */
  origins?: string[];
  /** The companion could not find its one folder, which may have been a worktree of any repository. */
  gone?: boolean;
}

/** Less the prefix with which Windows allows a long path. */
export const withoutLongPathPrefix = (folder: string): string =>
  folder.replace(/^([\\/]{2})[?.][\\/](UNC[\\/])?/i, (_, slashes: string, share?: string) => (share ? slashes : ""));

const isOnDrive = (path: string): boolean => /^[a-z]:\//i.test(path);

/**
 * One spelling for a folder, which ends in a slash, whether Windows, WSL or Cygwin names it. Its case is kept, but on a
 * Windows drive.
 */
export function spelled(folder: string): string {
  const path = `${withoutLongPathPrefix(folder).normalize()}/`
    .replace(/[\\/]+/g, "/")
    .replace(/^\/wsl(?:\$|\.localhost)\/[^/]+\//i, "/")
    .replace(/^\/(?:mnt\/|cygdrive\/)([a-z])\/|^\/([a-z]):\//i, "$1$2:/");
  return isOnDrive(path) ? path.toLowerCase() : path;
}

/** The id of the project that holds the first spelling met of a folder. Undefined if the folder can have only one. */
export function spellingIdOf(folder: string): string | undefined {
  const path = spelled(folder);
  return isOnDrive(path) || folder.startsWith("\\\\") ? `spelling of ${path}` : undefined;
}

export const isWithin = (folder: string, outer: string): boolean => spelled(folder).startsWith(spelled(outer));

/** The same folder by way of each link that is known to lead to it, or from it. */
export const aliasesOf = (folder: string, projects: readonly Project[]): string[] =>
  projects.flatMap(({ located, root, folders }) => {
    const end = located && !root ? folders.find((own) => isWithin(folder, own)) : undefined;
    const inner = end === undefined ? "" : spelled(folder).slice(spelled(end).length);
    return end === undefined ? [] : folders.filter((own) => own !== end).map((own) => spelled(own) + inner);
  });

/** The repositories that are connected by way of their signs, each group in the order of the list. */
function groupsOf(projects: readonly Project[], signsOf: (project: Project) => string[]): Project[][] {
  const bySign = new Map<string, Project[]>();
  const repositories = projects.filter(({ root }) => root);
  for (const project of repositories)
    for (const sign of signsOf(project)) bySign.get(sign)?.push(project) ?? bySign.set(sign, [project]);
  const groups = new Map<Project, Project[]>();
  for (const project of repositories) {
    const [reached, group] = [new Set(groups.has(project) ? [] : [project]), [] as Project[]];
    for (const twin of reached) {
      groups.set(twin, group);
      for (const sign of signsOf(twin)) {
        for (const other of bySign.get(sign) ?? []) reached.add(other);
        bySign.delete(sign);
      }
    }
    groups.get(project)?.push(project);
  }
  return [...new Set(groups.values())];
}

/**
 * A repository is one project, whoever tells of it. So those that share a folder or an origin with one that was located
 * get the same folders, origin and root. An agent's own root goes first, since its memories may be filed under that.
 * With `ever`, an origin that has since been changed counts too.
 */
export function joinRepositories(projects: readonly Project[], ever = false): Project[] {
  const signsOf = ({ folders, origin, origins = [] }: Project): string[] =>
    [...folders.map(spelled), origin ?? [], ever ? origins : []].flat();
  const joined = new Map<Project, Project>();
  for (const group of groupsOf(projects, signsOf).filter((twins) => twins.some(({ located }) => located))) {
    const folders = [...new Set(group.flatMap((twin) => twin.folders))];
    const root = (group.find(({ located }) => !located) ?? group[0])?.root;
    const origin = group.find((twin) => twin.origin)?.origin;
    for (const twin of group) joined.set(twin, { ...twin, folders, origin, root });
  }
  return projects.map((project) => joined.get(project) ?? project);
}

/** All that either list knows. Of two roots, the later holds. */
export function mergeProjects(known: readonly Project[], told: readonly Project[]): Project[] {
  const byId = new Map(known.map((project) => [project.id, project]));
  for (const project of told) {
    const before = byId.get(project.id);
    const folders = [...new Set([...(before?.folders ?? []), ...project.folders])];
    const origins = [...new Set([before?.origins ?? [], project.origins ?? [], project.origin ?? []].flat())];
    const root = project.root ?? before?.root;
    byId.set(project.id, { ...before, ...project, root, folders, ...(origins.length > 0 && { origins }) });
  }
  return [...byId.values()];
}
