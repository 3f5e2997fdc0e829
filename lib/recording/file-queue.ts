// The companion's files that have something to be read, and which comes next.

import type { FileName, SeenFile } from "../sources/companion-protocol";

export const keyOf = ({ format, path }: FileName): string => `${format}/${path}`;
export const seenAs = (file: SeenFile): string => `${keyOf(file)} ${file.stamp}`;

export interface FileQueue {
  /** Returns the keys of the files that are gone. */
  add(files: SeenFile[]): string[];
  has(key: string): boolean;
  /** These are to be read once more, though they have not changed. */
  again(keys: string[]): void;
  /** Whether nothing else is to be read. */
  isOnly(file: SeenFile): boolean;
  /** The latest to change goes first, so that a backlog does not hold up a running session. Titles wait for the rest. */
  next(now: number): SeenFile | undefined;
  done(file: SeenFile): void;
  failed(file: SeenFile, cause: string, retryAt: number): void;
  size(): number;
  /** Of the file that is to be tried again first. */
  failure(): { cause: string; retryAt: number } | undefined;
}

const byUrgency = (a: SeenFile, b: SeenFile): number =>
  Number(a.kind === "transcripts") - Number(b.kind === "transcripts") || a.modified - b.modified;

/** `seen` has the files that were read to their end, each as it then was. */
export function createFileQueue(seen: Set<unknown>): FileQueue {
  const present = new Map<string, SeenFile>();
  const due = new Map<string, SeenFile>();
  const failures = new Map<string, { cause: string; retryAt: number }>();
  /** What was due when something was last added, the next one last. */
  let order: SeenFile[] | undefined;
  const isDue = (file: SeenFile): boolean => due.get(keyOf(file)) === file;
  return {
    add(files) {
      order = undefined;
      for (const file of files) {
        const key = keyOf(file);
        for (const keys of [present, due, failures]) keys.delete(key);
        if (file.stamp) present.set(key, file);
        if (file.stamp && !seen.delete(seenAs(file))) due.set(key, file);
      }
      return files.map(keyOf).filter((key) => !present.has(key));
    },
    has: (key) => present.has(key),
    again(keys) {
      if (keys.length > 0) order = undefined;
      // A copy, since one of them may be about to be called done.
      for (const file of keys.flatMap((key) => present.get(key) ?? [])) due.set(keyOf(file), { ...file });
    },
    isOnly: (file) => due.size === 1 && due.has(keyOf(file)),
    next(now) {
      order ??= [...due.values()].sort(byUrgency);
      order.length = order.findLastIndex(isDue) + 1;
      return order.findLast((file) => isDue(file) && (failures.get(keyOf(file))?.retryAt ?? 0) <= now);
    },
    done(file) {
      failures.delete(keyOf(file));
      // It may have changed again meanwhile.
      if (isDue(file)) due.delete(keyOf(file));
    },
    failed(file, cause, retryAt) {
      if (isDue(file)) failures.set(keyOf(file), { cause, retryAt });
    },
    size: () => due.size - failures.size,
    failure: () => [...failures.values()].sort((a, b) => a.retryAt - b.retryAt)[0],
  };
}
