// Which repository a folder is in. Git's own files are read for that, and Git is not run, since a repository's settings
// can make it run anything.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Location } from "../lib/sources/companion-protocol";

/** A folder that has been deleted is still where its nearest parent is. */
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

/** Its host and path. An origin that is a folder has none. */
export function originIn(config: string): string | undefined {
  const url = urlIn(config);
  const parsed = url.includes("://") && URL.canParse(url) ? new URL(url) : undefined;
  const [, host, path] = parsed
    ? [url, parsed.hostname, parsed.pathname]
    : (url.match(/^(?:[^/]*@)?([^:/\\]{2,}):(?!\/\/)(.+)/) ?? []);
  return host && path ? `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/gi, "")}`.toLowerCase() : undefined;
}

/** A path of another system, or of another machine, which would have to be asked. */
const isElsewhere = (folder: string): boolean => !isAbsolute(folder) || /^[\\/]{2}/.test(folder);

/** For a folder that is itself a checkout. A clone of another is a part of that one, through at most `clones` such steps. */
function repositoryAt(folder: string, clones = 5): Location["repository"] {
  const marker = join(folder, ".git");
  // A worktree or a submodule has a file there, which names Git's folder for it.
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

const repositoryOf = (folder: string): Location["repository"] =>
  repositoryAt(folder) ?? (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder)));

export function locate(folder: string): Location {
  const unknown = { folder, real: folder, isGone: true };
  if (isElsewhere(folder)) return unknown;
  try {
    const real = realPathOf(resolve(folder));
    return { folder, real, isGone: !existsSync(real), repository: repositoryOf(real) };
  } catch {
    return unknown;
  }
}
