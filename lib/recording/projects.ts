// Learning from an engine which folders belong to one project.

import { RequestFailure } from "../connection/failure";
import type { Context } from "../loops/context";
import { isProjectKnown } from "../privacy/projects";
import type { Engine } from "../sources/engine";
import { restateAll } from "../store/edit";
import { changeConfig, readConfig } from "../store/meta";
import { mergeProjects, type Project } from "../transcript/project";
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
  const all = [...told, { id: projectId, folders: isListed || !directory ? [] : [directory] }];
  const { settings } = await changeConfig(ctx.db, (config) => ({
    ...config,
    projects: mergeProjects(config.projects ?? [], all),
  }));
  if (settings.localProjects.length > 0 || settings.onlyChosen) await restateAll(ctx.db, ctx.now());
}
