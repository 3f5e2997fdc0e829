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

/** Its host and path. An origin that is a folder has none. */
export function originIn(config: string): string | undefined {
  const section = config.split(/^\s*\[/m).find((text) => /^remote\s+"origin"\s*\]/i.test(text));
  const url = section?.match(/^\s*url\s*=\s*"?([^"\s]+)/im)?.[1] ?? "";
  const [, host, path] =
    url.match(/^\w[\w+]*:\/\/(?:.*@)?([^:/]+)(?::\d+)?\/([^?#]+)/) ??
    url.match(/^(?:[^/]*@)?([^:/\\]{2,}):(?!\/\/)(.+)/) ??
    [];
  return path && `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/g, "")}`.toLowerCase();
}

function repositoryOf(folder: string): Location["repository"] {
  const marker = join(folder, ".git");
  // A worktree or a submodule has a file there, which names Git's folder for it.
  const named = textOf(marker).match(/^gitdir: (.+)/)?.[1];
  const own = named ? resolve(folder, named.trim()) : marker;
  if (!existsSync(join(own, "HEAD"))) return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
  const shared = textOf(join(own, "commondir")).trim();
  const common = realPathOf(resolve(own, shared));
  const main = basename(common) === ".git" ? dirname(common) : common;
  return { root: shared ? main : folder, checkout: folder, origin: originIn(textOf(join(common, "config"))) };
}

export function locate(folder: string): Location {
  const unknown = { folder, real: folder, isGone: true };
  // A path of another system, or of another machine, which would have to be asked.
  if (!isAbsolute(folder) || /^[\\/]{2}/.test(folder)) return unknown;
  try {
    const real = realPathOf(resolve(folder));
    return { folder, real, isGone: !existsSync(real), repository: repositoryOf(real) };
  } catch {
    return unknown;
  }
}
