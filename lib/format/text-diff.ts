import { structuredPatch } from "diff";

/** Finding more edits than this takes too long, and a reader gains nothing by them. */
const MOST_EDITS = 2000;

/** The lines that differ, each after its sign and a space, with a few around them. */
export function diffOf(before: string, after: string): string {
  const [from, to] = [before && `${before}\n`, after && `${after}\n`];
  const patch = structuredPatch("", "", from, to, "", "", { context: 2, maxEditLength: MOST_EDITS });
  if (patch)
    return patch.hunks.map(({ lines }) => lines.map((line) => `${line[0]} ${line.slice(1)}`).join("\n")).join("\n@@\n");
  return `${before.replace(/^/gm, "- ")}\n${after.replace(/^/gm, "+ ")}`;
}
