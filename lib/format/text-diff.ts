import { structuredPatch } from "diff";

/** Finding more edits than this is slow, and does not help the reader. */
const MAX_EDITS = 2000;

/** The changed lines, each prefixed with its sign and a space, with a few lines of context. */
export function diffOf(before: string, after: string): string {
  const [from, to] = [before && `${before}\n`, after && `${after}\n`];
  const patch = structuredPatch("", "", from, to, "", "", { context: 2, maxEditLength: MAX_EDITS });
  if (patch)
    return patch.hunks.map(({ lines }) => lines.map((line) => `${line[0]} ${line.slice(1)}`).join("\n")).join("\n@@\n");
  return `${before.replace(/^/gm, "- ")}\n${after.replace(/^/gm, "+ ")}`;
}
