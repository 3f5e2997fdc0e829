// Looks up the words that a session may have used in place of the user's.

import { stemOf } from "./stem";
import { SYNONYM_LIST } from "./synonym-list";

const keyOf = (words: string[]): string => words.map(stemOf).join(" ");

const GROUPS = SYNONYM_LIST.trim()
  .split("\n")
  .map((line) => line.split(", "));

const entryKeys = new Map<string, string>();

function keyOfEntry(entry: string): string {
  const key = entryKeys.get(entry) ?? keyOf(entry.split(" "));
  entryKeys.set(entry, key);
  return key;
}

/** The entries of each group that has these words in some form. Stemming is slow, so most entries are ruled out first. */
function entriesWith(words: string[]): string[] {
  const [key, start] = [keyOf(words), words.join(" ").slice(0, 2)];
  const isMatch = (entry: string): boolean => entry.startsWith(start) && keyOfEntry(entry) === key;
  return GROUPS.filter((entries) => entries.some(isMatch)).flat();
}

/** The synonyms of a word, alone or with its neighbour in the query. They leave out what the query has already. */
export function synonymsOf(
  word: string,
  before: string | undefined,
  after: string | undefined,
  query: string[],
): string[] {
  const entries = [[word], [before ?? "", word], [word, after ?? ""]].flatMap(entriesWith);
  const asked = new Set([word, ...query].map(stemOf));
  return [...new Set(entries.map((entry) => entry.replace(/[ -]/g, "")))].filter((entry) => !asked.has(stemOf(entry)));
}
