// Reads the edits in a patch of Codex's own format.

import type { Edit } from "../../transcript/blocks";
import { fullPath } from "../../transcript/files";
import { commandsOf } from "../../transcript/shell-commands";

const FILE_HEADER = /^\*\*\* (?:Add|Update|Delete) File: (?:.+\n\*\*\* Move to: )?(.+)\n?/m;

/** A file that was moved has its new path. */
export function editsInPatch(patch: string): Edit[] {
  const pieces = patch.replace(/^\*\*\* End .*$/gm, "").split(FILE_HEADER);
  return pieces.flatMap((file, i) => (i % 2 === 1 ? { file, patch: pieces[i + 1] } : []));
}

/** Models also run `apply_patch` as a shell command, with the patch as an argument or a here-document. */
export function editsInCommand(command: string, input: unknown): Edit[] {
  const [from, to] = [command.indexOf("*** Begin Patch"), command.lastIndexOf("*** End Patch")];
  if (from < 0 || to < from) return [];
  const commands = commandsOf({ title: command.slice(0, from), input }, "");
  const applying = commands.findLast(({ words }) => /^apply_?patch$/.test(words[0] ?? ""));
  if (!applying) return [];
  const edits = editsInPatch(command.slice(from, to));
  return edits.map((edit) => ({ ...edit, file: fullPath(edit.file ?? "", applying.folder) }));
}
