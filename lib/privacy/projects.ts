// Which sessions a rule about projects covers. Where a spelling leaves doubt, less is sent.

import type { Config } from "../settings/settings";
import type { SessionFacts } from "../transcript/facts";
import { aliasesOf, isWithin, type Project, spelled } from "../transcript/project";
import type { Session } from "../transcript/records";
import { folderRule } from "./folder-rule";

export type Placed = Pick<Session, "directory" | "movedFrom"> & { about: Pick<SessionFacts, "projectId"> | null };

const folded = (folder: string): string => spelled(folder).toLowerCase();

/** The folders of all repositories, the innermost first. A list of projects is never changed in place. */
const indexes = new WeakMap<readonly Project[], [folder: string, Project][]>();

function repositoryAt(folder: string, projects: readonly Project[]): Project | undefined {
  const index =
    indexes.get(projects) ??
    projects
      .flatMap((project) =>
        project.root ? project.folders.map((own): [string, Project] => [folded(own), project]) : [],
      )
      .sort(([a], [b]) => b.length - a.length);
  indexes.set(projects, index);
  const path = folded(folder);
  return index.find(([outer]) => path.startsWith(outer))?.[1];
}

export const projectOf = ({ about, directory }: Placed, { projects = [] }: Config): Project | undefined =>
  projects.find(({ id }) => id === about?.projectId) ?? repositoryAt(directory, projects);

/** The folder by which a session's project is named. */
export const homeOf = (session: Placed, config: Config): string =>
  projectOf(session, config)?.root ?? session.directory;

/** Whether the engine has said all that it can of the session's project. */
export function isProjectKnown({ about, directory }: Placed, { projects = [] }: Pick<Config, "projects">): boolean {
  if (!about?.projectId) return directory !== "";
  return projects.some(({ id, folders }) => id === about.projectId && folders.some((own) => isWithin(directory, own)));
}

interface Place {
  project?: Project;
  /** The folder itself, and the others of its project. */
  folders: string[];
}

/** One for each folder that the session has been in. */
function placesOf(session: Placed, config: Config): Place[] {
  const place = (folder: string, project?: Project): Place => ({
    project,
    folders: [folder, ...aliasesOf(folder, config.projects ?? []), ...(project?.folders ?? [])].filter(Boolean),
  });
  const earlier = (session.movedFrom ?? []).map((folder) => place(folder, repositoryAt(folder, config.projects ?? [])));
  return [place(session.directory, projectOf(session, config)), ...earlier];
}

/** A rule that names any part of a repository keeps all of it local. */
export function keepsLocal(typed: string, session: Placed, config: Config): boolean {
  const { path, absolute } = folderRule(typed);
  const wanted = path.toLowerCase();
  const around = absolute ? repositoryAt(path, config.projects ?? []) : undefined;
  const matches = (folder: string): boolean =>
    absolute ? folded(folder).startsWith(wanted) : folded(folder).includes(wanted);
  // A name such as `acme/docs` may begin with the end of a repository's folder.
  const starts = absolute ? [] : [...wanted.matchAll(/(?<=.)\//g)].map(({ index }) => wanted.slice(0, index + 1));
  const leadsInto = (folder: string): boolean => starts.some((start) => folded(folder).endsWith(start));
  return placesOf(session, config).some(
    ({ project, folders }) =>
      folders.some(matches) || (!!project?.root && (project.root === around?.root || project.folders.some(leadsInto))),
  );
}

/** Every place that the session has been in must be chosen. */
export function choose(typed: readonly string[], session: Placed, config: Config): boolean {
  const paths = typed.map(folderRule).flatMap(({ path, absolute }) => (absolute ? path : []));
  return placesOf(session, config).every(({ folders }) =>
    folders.some((folder) => paths.some((path) => isWithin(folder, path))),
  );
}

export type Exclusion = "excluded project" | "project not chosen";

function findExclusion(session: Placed, config: Config): Exclusion | undefined {
  const { localProjects, onlyChosen, chosenProjects } = config.settings;
  if (localProjects.some((rule) => keepsLocal(rule, session, config))) return "excluded project";
  return onlyChosen && !choose(chosenProjects, session, config) ? "project not chosen" : undefined;
}

/** Equal for sessions that have been in the same places, which every rule treats alike. */
export const placeKeyOf = ({ about, directory, movedFrom }: Placed): string =>
  JSON.stringify([about?.projectId, directory, movedFrom]);

/** Each message of a session asks, and a configuration is never changed in place. */
const answers = new WeakMap<Config, Map<string, Exclusion | undefined>>();

export function exclusionOf(session: Placed, config: Config): Exclusion | undefined {
  if (config.settings.localProjects.length === 0 && !config.settings.onlyChosen) return undefined;
  const known = answers.get(config) ?? new Map<string, Exclusion | undefined>();
  answers.set(config, known);
  const key = placeKeyOf(session);
  if (!known.has(key)) known.set(key, findExclusion(session, config));
  return known.get(key);
}
