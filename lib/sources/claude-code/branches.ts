// Finding rewinds. A rewind removes no line: the next prompt hangs from the same place as the first that was taken back.
// Parallel tool calls branch too, so only the lines that led up to a prompt are remembered.

import { remember } from "../journal";

export interface Branches {
  /** The last line that was a message, and the lines since. */
  tail: string[];
  /** For a line that led up to a prompt, the time of that prompt. */
  points: Map<string, number>;
}

const LONGEST_TAIL = 50;

/** Half of a UUID tells the lines of one file apart. */
const keyOf = (uuid: string): string => uuid.slice(0, 18);

/** `parent` is empty for a root. Returns the time from which a prompt takes earlier ones back, if it does. */
export function follow(
  branches: Branches,
  kind: "prompt" | "message" | "bookkeeping",
  { uuid, parent, time }: { uuid: string; parent: string | undefined; time: number },
): number | undefined {
  const { points, tail } = branches;
  const [own, above] = [keyOf(uuid), parent === undefined ? undefined : keyOf(parent)];
  const from = above === undefined ? undefined : points.get(above);
  if (kind === "bookkeeping") {
    if (from !== undefined) remember(points, own, from);
    else if (tail.length < LONGEST_TAIL) tail.push(own);
    return undefined;
  }
  branches.tail = [own];
  if (kind === "message" || above === undefined) return undefined;
  for (const key of tail.includes(above) ? tail : [above]) if (!points.has(key)) remember(points, key, time);
  return from !== undefined && from < time ? from : undefined;
}
