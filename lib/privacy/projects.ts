// Which sessions a rule about projects covers. Where a spelling leaves doubt, less is sent.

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
import type { Session } from "../transcript/records";
import { folderRule } from "./folder-rule";

export type Placed = Pick<Session, "directory" | "movedFrom"> & { about: Pick<SessionFacts, "projectId"> | null };

const folded = (folder: string): string => normaliseFolder(folder).toLowerCase();

interface Atlas {
  projects: Project[];
  /** The folders of all repositories, the innermost first. */
  index: [folder: string, Project][];
}

function drawAtlas(projects: Project[]): Atlas {
  // Joined repositories share one list of folders.
  const distinct = new Map(projects.flatMap((project) => (project.root ? [[project.folders, project]] : [])));
  const index = [...distinct].flatMap(([folders, project]) =>
    folders.map((own): [string, Project] => [folded(own), project]),
  );
  return { projects, index: index.sort(([a], [b]) => b.length - a.length) };
}

/** A list of projects is never changed in place. */
const atlases = { now: new WeakMap<object, Atlas>(), ever: new WeakMap<object, Atlas>() };

/** "ever" is for keeping local: changing a clone's origin must not send what a rule has covered. */
function atlasOf({ projects = [] }: Pick<Config, "projects">, when: keyof typeof atlases = "now"): Atlas {
  const atlas = atlases[when].get(projects) ?? drawAtlas(joinRepositories(projects, when === "ever"));
  atlases[when].set(projects, atlas);
  return atlas;
}

function repositoryAt(folder: string, { index }: Atlas): Project | undefined {
  const path = folded(folder);
  return index.find(([outer]) => path.startsWith(outer))?.[1];
}

const projectIn = (atlas: Atlas, { about, directory }: Placed): Project | undefined =>
  atlas.projects.find(({ id }) => id === about?.projectId) ?? repositoryAt(directory, atlas);

export const projectOf = (session: Placed, config: Config): Project | undefined => projectIn(atlasOf(config), session);

/** The folder by which a session's project is named. */
export const homeOf = (session: Placed, config: Config): string =>
  projectOf(session, config)?.root ?? firstSpellingOf(session.directory, config);

function firstSpellingOf(folder: string, { projects }: Config): string {
  const id = firstSpellingProjectId(folder);
  return (id && projects?.find((project) => project.id === id)?.folders[0]) || folder;
}

/** Whether the engine, or the companion, has said all that it can of the session's project. */
export function isProjectKnown(
  { about, directory, movedFrom = [] }: Placed,
  config: Pick<Config, "projects">,
): boolean {
  const { projects = [] } = config;
  if (about?.projectId)
    return projects.some(
      ({ id, folders }) => id === about.projectId && folders.some((own) => isWithin(directory, own)),
    );
  const isLost = (folder: string): boolean =>
    projects.some(({ gone, folders }) => gone && folders.includes(folder)) && !repositoryAt(folder, atlasOf(config));
  return directory !== "" && (about?.projectId === null || ![directory, ...movedFrom].some(isLost));
}

interface Place {
  project?: Project;
  /** The folder itself, and the others of its project. */
  folders: string[];
}

/** One for each folder that the session has been in. */
function placesOf(session: Placed, atlas: Atlas): Place[] {
  const place = (folder: string, project?: Project): Place => ({
    project,
    folders: [folder, ...aliasesOf(folder, atlas.projects), ...(project?.folders ?? [])].filter(Boolean),
  });
  const earlier = (session.movedFrom ?? []).map((folder) => place(folder, repositoryAt(folder, atlas)));
  return [place(session.directory, projectIn(atlas, session)), ...earlier];
}

/** A rule that names any part of a repository keeps all of it local. */
export function keepsLocal(typed: string, session: Placed, config: Config): boolean {
  const { path, absolute } = folderRule(typed);
  const wanted = path.toLowerCase();
  const atlas = atlasOf(config, "ever");
  const around = absolute ? repositoryAt(path, atlas) : undefined;
  const matches = (folder: string): boolean =>
    absolute ? folded(folder).startsWith(wanted) : folded(folder).includes(wanted);
  // A name such as `acme/docs` may begin with the end of a repository's folder.
  const starts = absolute ? [] : [...wanted.matchAll(/(?<=.)\//g)].map(({ index }) => wanted.slice(0, index + 1));
  const leadsInto = (folder: string): boolean => starts.some((start) => folded(folder).endsWith(start));
  return placesOf(session, atlas).some(
    ({ project, folders }) =>
      folders.some(matches) || (!!project?.root && (project.root === around?.root || project.folders.some(leadsInto))),
  );
}

/** Every place that the session has been in must be chosen. */
export function choose(typed: readonly string[], session: Placed, config: Config): boolean {
  const paths = typed.map(folderRule).flatMap(({ path, absolute }) => (absolute ? path : []));
  return placesOf(session, atlasOf(config)).every(({ folders }) =>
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
