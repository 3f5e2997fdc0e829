import { type FilterKey, toComparable } from "./syntax";

/**
 * The `project:` filter key, for search and usage. `foldersOf` returns the folder that names an item's project,
 * followed by any others.
 */
export function projectKey<T>(foldersOf: (item: T) => string[]): FilterKey<T> {
  return {
    takes: "part of a project's folder, or = and all of it",
    isText: true,
    test: (value) => (item) => {
      const folders = foldersOf(item).map(toComparablePath);
      return value.startsWith("=") ? folders[0] === value.slice(1) : folders.some((folder) => folder.includes(value));
    },
  };
}

/** Replaces quotation marks, because the filter syntax cannot escape them. */
export const quotable = (path: string): string => path.replace(/["“”„]/g, "'");
/** Normalises a path or a name for comparison with a key's value. */
export const toComparablePath = (text: string): string => toComparable(quotable(text));

export const onlyProject = (home: string): string => `project:"=${quotable(home)}"`;
export const onlyFile = (path: string): string => `file:"=${quotable(path)}"`;
