// A place is where a session's work was done. Sums are stored by place, and grouped into projects when they are read.

import { projectFolderOf } from "../privacy/projects";
import type { Config } from "../settings/settings";
import type { Session } from "../transcript/session";

/**
 * The fields of a session that identify its project. The project itself is not stored, because it can change as we
 * learn more.
 */
export type Place = [directory: string, projectId: string];

export const placeOf = ({ directory, about }: Session): Place => [directory, about?.projectId ?? ""];

/** Returns a cached lookup from a place to its project's folder. Many totals share each place. */
export function createProjectFolderLookup(config: Config): (total: { place: Place }) => string {
  const folders = new Map<string, string>();
  return ({ place: [directory, projectId] }) => {
    const key = `${directory}\n${projectId}`;
    if (!folders.has(key)) folders.set(key, projectFolderOf({ directory, about: { projectId } }, config));
    return folders.get(key) ?? "";
  };
}
