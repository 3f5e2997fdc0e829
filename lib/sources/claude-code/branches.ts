// Detects rewinds. Claude Code removes no lines for one: the next prompt just has the same parent as the first undone
// prompt. Parallel tool calls share a parent too, so only the lines that directly precede a prompt are tracked.

import { hash64 } from "../../transcript/hash";
import { setBounded } from "../jsonl/reader";

export interface Branches {
  /** The keys of the last message line, and of the bookkeeping lines since. */
  tail: string[];
  /** For each line that directly preceded a prompt, that prompt's time. */
  points: Map<string, number>;
}

const MAX_TAIL = 50;

/** Shorter than the id, because the keys are stored. A tool that converts transcripts may give all ids the same start. */
const keyOf = (uuid: string): string => hash64(uuid);

/**
 * `parent` is empty for a root line. If this prompt undoes earlier ones, returns the time of the first undone prompt.
 */
export function trackBranch(
  branches: Branches,
  kind: "prompt" | "message" | "bookkeeping",
  { uuid, parent, time }: { uuid: string; parent: string | undefined; time: number },
): number | undefined {
  const { points, tail } = branches;
  const [own, parentKey] = [keyOf(uuid), parent === undefined ? undefined : keyOf(parent)];
  const from = parentKey === undefined ? undefined : points.get(parentKey);
  if (kind === "bookkeeping") {
    if (from !== undefined) setBounded(points, own, from);
    else if (tail.length < MAX_TAIL) tail.push(own);
    return undefined;
  }
  branches.tail = [own];
  if (kind === "message" || parentKey === undefined) return undefined;
  for (const key of tail.includes(parentKey) ? tail : [parentKey]) if (!points.has(key)) setBounded(points, key, time);
  return from !== undefined && from < time ? from : undefined;
}
