// Knowing which of an agent's files have changed. Only the folders that lead to them are watched, and no single file,
// so that an event costs the same however many there are.

import { type FSWatcher, lstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../lib/connection/failure";
import { isAmong, leadsTo } from "../lib/sources/journal-paths";
import { mayBeLink } from "./read";

export interface Stamp {
  stamp: string;
  modified: number;
}

interface Folder {
  /** A folder that is made anew under the old name needs a new watcher. */
  identity: string;
  watcher?: FSWatcher;
  files: Map<string, string>;
  folders: Map<string, Folder>;
}

export interface Tree {
  /** Looks at everything, for what no event has told. Gives the first folder that could not be read, and why. */
  sweep(): { exists: boolean; unreadable?: string };
}

const identityOf = ({ ino, birthtimeMs }: Stats): string => `${ino} ${birthtimeMs}`;
const isAbsence = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR)$/.test(Reflect.get(Object(error), "code"));

/** `onChange` gets no stamp for a file that is gone. */
export function watchTree(root: string, paths: string[][], onChange: (names: string[], stamp?: Stamp) => void): Tree {
  const top: Folder = { identity: "", files: new Map(), folders: new Map() };
  let unreadable: string | undefined;

  function forget(folder: Folder, names: string[]): void {
    folder.watcher?.close();
    for (const name of folder.files.keys()) onChange([...names, name]);
    for (const [name, inner] of folder.folders) forget(inner, [...names, name]);
  }

  function lookAtFile(parent: Folder, name: string, names: string[]): void {
    const found = lstatSync(join(root, ...names), { throwIfNoEntry: false });
    const stamp = found?.isFile() ? `${found.size} ${found.mtimeMs} ${found.ctimeMs} ${found.ino}` : undefined;
    if (stamp === parent.files.get(name)) return;
    if (stamp) parent.files.set(name, stamp);
    else parent.files.delete(name);
    onChange(names, stamp && found ? { stamp, modified: found.mtimeMs } : undefined);
  }

  function startWatching(folder: Folder, names: string[]): void {
    try {
      folder.watcher = watch(join(root, ...names), (_, name) => name && look(folder, name, [...names, name], false));
      folder.watcher.on("error", () => (folder.watcher = undefined));
    } catch {
      // The system has no more watchers to give. The next sweep finds the changes, and asks again.
    }
  }

  function lookAtFolder(parent: Folder, name: string, names: string[], isDeep: boolean): void {
    const found = (mayBeLink(names) ? statSync : lstatSync)(join(root, ...names), { throwIfNoEntry: false });
    const identity = found?.isDirectory() ? identityOf(found) : undefined;
    const known = parent.folders.get(name);
    const isSame = known?.identity === identity;
    if (known && !isSame) {
      forget(known, names);
      parent.folders.delete(name);
    }
    if (!identity || (isSame && !isDeep)) return;
    const folder: Folder = parent.folders.get(name) ?? { identity, files: new Map(), folders: new Map() };
    parent.folders.set(name, folder);
    // Before it is listed, so that nothing falls between the two.
    if (!folder.watcher) startWatching(folder, names);
    for (const inner of new Set([
      ...readdirSync(join(root, ...names)),
      ...folder.files.keys(),
      ...folder.folders.keys(),
    ]))
      look(folder, inner, [...names, inner], isDeep);
  }

  function look(parent: Folder, name: string, names: string[], isDeep: boolean): void {
    try {
      if (isAmong(names, paths)) lookAtFile(parent, name, names);
      else if (leadsTo(names, paths)) lookAtFolder(parent, name, names, isDeep);
    } catch (error) {
      if (!isAbsence(error)) unreadable ??= `${join(root, ...names)}: ${errorMessage(error)}`;
    }
  }

  return {
    sweep() {
      unreadable = undefined;
      look(top, "", [], true);
      return { exists: top.folders.size > 0, unreadable };
    },
  };
}
