// A peer is the name under which the memory server files a project's memories.

import { MEMORY_SERVER } from "../../destinations/registry";
import { isProjectKnown, projectFolderOf, projectOf, type SessionLocation } from "../../privacy/projects";
import type { Config } from "../../settings/settings";
import { normaliseFolder } from "../../transcript/project";

/** A folder outside any repository has no peer, unless the user sets one. */
export function peerOf(session: SessionLocation, config: Config): string | undefined {
  const project = projectOf(session, config);
  const own = [projectFolderOf(session, config), ...(project?.folders ?? [])]
    .map((folder) => config.settings.peers.find(({ project }) => normaliseFolder(project) === normaliseFolder(folder)))
    .find(Boolean);
  if (own) return own.name;
  if (project?.origin) return MEMORY_SERVER.peerFromInput(project.origin);
  // If the agent does not report the repository, the session's folder is usually its root.
  const isRepositoryUnknown = session.about?.projectId === undefined || !isProjectKnown(session, config);
  const root = project?.root ?? (isRepositoryUnknown ? projectFolderOf(session, config) : "");
  return root ? MEMORY_SERVER.peerFromRoot(root) : undefined;
}
