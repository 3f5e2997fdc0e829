import { type FilterKey, toComparable } from "../log/filter-syntax";

/** `project:`, for search and usage. `foldersOf` gives the folder that names an item's project, and then any others. */
export function projectKey<T>(foldersOf: (item: T) => string[]): FilterKey<T> {
  return {
    takes: "part of a project's folder, or = and all of it",
    isText: true,
    test: (value) => (item) => {
      const folders = foldersOf(item).map(spellable);
      return value.startsWith("=") ? folders[0] === value.slice(1) : folders.some((folder) => folder.includes(value));
    },
  };
}

/** The syntax has no way to write a quotation mark within a value. */
export const quotable = (path: string): string => path.replace(/["“”„]/g, "'");
/** The form in which a path or a name is compared with a key's value. */
export const spellable = (text: string): string => toComparable(quotable(text));

export const onlyProject = (home: string): string => `project:"=${quotable(home)}"`;
export const onlyFile = (path: string): string => `file:"=${quotable(path)}"`;
