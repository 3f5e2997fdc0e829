// Reads the project information that both versions of OpenCode report.

import { listField, textField } from "../../connection/fields";
import type { Project } from "../../transcript/project";

/** Every folder outside a repository has this id, as does a repository with no commit. */
const NO_PROJECT = "global";

export function projectIdOf(session: unknown): string | null | undefined {
  const id = textField(session, "projectID");
  return id === NO_PROJECT ? null : id;
}

/**
 * `rootField` names the field with the first root that the engine saw. Other worktrees and clones are listed as
 * sandboxes.
 */
export function toProjects(rows: unknown, rootField: string): Project[] {
  return listField(rows).flatMap((row) => {
    const [id, root] = [textField(row, "id"), textField(row, rootField)];
    if (!id || !root || id === NO_PROJECT) return [];
    const others = listField(row, "sandboxes").filter((folder) => typeof folder === "string");
    return { id, root: textField(row, "vcs") ? root : undefined, folders: [root, ...others].filter(Boolean) };
  });
}
