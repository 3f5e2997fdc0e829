// The queue of the companion's files that have unread data. It has two parts:
// - Files that have changed since the first listing take turns, so that none can starve another.
// - The backlog is read newest first, with the files of titles last. It gets the turns that are left, and every tenth.

import type { FileName, ListedFile } from "../sources/jsonl/companion-protocol";

export const fileKeyOf = ({ format, path }: FileName): string => `${format}/${path}`;
export const fileVersionKey = (file: ListedFile): string => `${fileKeyOf(file)} ${file.stamp}`;

const BACKLOG_TURN_EVERY = 10;
/** More new files than this at once were copied there, and join the backlog. */
const MAX_CHANGED_FILES = 100;
/** Opening a file and storing its session take about as long as reading this many bytes. */
const BYTES_PER_FILE = 200_000;

interface Failure {
  cause: string;
  retryAt: number;
}

export interface FileQueue {
  /** Returns the keys of the files that are gone. `areChanges` is false for the first listing. */
  add(files: ListedFile[], areChanges: boolean): string[];
  has(key: string): boolean;
  /** Puts these files in the backlog, although they have not changed. */
  again(keys: string[]): void;
  /** Takes the next turn. The file stays in the queue until it is `done`. */
  next(now: number): ListedFile | undefined;
  isInBacklog(file: ListedFile): boolean;
  done(file: ListedFile): void;
  failed(file: ListedFile, failure: Failure): void;
  /** The number of files in each part, without those that have failed. */
  size(): { changed: number; backlog: number };
  /** In bytes, to estimate the time left. */
  backlogWork(): { done: number; left: number };
  /** The number of changes so far. */
  changeCount(): number;
  /**
   * When an unread transcript was last written, or undefined if there is none. It considers the backlog, and those of
   * the first `changeCount` changes that are still unread.
   */
  latestUnread(changeCount: number): number | undefined;
  /** Whether a transcript in the backlog has this in its path. */
  hasInBacklog(name: string): boolean;
  /** The failure of the file that will be retried first. */
  failure(): Failure | undefined;
}

const isTranscript = ({ kind }: ListedFile): boolean => kind === "transcripts";
const byUrgency = (a: ListedFile, b: ListedFile): number =>
  Number(isTranscript(a)) - Number(isTranscript(b)) || a.modified - b.modified;
const workOf = (file: ListedFile | undefined): number => (file ? BYTES_PER_FILE + (file.size ?? 0) : 0);

/** `seen` has the `fileVersionKey` of each file that was read to its end. */
export function createFileQueue(seen: Set<unknown>): FileQueue {
  const present = new Map<string, ListedFile>();
  /** In the order of their turns. A change's `number` is that of the first one which may be unread. */
  const changed = new Map<string, { file: ListedFile; number: number }>();
  const backlog = new Map<string, ListedFile>();
  const failures = new Map<string, Failure & { file: ListedFile }>();
  /** The backlog, sorted when it was last added to. The next file is at the end. */
  let order: ListedFile[] | undefined;
  let [changeCount, turns] = [0, 0];
  const work = { done: 0, left: 0 };

  const isInBacklog = (file: ListedFile): boolean => backlog.get(fileKeyOf(file)) === file;
  const isQueued = (file: ListedFile): boolean => isInBacklog(file) || changed.get(fileKeyOf(file))?.file === file;

  function remove(key: string): void {
    work.left -= workOf(backlog.get(key));
    for (const files of [changed, backlog, failures]) files.delete(key);
  }

  function addToBacklog(file: ListedFile): void {
    remove(fileKeyOf(file));
    backlog.set(fileKeyOf(file), file);
    work.left += workOf(file);
    order = undefined;
  }

  function addChange(file: ListedFile): void {
    const key = fileKeyOf(file);
    const number = changed.get(key)?.number ?? (backlog.has(key) ? 0 : changeCount + 1);
    changeCount++;
    if (!changed.has(key)) remove(key);
    changed.set(key, { file, number });
  }

  function firstInBacklog(): ListedFile | undefined {
    order ??= [...backlog.values()].sort(byUrgency);
    order.length = order.findLastIndex(isInBacklog) + 1;
    return order.at(-1);
  }

  return {
    add(files, areChanges) {
      for (const file of files) {
        const key = fileKeyOf(file);
        if (!file.stamp || seen.delete(fileVersionKey(file))) remove(key);
        else if (areChanges && (present.has(key) || changed.size < MAX_CHANGED_FILES)) addChange(file);
        else addToBacklog(file);
        if (file.stamp) present.set(key, file);
        else present.delete(key);
      }
      return files.map(fileKeyOf).filter((key) => !present.has(key));
    },
    has: (key) => present.has(key),
    again(keys) {
      // A new object, so that a pending `done` call for the old one does not remove it.
      for (const file of keys.flatMap((key) => present.get(key) ?? [])) addToBacklog({ ...file });
    },
    next(now) {
      for (const { file, retryAt } of failures.values()) if (retryAt <= now) addToBacklog(file);
      const [first] = changed;
      const old = !first || ++turns % BACKLOG_TURN_EVERY === 0 ? firstInBacklog() : undefined;
      if (old || !first) return old;
      const [key, change] = first;
      changed.delete(key);
      changed.set(key, change);
      return change.file;
    },
    isInBacklog,
    done(file) {
      if (isInBacklog(file)) work.done += workOf(file);
      if (isQueued(file)) remove(fileKeyOf(file));
    },
    failed(file, failure) {
      if (!isQueued(file)) return;
      remove(fileKeyOf(file));
      failures.set(fileKeyOf(file), { ...failure, file });
    },
    size: () => ({ changed: changed.size, backlog: backlog.size }),
    backlogWork: () => work,
    changeCount: () => changeCount,
    latestUnread(count) {
      const unread = [...changed.values()].flatMap(({ file, number }) => (number <= count ? file : []));
      return [...unread, firstInBacklog() ?? []].flat().filter(isTranscript).sort(byUrgency).at(-1)?.modified;
    },
    hasInBacklog: (name) => [...backlog.values()].some((file) => isTranscript(file) && file.path.includes(name)),
    failure: () => [...failures.values()].sort((a, b) => a.retryAt - b.retryAt)[0],
  };
}
