// Which memories the list shows, and in what order.

import * as v from "valibot";
import { MEMORY_SERVER } from "../../destinations/registry";
import { hasWords, parseQuery, toComparable } from "../../query/syntax";
import { isOnServer, type Memory } from "./memory";

export const MemoryFilterSchema = v.object({
  text: v.string(),
  /** A project's name on the server, `USER_MEMORIES`, or empty for all. */
  peer: v.string(),
  sort: v.picklist(["date", "recalls"]),
  shows: v.picklist(["held", "gone"]),
});
export type MemoryFilter = v.InferOutput<typeof MemoryFilterSchema>;

/** Stands for the memories that belong to no project. No project's name contains a slash. */
export const USER_MEMORIES = "/";

export const NO_MEMORY_FILTER: MemoryFilter = { text: "", peer: "", sort: "date", shows: "held" };

export const peerOfMemory = ({ uri }: Memory): string => MEMORY_SERVER.parseMemoryUri(uri)?.peer ?? USER_MEMORIES;

/**
 * Words, phrases and negation work as in a search, on a memory's text and URI. If `hits` are given, they are the
 * server's search results, and replace both the matching and the sorting.
 */
export function listMemories(
  memories: readonly Memory[],
  recalls: ReadonlyMap<string, number>,
  { text, peer, sort, shows }: MemoryFilter,
  hits?: readonly string[],
): Memory[] {
  const within = memories.filter(
    (memory) => isOnServer(memory) === (shows === "held") && (!peer || peerOfMemory(memory) === peer),
  );
  if (hits) return hits.flatMap((uri) => within.find((memory) => memory.uri === uri) ?? []);
  const words = parseQuery(text, {});
  const matches = (memory: Memory): boolean =>
    words.terms.length === 0 ||
    hasWords(
      toComparable(`${MEMORY_SERVER.memoryLabel(memory.uri)}
${memory.text}`),
      words,
    );
  const countOf = ({ uri }: Memory): number => (sort === "recalls" ? (recalls.get(uri) ?? 0) : 0);
  return within
    .filter(matches)
    .sort((a, b) => countOf(b) - countOf(a) || b.changedAt - a.changedAt || (a.uri < b.uri ? 1 : -1));
}
