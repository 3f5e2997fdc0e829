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
}

/** One spelling for a folder, which ends in a slash. Its case is kept, but on a Windows drive. */
export function spelled(folder: string): string {
  const path = `${folder.normalize()}/`.replace(/[\\/]+/g, "/");
  return /^[a-z]:\//i.test(path) ? path.toLowerCase() : path;
}

export const isWithin = (folder: string, outer: string): boolean => spelled(folder).startsWith(spelled(outer));

/** The same folder by way of each link that is known to lead to it, or from it. */
export const aliasesOf = (folder: string, projects: readonly Project[]): string[] =>
  projects.flatMap(({ located, root, folders }) => {
    const end = located && !root ? folders.find((own) => isWithin(folder, own)) : undefined;
    const inner = end === undefined ? "" : spelled(folder).slice(spelled(end).length);
    return end === undefined ? [] : folders.filter((own) => own !== end).map((own) => spelled(own) + inner);
  });

/**
 * A repository is one project, whoever tells of it. So those that share a folder or an origin with one that was located
 * get the same folders, origin and root. An agent's own root goes first, since its memories may be filed under that.
 */
function joinRepositories(projects: Project[]): Project[] {
  const groups = new Map<string, Set<Project>>();
  const signsOf = ({ folders, origin }: Project): string[] => [...folders.map(spelled), ...(origin ? [origin] : [])];
  const repositories = projects.filter(({ root }) => root);
  for (const project of repositories) {
    const group = new Set([project, ...signsOf(project).flatMap((sign) => [...(groups.get(sign) ?? [])])]);
    for (const sign of [...group].flatMap(signsOf)) groups.set(sign, group);
  }
  const joined = new Map<Project, Project>();
  for (const group of new Set(groups.values())) {
    const twins = [...group].sort(
      (a, b) => Number(!!a.located) - Number(!!b.located) || projects.indexOf(a) - projects.indexOf(b),
    );
    if (!twins.some(({ located }) => located)) continue;
    const folders = [...new Set(twins.flatMap((twin) => twin.folders))];
    const origin = twins.findLast((twin) => twin.located && twin.origin)?.origin;
    for (const twin of twins) joined.set(twin, { ...twin, folders, origin, root: twins[0]?.root });
  }
  return projects.map((project) => joined.get(project) ?? project);
}

/** All that either list knows. Of two roots, the later holds. */
export function mergeProjects(known: readonly Project[], told: readonly Project[]): Project[] {
  const byId = new Map(known.map((project) => [project.id, project]));
  for (const project of told) {
    const before = byId.get(project.id);
    const folders = [...new Set([...(before?.folders ?? []), ...project.folders])];
    byId.set(project.id, { ...before, ...project, root: project.root ?? before?.root, folders });
  }
  return joinRepositories([...byId.values()]);
}
