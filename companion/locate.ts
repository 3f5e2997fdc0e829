// Finds the repository that a folder is in. It reads Git's files instead of running Git, because a repository's
// configuration can make Git run any program.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { FolderLocation } from "../lib/sources/jsonl/companion-protocol";

/** For a deleted folder, resolves its nearest existing parent. */
function realPathOf(folder: string): string {
  if (existsSync(folder)) return realpathSync.native(folder);
  return dirname(folder) === folder ? folder : join(realPathOf(dirname(folder)), basename(folder));
}

const textOf = (file: string): string =>
  existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8") : "";

function urlIn(config: string): string {
  const section = config.split(/^\s*\[/m).find((text) => /^remote\s+"origin"\s*\]/i.test(text));
  return section?.match(/^\s*url\s*=\s*"?([^"\r\n]+)/im)?.[1]?.trim() ?? "";
}

/** The host and path of the `origin` remote. Undefined if that is a local folder. */
export function originIn(config: string): string | undefined {
  const url = urlIn(config);
  const parsed = url.includes("://") && URL.canParse(url) ? new URL(url) : undefined;
  const [, host, path] = parsed
    ? [url, parsed.hostname, parsed.pathname]
    : (url.match(/^(?:[^/]*@)?([^:/\\]{2,}):(?!\/\/)(.+)/) ?? []);
  return host && path ? `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/gi, "")}`.toLowerCase() : undefined;
}

/** Whether a path belongs to another operating system, or to a network share. */
const isElsewhere = (folder: string): boolean => !isAbsolute(folder) || /^[\\/]{2}/.test(folder);

/**
 * For a folder that is itself a checkout. A local clone counts as part of the repository it was cloned from, through at
 * most `clones` steps.
 */
function repositoryAt(folder: string, clones = 5): FolderLocation["repository"] {
  const marker = join(folder, ".git");
  // In a worktree or a submodule, `.git` is a file that points to the real Git folder.
  const named = textOf(marker).match(/^gitdir: (.+)/)?.[1];
  const own = named ? resolve(folder, named.trim()) : marker;
  if (!existsSync(join(own, "HEAD"))) return undefined;
  const shared = textOf(join(own, "commondir")).trim();
  const common = realPathOf(resolve(own, shared));
  const main = basename(common) === ".git" ? dirname(common) : common;
  const config = textOf(join(common, "config"));
  const source = urlIn(config).replace(/^file:\/\/|[\\/]\.git[\\/]?$/g, "");
  const cloned = clones > 0 && !isElsewhere(source) && repositoryAt(realPathOf(resolve(source)), clones - 1);
  return { root: shared ? main : folder, origin: originIn(config), ...cloned, checkout: folder };
}

const repositoryOf = (folder: string): FolderLocation["repository"] =>
  repositoryAt(folder) ?? (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder)));

/**
 * A desktop app runs each task in a folder of its own, inside one of `taskFolders`. That says nothing of the project
 * that the task works on, so it is reported as unknown.
 */
export function locate(folder: string, taskFolders: string[]): FolderLocation {
  const unknown = { folder, real: folder, isGone: true };
  if (isElsewhere(folder) || taskFolders.some((outer) => folder.startsWith(outer))) return unknown;
  try {
    const real = realPathOf(resolve(folder));
    return { folder, real, isGone: !existsSync(real), repository: repositoryOf(real) };
  } catch {
    return unknown;
  }
}
