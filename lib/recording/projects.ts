// Learning from an engine, or the companion, which folders belong to one project.

import { RequestFailure } from "../connection/failure";
import type { Context } from "../loops/context";
import { isProjectKnown } from "../privacy/projects";
import type { Companion } from "../sources/companion";
import type { Location } from "../sources/companion-protocol";
import type { Engine } from "../sources/engine";
import { restateAll } from "../store/edit";
import { changeConfig, readConfig } from "../store/meta";
import { slices } from "../store/slices";
import { same } from "../transcript/digest";
import { mergeProjects, type Project, spelled } from "../transcript/project";
import type { SourceSession } from "../transcript/raw";

/** Asks only about a session whose project is new to us. If the engine fails, the next read asks again. */
export async function learnProject(ctx: Context, engine: Engine, { id, about }: SourceSession): Promise<void> {
  const { projectId, directory } = about;
  if (!projectId || isProjectKnown({ about, directory }, await readConfig(ctx.db))) return;
  let told: Project[] = [];
  try {
    told = await engine.projects(directory);
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    // An engine without the route has nothing more to tell.
    if (error.kind !== "not-found" && error.kind !== "wrong-server")
      return ctx.log({ code: "read.failed", sessionId: id, message: `Could not list the projects: ${error.message}` });
  }
  // A link to a project's folder has the project's id, and is not listed.
  const isListed = isProjectKnown({ about, directory }, { projects: told });
  await addProjects(ctx, [...told, { id: projectId, folders: isListed || !directory ? [] : [directory] }]);
}

async function addProjects({ db, now }: Context, told: Project[]): Promise<void> {
  const { projects: known = [] } = await readConfig(db);
  if (same(known, mergeProjects(known, told))) return;
  const { settings } = await changeConfig(db, (config) => ({
    ...config,
    projects: mergeProjects(config.projects ?? [], told),
  }));
  const mayMove = told.some(({ gone }) => gone === undefined);
  if (mayMove && (settings.localProjects.length > 0 || settings.onlyChosen)) await restateAll(db, now());
}

function projectsAt({ folder, real, repository, isGone }: Location, known: readonly Project[]): Project[] {
  const link = spelled(folder) === spelled(real) ? [] : [folder];
  const links = link.map((from) => ({ id: `link ${from}`, folders: [from, real], located: true }));
  const absence = { id: `folder ${folder}`, folders: [folder], gone: isGone };
  if (!repository) return isGone || known.some(({ id }) => id === absence.id) ? [...links, absence] : links;
  const { root, checkout, origin } = repository;
  return [...links, { id: `repository ${root}`, root, origin, folders: [root, checkout, ...link], located: true }];
}

/** Paths are short enough that this many fit in one of the companion's answers. */
const FOLDERS_AT_ONCE = 50;

/** A folder can become a clone, and a repository can get another origin, while an agent works in it. */
const LOCATED_FOR_MS = 2000;

/** Returns a function that asks the companion about the folders that it has not just been asked about. */
export function createLocator(ctx: Context, companion: Companion): (folders: string[]) => Promise<void> {
  const known = new Map<string, { until: number; location: Location }>();
  return async (folders) => {
    const due = [...new Set(folders)].filter((folder) => (known.get(folder)?.until ?? 0) <= ctx.elapsed());
    for (const some of slices(due, FOLDERS_AT_ONCE)) {
      const locations = await companion.ask("locate", some);
      const news = locations.filter((location) => !same(location, known.get(location.folder)?.location));
      if (news.length > 0) {
        const { projects = [] } = await readConfig(ctx.db);
        await addProjects(
          ctx,
          news.flatMap((location) => projectsAt(location, projects)),
        );
      }
      for (const location of locations) known.set(location.folder, { location, until: ctx.elapsed() + LOCATED_FOR_MS });
    }
  };
}
