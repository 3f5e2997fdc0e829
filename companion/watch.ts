// Detects changes to an agent's files. Only folders are watched, never single files, so an event costs the same however
// many files there are.

import { type FSWatcher, lstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../lib/connection/failure";
import { matchesAnyPath, mayContainMatch } from "../lib/sources/jsonl/paths";
import { mayBeLink } from "./read";

export interface Stamp {
  stamp: string;
  modified: number;
}

interface Folder {
  /** Identifies the folder itself. One that is recreated with the same name needs a new watcher. */
  identity: string;
  watcher?: FSWatcher;
  files: Map<string, string>;
  folders: Map<string, Folder>;
}

export interface Tree {
  /**
   * Checks everything, to find changes that no event reported. Returns the first folder that could not be read, and
   * why.
   */
  rescan(): { exists: boolean; unreadable?: string };
  /**
   * Checks the files that changed last. macOS and Windows report no change to a file that is held open, as Codex holds
   * its transcript, and WSL's files report none at all.
   */
  checkNewest(): void;
}

const NEWEST_FILES = 20;

const identityOf = ({ ino, birthtimeMs }: Stats): string => `${ino} ${birthtimeMs}`;
const isAbsence = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR)$/.test(Reflect.get(Object(error), "code"));

/** `onChange` gets no stamp for a file that is gone. */
export function watchTree(root: string, paths: string[][], onChange: (names: string[], stamp?: Stamp) => void): Tree {
  const top: Folder = { identity: "", files: new Map(), folders: new Map() };
  let unreadable: string | undefined;
  /** By path. `checkNewest` cuts this down to the newest. */
  let changed = new Map<string, { modified: number; check(): void }>();

  function removeFolder(folder: Folder, names: string[]): void {
    folder.watcher?.close();
    for (const name of folder.files.keys()) {
      changed.delete(join(...names, name));
      onChange([...names, name]);
    }
    for (const [name, inner] of folder.folders) removeFolder(inner, [...names, name]);
  }

  function checkFile(parent: Folder, name: string, names: string[]): void {
    const found = lstatSync(join(root, ...names), { throwIfNoEntry: false });
    const stamp = found?.isFile() ? `${found.size} ${found.mtimeMs} ${found.ctimeMs} ${found.ino}` : undefined;
    if (stamp === parent.files.get(name)) return;
    if (stamp) parent.files.set(name, stamp);
    else parent.files.delete(name);
    changed.set(join(...names), { modified: found?.mtimeMs ?? 0, check: () => check(parent, name, names, false) });
    onChange(names, stamp && found ? { stamp, modified: found.mtimeMs } : undefined);
  }

  function startWatching(folder: Folder, names: string[]): void {
    try {
      folder.watcher = watch(join(root, ...names), (_, name) => name && check(folder, name, [...names, name], false));
      folder.watcher.on("error", () => (folder.watcher = undefined));
    } catch {
      // The system has run out of watchers. The next rescan finds the changes, and tries again.
    }
  }

  function checkFolder(parent: Folder, name: string, names: string[], isDeep: boolean): void {
    const found = (mayBeLink(names) ? statSync : lstatSync)(join(root, ...names), { throwIfNoEntry: false });
    const identity = found?.isDirectory() ? identityOf(found) : undefined;
    const known = parent.folders.get(name);
    const isSame = known?.identity === identity;
    if (known && !isSame) {
      removeFolder(known, names);
      parent.folders.delete(name);
    }
    if (!identity || (isSame && !isDeep)) return;
    const folder: Folder = parent.folders.get(name) ?? { identity, files: new Map(), folders: new Map() };
    parent.folders.set(name, folder);
    // Watch before listing, so that no change falls between the two.
    if (!folder.watcher) startWatching(folder, names);
    for (const inner of new Set([
      ...readdirSync(join(root, ...names)),
      ...folder.files.keys(),
      ...folder.folders.keys(),
    ]))
      check(folder, inner, [...names, inner], isDeep);
  }

  function check(parent: Folder, name: string, names: string[], isDeep: boolean): void {
    try {
      if (matchesAnyPath(names, paths)) checkFile(parent, name, names);
      else if (mayContainMatch(names, paths)) checkFolder(parent, name, names, isDeep);
    } catch (error) {
      if (!isAbsence(error)) unreadable ??= `${join(root, ...names)}: ${errorMessage(error)}`;
    }
  }

  return {
    checkNewest() {
      changed = new Map([...changed].sort(([, a], [, b]) => b.modified - a.modified).slice(0, NEWEST_FILES));
      for (const file of [...changed.values()]) file.check();
    },
    rescan() {
      unreadable = undefined;
      check(top, "", [], true);
      return { exists: top.folders.size > 0, unreadable };
    },
  };
}
