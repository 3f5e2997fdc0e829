// The queue of the companion's files that have unread data.

import type { FileName, ListedFile } from "../sources/jsonl/companion-protocol";

export const fileKeyOf = ({ format, path }: FileName): string => `${format}/${path}`;
export const fileVersionKey = (file: ListedFile): string => `${fileKeyOf(file)} ${file.stamp}`;

export interface FileQueue {
  /** Returns the keys of the files that are gone. */
  add(files: ListedFile[]): string[];
  has(key: string): boolean;
  /** Queues these files again, although they have not changed. */
  again(keys: string[]): void;
  /** Whether this is the only file in the queue. */
  isOnly(file: ListedFile): boolean;
  /**
   * The most recently changed file comes first, so that a backlog does not delay a running session. Files of titles
   * come last.
   */
  next(now: number): ListedFile | undefined;
  done(file: ListedFile): void;
  failed(file: ListedFile, cause: string, retryAt: number): void;
  size(): number;
  /** The failure of the file that will be retried first. */
  failure(): { cause: string; retryAt: number } | undefined;
}

const byUrgency = (a: ListedFile, b: ListedFile): number =>
  Number(a.kind === "transcripts") - Number(b.kind === "transcripts") || a.modified - b.modified;

/** `seen` has the `fileVersionKey` of each file that was read to its end. */
export function createFileQueue(seen: Set<unknown>): FileQueue {
  const present = new Map<string, ListedFile>();
  const due = new Map<string, ListedFile>();
  const failures = new Map<string, { cause: string; retryAt: number }>();
  /** The queue, sorted when it was last added to. The next file is at the end. */
  let order: ListedFile[] | undefined;
  const isDue = (file: ListedFile): boolean => due.get(fileKeyOf(file)) === file;
  return {
    add(files) {
      order = undefined;
      for (const file of files) {
        const key = fileKeyOf(file);
        for (const keys of [present, due, failures]) keys.delete(key);
        if (file.stamp) present.set(key, file);
        if (file.stamp && !seen.delete(fileVersionKey(file))) due.set(key, file);
      }
      return files.map(fileKeyOf).filter((key) => !present.has(key));
    },
    has: (key) => present.has(key),
    again(keys) {
      if (keys.length > 0) order = undefined;
      // A new object, so that a pending `done` call for the old one does not remove it.
      for (const file of keys.flatMap((key) => present.get(key) ?? [])) due.set(fileKeyOf(file), { ...file });
    },
    isOnly: (file) => due.size === 1 && due.has(fileKeyOf(file)),
    next(now) {
      order ??= [...due.values()].sort(byUrgency);
      order.length = order.findLastIndex(isDue) + 1;
      return order.findLast((file) => isDue(file) && (failures.get(fileKeyOf(file))?.retryAt ?? 0) <= now);
    },
    done(file) {
      failures.delete(fileKeyOf(file));
      // The file may have changed again meanwhile.
      if (isDue(file)) due.delete(fileKeyOf(file));
    },
    failed(file, cause, retryAt) {
      if (isDue(file)) failures.set(fileKeyOf(file), { cause, retryAt });
    },
    size: () => due.size - failures.size,
    failure: () => [...failures.values()].sort((a, b) => a.retryAt - b.retryAt)[0],
  };
}
