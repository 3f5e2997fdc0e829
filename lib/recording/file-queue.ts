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
  /** The file that is to be tried again first comes first. */
  failures(): { key: string; cause: string; retryAt: number }[];
}

const goesBefore = (a: SeenFile, b: SeenFile): boolean =>
  a.kind === b.kind ? a.modified > b.modified : a.kind === "transcripts";

/** `seen` has the files that were read to their end, each as it then was. */
export function createFileQueue(seen: Set<unknown>): FileQueue {
  const present = new Map<string, SeenFile>();
  const due = new Map<string, SeenFile>();
  const failures = new Map<string, { cause: string; retryAt: number }>();
  return {
    add(files) {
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
      for (const file of keys.flatMap((key) => present.get(key) ?? [])) due.set(keyOf(file), file);
    },
    isOnly: (file) => due.size === 1 && due.has(keyOf(file)),
    next(now) {
      let first: SeenFile | undefined;
      for (const [key, file] of due)
        if ((failures.get(key)?.retryAt ?? 0) <= now && (!first || goesBefore(file, first))) first = file;
      return first;
    },
    done(file) {
      failures.delete(keyOf(file));
      // It may have changed again meanwhile.
      if (due.get(keyOf(file)) === file) due.delete(keyOf(file));
    },
    failed(file, cause, retryAt) {
      if (due.get(keyOf(file)) === file) failures.set(keyOf(file), { cause, retryAt });
    },
    size: () => due.size - failures.size,
    failures: () => [...failures].map(([key, failure]) => ({ key, ...failure })).sort((a, b) => a.retryAt - b.retryAt),
  };
}
