// Looks up the words that a session may have used in place of the user's.

import { stemOf } from "./stem";
import { SYNONYM_LIST } from "./synonym-list";

const keyOf = (words: string[]): string => words.map(stemOf).join(" ");

let groupsByEntry: Map<string, string[]> | undefined;

function parseList(): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const line of SYNONYM_LIST.trim().split("\n")) {
    const entries = line.split(", ");
    for (const key of entries.map((entry) => keyOf(entry.split(" "))))
      groups.set(key, [...(groups.get(key) ?? []), ...entries]);
  }
  return groups;
}

/** The synonyms of a word, alone or with its neighbour in the query. They leave out what the query has already. */
export function synonymsOf(
  word: string,
  before: string | undefined,
  after: string | undefined,
  query: string[],
): string[] {
  const groups = (groupsByEntry ??= parseList());
  const entries = [[word], [before ?? "", word], [word, after ?? ""]].flatMap(
    (words) => groups.get(keyOf(words)) ?? [],
  );
  const asked = new Set([word, ...query].map(stemOf));
  return [...new Set(entries.map((entry) => entry.replace(/[ -]/g, "")))].filter((entry) => !asked.has(stemOf(entry)));
}
