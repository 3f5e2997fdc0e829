// Decides which files in an agent's folder may be opened. Both the companion and the import use this.

import type { TranscriptLocation } from "./reader";

/** The user or the agent may have compressed a transcript. */
const COMPRESSED = /\.(?:zst|gz)$/;

export const isCompressed = (name: string): boolean => COMPRESSED.test(name);

const compiled = new Map<string, RegExp>();

function fits(name: string, pattern = ""): boolean {
  const test = compiled.get(pattern) ?? new RegExp(`^(?:${pattern})$`);
  compiled.set(pattern, test);
  return /^(?!\.\.?$)[^\\/\0]+$/.test(name) && test.test(name);
}

const startsLike = (names: readonly string[], path: string[]): boolean => names.every((name, i) => fits(name, path[i]));

export function matchesAnyPath(names: readonly string[], paths: string[][] = []): boolean {
  const plain = names.map((name, i) => (i === names.length - 1 ? name.replace(COMPRESSED, "") : name));
  return paths.some((path) => path.length === names.length && startsLike(plain, path));
}

/** Whether a folder can contain a file that matches one of `paths`. */
export const mayContainMatch = (names: readonly string[], paths: string[][]): boolean =>
  paths.some((path) => path.length > names.length && startsLike(names, path));

export type FileKind = "transcripts" | "titles";
const KINDS: FileKind[] = ["transcripts", "titles"];

/** `names` are the segments of the file's path, relative to the agent's folder. */
export const fileKindOf = (location: TranscriptLocation, names: readonly string[]): FileKind | undefined =>
  KINDS.find((kind) => matchesAnyPath(names, location[kind]));

/**
 * Like `fileKindOf`, for a file in any folder that the user has picked. Outside an agent's own folder, only the file's
 * name is checked.
 */
export function kindOfPicked(locations: readonly TranscriptLocation[], names: readonly string[]): FileKind | undefined {
  const home = locations.find(({ folder }) => names.includes(folder));
  if (home) return fileKindOf(home, names.slice(names.lastIndexOf(home.folder) + 1));
  const lastNames = (kind: FileKind): string[][] =>
    locations.flatMap((location) => location[kind].map((path) => path.slice(-1)));
  return KINDS.find((kind) => matchesAnyPath(names.slice(-1), lastNames(kind)));
}
