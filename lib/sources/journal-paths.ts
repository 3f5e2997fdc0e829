// Which of the files in an agent's folder may be opened. The companion and the import both go by this.

import type { JournalPlace } from "./journal";

/** The user, or the agent, may have compressed it. */
const PACKED = /\.(?:zst|gz)$/;

export const isPacked = (name: string): boolean => PACKED.test(name);

const compiled = new Map<string, RegExp>();

function fits(name: string, pattern = ""): boolean {
  const test = compiled.get(pattern) ?? new RegExp(`^(?:${pattern})$`);
  compiled.set(pattern, test);
  return /^(?!\.\.?$)[^\\/\0]+$/.test(name) && test.test(name);
}

const startsLike = (names: readonly string[], path: string[]): boolean => names.every((name, i) => fits(name, path[i]));

export function isAmong(names: readonly string[], paths: string[][] = []): boolean {
  const plain = names.map((name, i) => (i === names.length - 1 ? name.replace(PACKED, "") : name));
  return paths.some((path) => path.length === names.length && startsLike(plain, path));
}

/** Whether a folder can hold any of them. */
export const leadsTo = (names: readonly string[], paths: string[][]): boolean =>
  paths.some((path) => path.length > names.length && startsLike(names, path));

export type FileKind = "transcripts" | "titles";
const KINDS: FileKind[] = ["transcripts", "titles"];

/** `names` lead from the agent's folder to the file. */
export const kindOf = (place: JournalPlace, names: readonly string[]): FileKind | undefined =>
  KINDS.find((kind) => isAmong(names, place[kind]));

/**
 * The same for a file in any folder that the user has picked. Outside an agent's own folder, as in a copy of one project,
 * the file's name decides.
 */
export function kindOfPicked(places: readonly JournalPlace[], names: readonly string[]): FileKind | undefined {
  const home = places.find(({ folder }) => names.includes(folder));
  if (home) return kindOf(home, names.slice(names.lastIndexOf(home.folder) + 1));
  const lastNames = (kind: FileKind): string[][] =>
    places.flatMap((place) => place[kind].map((path) => path.slice(-1)));
  return KINDS.find((kind) => isAmong(names.slice(-1), lastNames(kind)));
}
