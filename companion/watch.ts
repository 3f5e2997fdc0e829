// Detects changes to an agent's files. Only folders are watched, never single files, so an event costs the same however
// many files there are.

import { type FSWatcher, lstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage } from "../lib/connection/failure";
import { matchesAnyPath, mayContainMatch } from "../lib/sources/jsonl/paths";
import { mayBeLink } from "./read";

export interface Stamp {
  stamp: string;
  modified: number;
  size: number;
}

interface Folder {
  /** Identifies the folder itself. One that is recreated with the same name needs a new watcher. */
  identity: string;
  /** Its modification time when it was last listed. Absent if a later change might not alter that. */
  listedAs?: number;
  watcher?: FSWatcher;
  files: Map<string, string>;
  folders: Map<string, Folder>;
}

/** A file or a folder. */
interface Entry {
  modified: number;
  check(): void;
}

export interface Tree {
  /**
   * Finds changes that no event reported. It lists the folders that have changed and checks the files of the last
   * days, but only a few of the older ones each time.
   */
  rescan(): void;
  /**
   * Tries again what was missing or unreadable, and checks the files that changed last. macOS and Windows report no
   * change to a file that is held open, as Codex holds its transcript, and WSL's files report none at all.
   */
  poll(): void;
  /** `unreadable` is the first folder that could not be read, and why. */
  status(): { exists: boolean; unreadable?: string };
}

const NEWEST_FILES = 20;
/** Of the entries that have not changed for `afterMs`, each rescan checks `perRescan`, in turn. */
const OLD_ENTRIES = { afterMs: 2 * 86_400_000, perRescan: 1000 };
/** A change within this time of the last one may leave a folder's time as it was. */
const FILE_TIME_PRECISION_MS = 2000;
const UNREADABLE_PER_POLL = 20;

const identityOf = ({ ino, birthtimeMs }: Stats): string => `${ino} ${birthtimeMs}`;
const isAbsence = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR)$/.test(Reflect.get(Object(error), "code"));

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** Moves the first entries to the end, and returns them. */
function takeTurns<T>(entries: Map<string, T>, count: number): T[] {
  const taken: [string, T][] = [];
  for (const entry of entries) if (taken.push(entry) >= count) break;
  for (const [path, entry] of taken) {
    entries.delete(path);
    entries.set(path, entry);
  }
  return taken.map(([, entry]) => entry);
}

