// The files that a message read and changed.

import type { Block, Edit } from "./blocks";

const isAbsolute = (path: string): boolean => /^(?:[\\/]|[a-z]:[\\/])/i.test(path);
const slashed = (path: string): string => path.replaceAll("\\", "/");

/** One spelling for a file, whether the agent gave its whole path or one from the session's `folder`. */
export function fullPath(file: string, folder: string): string {
  const steps: string[] = [];
  for (const step of slashed(isAbsolute(file) || !folder ? file : `${folder}/${file}`).split("/")) {
    if (step === ".." && steps.length > 1) steps.pop();
    else if (step !== "." && (step || steps.length === 0)) steps.push(step);
  }
  return steps.join("/");
}

/** From `folder`, if it lies within it. */
export function pathFrom(folder: string, path: string): string {
  const start = `${slashed(folder).replace(/\/$/, "")}/`;
  return folder && slashed(path).startsWith(start) ? path.slice(start.length) : path;
}

/** Each with its file's full path. One that only the agent's snapshot saw, as after a command, has nothing else. */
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
