// Finds out from an engine, or from the companion, which folders belong to one project.

import { RequestFailure } from "../connection/failure";
import type { JobContext } from "../jobs/context";
import { isProjectKnown } from "../privacy/projects";
import type { Engine } from "../sources/http/engine";
import type { Companion } from "../sources/jsonl/companion-client";
import type { FolderLocation } from "../sources/jsonl/companion-protocol";
import { inBatches } from "../store/core/batches";
import { changeConfig, readConfig } from "../store/core/meta";
import { updateNewestStates } from "../store/edit/update-states";
import { isSameJson } from "../transcript/hash";
import { mergeProjects, normaliseFolder, type Project } from "../transcript/project";
import type { SourceSession } from "../transcript/raw";

/** Asks the engine only if the session's project is new to us. If the request fails, the next read asks again. */
export async function learnProject(ctx: JobContext, engine: Engine, { id, about }: SourceSession): Promise<void> {
  const { projectId, directory } = about;
  if (!projectId || isProjectKnown({ about, directory }, await readConfig(ctx.db))) return;
  let reported: Project[] = [];
  try {
    reported = await engine.projects(directory);
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    // An engine without this route has no more information to give.
    if (error.kind !== "not-found" && error.kind !== "wrong-server")
      return ctx.log({ code: "read.failed", sessionId: id, message: `Could not list the projects: ${error.message}` });
  }
  // A symbolic link to a project's folder has the project's id, but the engine does not list it.
  const isListed = isProjectKnown({ about, directory }, { projects: reported });
  await addProjects(ctx, [...reported, { id: projectId, folders: isListed || !directory ? [] : [directory] }]);
}

async function addProjects({ db, now }: JobContext, reported: Project[]): Promise<void> {
  const { projects: known = [] } = await readConfig(db);
  if (isSameJson(known, mergeProjects(known, reported))) return;
  const { settings } = await changeConfig(db, (config) => ({
    ...config,
    projects: mergeProjects(config.projects ?? [], reported),
  }));
  const mayMove = reported.some(({ gone }) => gone === undefined);
  if (mayMove && (settings.localProjects.length > 0 || settings.onlyChosen)) await updateNewestStates(db, now());
}

function projectsAt({ folder, real, repository, isGone }: FolderLocation, known: readonly Project[]): Project[] {
  const link = normaliseFolder(folder) === normaliseFolder(real) ? [] : [folder];
  const links = link.map((from) => ({ id: `link ${from}`, folders: [from, real], located: true }));
  const absence = { id: `folder ${folder}`, folders: [folder], gone: isGone };
  if (!repository) return isGone || known.some(({ id }) => id === absence.id) ? [...links, absence] : links;
  const { root, checkout, origin } = repository;
  return [...links, { id: `repository ${root}`, root, origin, folders: [root, checkout, ...link], located: true }];
}

/** The locations of this many folders fit in one message from the companion. */
const FOLDERS_AT_ONCE = 50;

/** Short, because a folder can become a clone, or change its remote, while an agent works in it. */
const LOCATION_CACHE_MS = 2000;

/**
 * Returns a function that asks the companion for the repositories of folders, skipping those that it just asked about.
 */
export function createLocator(ctx: JobContext, companion: Companion): (folders: string[]) => Promise<void> {
  const known = new Map<string, { until: number; location: FolderLocation }>();
  return async (folders) => {
    const due = [...new Set(folders)].filter((folder) => (known.get(folder)?.until ?? 0) <= ctx.elapsed());
    for (const some of inBatches(due, FOLDERS_AT_ONCE)) {
      const locations = await companion.ask("locate", some);
      const changed = locations.filter((location) => !isSameJson(location, known.get(location.folder)?.location));
      if (changed.length > 0) {
        const { projects = [] } = await readConfig(ctx.db);
        await addProjects(
          ctx,
          changed.flatMap((location) => projectsAt(location, projects)),
        );
      }
      for (const location of locations)
        known.set(location.folder, { location, until: ctx.elapsed() + LOCATION_CACHE_MS });
    }
  };
}
