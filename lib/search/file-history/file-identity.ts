// Gives a file one name across the worktrees and clones of its repository.

import { repositoryFolderOf } from "../../privacy/projects";
import type { Config } from "../../settings/settings";
import { fullPath } from "../../transcript/files";
import { normaliseFolder } from "../../transcript/project";

/** Where Claude Code, and many people, keep worktrees. This holds even when nothing has reported the repository. */
const NESTED_WORKTREE = /\/\.(?:claude\/)?worktrees\/[^/]+(?=\/|$)/;

export interface FileIdentity {
  /** The path that the file has in the repository's main folder. */
  path: string;
  /** The folder of the worktree or the clone that it is in, unless that is the main one. */
  worktree: string | undefined;
}

/** Editors and shells on Windows disagree about the case of a drive's letter. */
const withUpperCaseDrive = (path: string): string => path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());

export function identityOf(written: string, config: Config): FileIdentity {
  const path = withUpperCaseDrive(written);
  const nested = path.match(NESTED_WORKTREE);
  const outside = path.replace(NESTED_WORKTREE, "");
  const nestedFolder = nested ? path.slice(0, (nested.index ?? 0) + nested[0].length) : undefined;
  const { folder, root } = repositoryFolderOf(outside, config) ?? {};
  if (!folder || !root) return { path: outside, worktree: nestedFolder };
  const depth = (within: string): number => normaliseFolder(within).split("/").length;
  const segments = outside.split("/");
  const inner = segments.slice(segments.length - (depth(outside) - depth(folder)));
  const isMain = folder === normaliseFolder(root).toLowerCase();
  const worktree = isMain ? undefined : segments.slice(0, segments.length - inner.length).join("/");
  return { path: withUpperCaseDrive(fullPath(inner.join("/"), root)), worktree: nestedFolder ?? worktree };
}
