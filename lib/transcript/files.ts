// The files that a message read and changed.

import type { Block, Edit } from "./blocks";

const isAbsolute = (path: string): boolean => /^(?:[\\/]|[a-z]:[\\/])/i.test(path);
const withForwardSlashes = (path: string): string => path.replaceAll("\\", "/");

/** The normalised absolute path of a file, whether the agent gave an absolute path or one relative to `folder`. */
export function fullPath(file: string, folder: string): string {
  const segments: string[] = [];
  for (const segment of withForwardSlashes(isAbsolute(file) || !folder ? file : `${folder}/${file}`).split("/")) {
    if (segment === ".." && segments.length > 1) segments.pop();
    else if (segment !== "." && (segment || segments.length === 0)) segments.push(segment);
  }
  return segments.join("/");
}

/** The path relative to `folder` if it is inside that folder, and otherwise unchanged. */
export function relativePath(folder: string, path: string): string {
  const start = `${withForwardSlashes(folder).replace(/\/$/, "")}/`;
  return folder && withForwardSlashes(path).startsWith(start) ? path.slice(start.length) : path;
}

/**
 * The file edits in some blocks, with absolute paths. A change that only the agent's snapshot detected, such as one
 * made by a shell command, has a path and no diff.
 */
export function editsIn(blocks: readonly Block[], folder: string): (Edit & { file: string })[] {
  const made = blocks.flatMap((block) =>
    block.type === "tool" && block.call.outcome === "ok" ? block.call.edits : [],
  );
  const edits = made.flatMap((edit) => (edit.file ? { ...edit, file: fullPath(edit.file, folder) } : []));
  const noticed = blocks.flatMap((block) => (block.type === "note" && block.of === "changed files" ? block.files : []));
  const explained = new Set(edits.map(({ file }) => file));
  const others = new Set(noticed.map((file) => fullPath(file, folder)).filter((file) => !explained.has(file)));
  return [...edits, ...Array.from(others, (file) => ({ file }))];
}