/** Lists everything at once. `onChange` gets no stamp for a file that is gone. */
export function watchTree(root: string, paths: string[][], onChange: (names: string[], stamp?: Stamp) => void): Tree {
  const top: Folder = { identity: "", files: new Map(), folders: new Map() };
  // These are keyed by path. Each entry is either recent or old, and `poll` cuts `newestFiles` down.
  const [recent, old] = [new Map<string, Entry>(), new Map<string, Entry>()];
  let newestFiles = new Map<string, Entry>();
  const unreadable = new Map<string, { problem: string; check(): void }>();

  const pathOf = (names: string[]): string => join(root, ...names);

  function forget(names: string[]): void {
    for (const entries of [recent, old, newestFiles, unreadable]) entries.delete(pathOf(names));
  }

  /** A new project or session appears in a folder near the top, so those always count as recent. */
  function remember(parent: Folder, names: string[], found: Stats): Entry {
    const entry = { modified: found.mtimeMs, check: () => check(parent, names) };
    const isNearTop = found.isDirectory() && names.length <= 2;
    const isOld = !isNearTop && found.mtimeMs < Date.now() - OLD_ENTRIES.afterMs;
    (isOld ? recent : old).delete(pathOf(names));
    (isOld ? old : recent).set(pathOf(names), entry);
    return entry;
  }

  function removeFolder(folder: Folder, names: string[]): void {
    folder.watcher?.close();
    forget(names);
    for (const name of folder.files.keys()) {
      forget([...names, name]);
      onChange([...names, name]);
    }
    for (const [name, inner] of folder.folders) removeFolder(inner, [...names, name]);
    folder.files.clear();
    folder.folders.clear();
  }

  function checkFile(parent: Folder, name: string, names: string[]): void {
    const found = lstatSync(pathOf(names), { throwIfNoEntry: false });
    if (!found?.isFile()) {
      forget(names);
      if (parent.files.delete(name)) onChange(names);
      return;
    }
    const entry = remember(parent, names, found);
    const stamp = `${found.size} ${found.mtimeMs} ${found.ctimeMs} ${found.ino}`;
    if (stamp === parent.files.get(name)) return;
    parent.files.set(name, stamp);
    newestFiles.set(pathOf(names), entry);
    onChange(names, { stamp, modified: found.mtimeMs, size: found.size });
  }

  function startWatching(folder: Folder, names: string[]): void {
    try {
      folder.watcher = watch(pathOf(names), (_, name) => name && check(folder, [...names, name]));
      folder.watcher.on("error", () => (folder.watcher = undefined));
    } catch {
      // The system has run out of watchers. A rescan finds the changes, and tries again.
    }
  }

  /** Checks the names that have come or gone. */
  function list(folder: Folder, names: string[]): void {
    const [present, known] = [
      new Set(readdirSync(pathOf(names))),
      new Set([...folder.files.keys(), ...folder.folders.keys()]),
    ];
    for (const name of new Set([...present, ...known]))
      if (present.has(name) !== known.has(name)) check(folder, [...names, name]);
  }

  function checkFolder(parent: Folder, name: string, names: string[]): void {
    const found = (mayBeLink(names) ? statSync : lstatSync)(pathOf(names), { throwIfNoEntry: false });
    const identity = found?.isDirectory() ? identityOf(found) : undefined;
    const known = parent.folders.get(name);
    if (known && known.identity !== identity) {
      removeFolder(known, names);
      parent.folders.delete(name);
    }
    if (!found || !identity) return;
    const folder: Folder = parent.folders.get(name) ?? { identity, files: new Map(), folders: new Map() };
    parent.folders.set(name, folder);
    remember(parent, names, found);
    // Watch before listing, so that no change falls between the two.
    if (!folder.watcher) startWatching(folder, names);
    const modified = Math.max(found.mtimeMs, found.ctimeMs);
    // A link in the top folder can come to life, when its disk is mounted, without changing that folder.
    if (folder.listedAs === modified && names.length > 0) return;
    const isSettled = modified < Date.now() - FILE_TIME_PRECISION_MS;
    list(folder, names);
    folder.listedAs = isSettled ? modified : undefined;
  }

  function check(parent: Folder, names: string[]): void {
    const name = names.at(-1) ?? "";
    try {
      if (matchesAnyPath(names, paths)) checkFile(parent, name, names);
      else if (mayContainMatch(names, paths)) checkFolder(parent, name, names);
      if (unreadable.size > 0) unreadable.delete(pathOf(names));
    } catch (error) {
      const problem = `${pathOf(names)}: ${errorMessage(error)}`;
      if (isAbsence(error)) unreadable.delete(pathOf(names));
      else unreadable.set(pathOf(names), { problem, check: () => check(parent, names) });
    }
  }

  function keepOnlyNewestFiles(): void {
    newestFiles = new Map([...newestFiles].sort(([, a], [, b]) => b.modified - a.modified).slice(0, NEWEST_FILES));
  }

  check(top, []);
  keepOnlyNewestFiles();
  return {
    status: () => ({
      exists: top.folders.size > 0,
      unreadable: [...unreadable.values()].map(({ problem }) => problem).sort()[0],
    }),
    poll() {
      if (top.folders.size === 0) check(top, []);
      keepOnlyNewestFiles();
      for (const entry of [...newestFiles.values(), ...takeTurns(unreadable, UNREADABLE_PER_POLL)]) entry.check();
    },
    rescan() {
      // The next session is likely to appear near the latest ones, however long ago those were.
      const nearNewest = new Set(
        [...newestFiles.keys()].flatMap((path) => foldersAbove(path).flatMap((folder) => old.get(folder) ?? [])),
      );
      for (const entry of [...recent.values(), ...nearNewest, ...takeTurns(old, OLD_ENTRIES.perRescan)]) entry.check();
    },
  };
}
