// Decides which sessions the rules about projects cover. If a path is ambiguous, the result errs on the side of sending
// less.

import type { Config } from "../settings/settings";
import type { SessionFacts } from "../transcript/facts";
import {
  aliasesOf,
  firstSpellingProjectId,
  isWithin,
  joinRepositories,
  normaliseFolder,
  type Project,
} from "../transcript/project";
import type { Session } from "../transcript/session";
import { folderRule } from "./folder-rule";

export type SessionLocation = Pick<Session, "directory" | "movedFrom"> & {
  about: Pick<SessionFacts, "projectId"> | null;
};

const comparablePath = (folder: string): string => normaliseFolder(folder).toLowerCase();

interface ProjectIndex {
  projects: Project[];
  /** The folders of all repositories, longest path first. */
  index: [folder: string, Project][];
}

function buildProjectIndex(projects: Project[]): ProjectIndex {
  // Joined repositories share one list of folders.
  const distinct = new Map(projects.flatMap((project) => (project.root ? [[project.folders, project]] : [])));
  const index = [...distinct].flatMap(([folders, project]) =>
    folders.map((own): [string, Project] => [comparablePath(own), project]),
  );
  return { projects, index: index.sort(([a], [b]) => b.length - a.length) };
}

/** Cached by identity, which is safe because a list of projects is never changed in place. */
const projectIndexes = { now: new WeakMap<object, ProjectIndex>(), ever: new WeakMap<object, ProjectIndex>() };

/**
 * "ever" includes former remotes. It is used for private projects, because changing a clone's remote must not lift a
 * rule.
 */
function projectIndexOf(
  { projects = [] }: Pick<Config, "projects">,
  when: keyof typeof projectIndexes = "now",
): ProjectIndex {
  const projectIndex =
    projectIndexes[when].get(projects) ?? buildProjectIndex(joinRepositories(projects, when === "ever"));
  projectIndexes[when].set(projects, projectIndex);
  return projectIndex;
}

function repositoryEntryAt(folder: string, { index }: ProjectIndex): [folder: string, Project] | undefined {
  const path = comparablePath(folder);
  return index.find(([outer]) => path.startsWith(outer));
}

const repositoryAt = (folder: string, index: ProjectIndex): Project | undefined =>
  repositoryEntryAt(folder, index)?.[1];

/** The repository that a path is in, and the folder of it that contains the path, normalised and in lower case. */
export function repositoryFolderOf(path: string, config: Config): { folder: string; root?: string } | undefined {
  const [folder, project] = repositoryEntryAt(path, projectIndexOf(config)) ?? [];
  return folder ? { folder, root: project?.root } : undefined;
}

const projectIn = (projectIndex: ProjectIndex, { about, directory }: SessionLocation): Project | undefined =>
  projectIndex.projects.find(({ id }) => id === about?.projectId) ?? repositoryAt(directory, projectIndex);

export const projectOf = (session: SessionLocation, config: Config): Project | undefined =>
  projectIn(projectIndexOf(config), session);

/** The folder by which a session's project is named. */
export const projectFolderOf = (session: SessionLocation, config: Config): string =>
  projectOf(session, config)?.root ?? firstSpellingOf(session.directory, config);

function firstSpellingOf(folder: string, { projects }: Config): string {
  const id = firstSpellingProjectId(folder);
  return (id && projects?.find((project) => project.id === id)?.folders[0]) || folder;
}

/** Whether the engine, or the companion, has reported everything that it can about the session's project. */
export function isProjectKnown(
  { about, directory, movedFrom = [] }: SessionLocation,
  config: Pick<Config, "projects">,
): boolean {
  const { projects = [] } = config;
  if (about?.projectId)
    return projects.some(
      ({ id, folders }) => id === about.projectId && folders.some((own) => isWithin(directory, own)),
    );
  const isLost = (folder: string): boolean =>
    projects.some(({ gone, folders }) => gone && folders.includes(folder)) &&
    !repositoryAt(folder, projectIndexOf(config));
  return directory !== "" && (about?.projectId === null || ![directory, ...movedFrom].some(isLost));
}

interface VisitedFolder {
  project?: Project;
  /** The folder itself, and the other folders of its project. */
  folders: string[];
}

/** One for each folder that the session has been in. */
function visitedFoldersOf(session: SessionLocation, projectIndex: ProjectIndex): VisitedFolder[] {
  const place = (folder: string, project?: Project): VisitedFolder => ({
    project,
    folders: [folder, ...aliasesOf(folder, projectIndex.projects), ...(project?.folders ?? [])].filter(Boolean),
  });
  const earlier = (session.movedFrom ?? []).map((folder) => place(folder, repositoryAt(folder, projectIndex)));
  return [place(session.directory, projectIn(projectIndex, session)), ...earlier];
}

/** A rule that names any part of a repository keeps all of it local. */
export function keepsLocal(typed: string, session: SessionLocation, config: Config): boolean {
  const { path, absolute } = folderRule(typed);
  const wanted = path.toLowerCase();
  const projectIndex = projectIndexOf(config, "ever");
  const around = absolute ? repositoryAt(path, projectIndex) : undefined;
  const matches = (folder: string): boolean =>
    absolute ? comparablePath(folder).startsWith(wanted) : comparablePath(folder).includes(wanted);
  // A rule such as `acme/docs` may start with the last segment of a repository's folder.
  const starts = absolute ? [] : [...wanted.matchAll(/(?<=.)\//g)].map(({ index }) => wanted.slice(0, index + 1));
  const leadsInto = (folder: string): boolean => starts.some((start) => comparablePath(folder).endsWith(start));
  return visitedFoldersOf(session, projectIndex).some(
    ({ project, folders }) =>
      folders.some(matches) || (!!project?.root && (project.root === around?.root || project.folders.some(leadsInto))),
  );
}

/** Every folder that the session has been in must be chosen. */
export function isChosenProject(typed: readonly string[], session: SessionLocation, config: Config): boolean {
  const paths = typed.map(folderRule).flatMap(({ path, absolute }) => (absolute ? path : []));
  return visitedFoldersOf(session, projectIndexOf(config)).every(({ folders }) =>
    folders.some((folder) => paths.some((path) => isWithin(folder, path))),
  );
}

export type Exclusion = "excluded project" | "project not chosen";

function findExclusion(session: SessionLocation, config: Config): Exclusion | undefined {
  const { localProjects, onlyChosen, chosenProjects } = config.settings;
  if (localProjects.some((rule) => keepsLocal(rule, session, config))) return "excluded project";
  return onlyChosen && !isChosenProject(chosenProjects, session, config) ? "project not chosen" : undefined;
}

/** Equal for sessions that have been in the same folders, which every rule treats alike. */
export const locationKeyOf = ({ about, directory, movedFrom }: SessionLocation): string =>
  JSON.stringify([about?.projectId, directory, movedFrom]);

/** Cached because it is needed for every message. That is safe because a configuration is never changed in place. */
const exclusionCache = new WeakMap<Config, Map<string, Exclusion | undefined>>();

export function exclusionOf(session: SessionLocation, config: Config): Exclusion | undefined {
  if (config.settings.localProjects.length === 0 && !config.settings.onlyChosen) return undefined;
  const known = exclusionCache.get(config) ?? new Map<string, Exclusion | undefined>();
  exclusionCache.set(config, known);
  const key = locationKeyOf(session);
  if (!known.has(key)) known.set(key, findExclusion(session, config));
  return known.get(key);
}
