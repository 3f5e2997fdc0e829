// The labels and descriptions that the page and the exports share.

import type { Block, ToolCall } from "../transcript/blocks";
import type { Message } from "../transcript/message";
import { plural } from "./plural";

export function speakerOf({ compaction, about }: Message): string {
  if (compaction || about?.role === "other") return "Engine";
  if (about?.role === "user") return "You";
  return about?.summary ? "Summary" : "Agent";
}

/** The label of a block that is shown separately from the author's own text, such as reasoning. */
export function asideLabel(block: Block): string | undefined {
  if (block.type === "recalled") return "Recalled from memory";
  if (block.type === "reasoning") return "Reasoning";
  if (block.type === "unknown") return `Part of type “${block.name}” (unknown)`;
  return block.type === "text" && block.added ? "Added by the engine" : undefined;
}

/** The label of a block that was removed or abandoned. */
export function discardedLabel({ removed, abandoned }: Block): string | undefined {
  if (removed) return "Removed in the engine";
  return abandoned ? "Abandoned attempt" : undefined;
}

export const isEmpty = (block: Block): boolean =>
  block.type !== "unknown" && block.type !== "delegation" && "text" in block && !block.text;

export function describeNote(note: Extract<Block, { type: "note" }>): string {
  switch (note.of) {
    case "retry":
      return `Retried: ${note.reason}`;
    case "changed files":
      return `Changed ${plural(note.files.length, "file")}: ${note.files.join(", ")}`;
    case "switch":
      return `Switched to the ${note.what} ${note.to}`;
    case "move":
      return `Moved ${note.from && `from ${note.from} `}to ${note.to}`;
  }
}

/** A call that changed several files is titled with their names. */
export function callTitle({ name, title, edits, files }: ToolCall): string {
  if (title === name && files.length === 0) return "";
  const names = files.map((file) => file.split(/[\\/]/).at(-1));
  return (edits.length > 0 && files.length > 1 ? `${plural(files.length, "file")}: ${names.join(", ")}` : title).slice(
    0,
    300,
  );
}

/** A word or two about how a call failed. Undefined if it succeeded or is still running. */
export function describeCallFailure({ outcome, exitCode, hiddenFailure }: ToolCall): string | undefined {
  if (outcome === "stopped") return outcome;
  if (outcome !== "failed") return undefined;
  return hiddenFailure ?? (exitCode === undefined ? outcome : `exit ${exitCode}`);
}

export const describeDelegation = ({ to, title }: Extract<Block, { type: "delegation" }>): string =>
  `For the subagent ${to}${title ? `: ${title}` : ""}`;

export const CUT_OFF = "The answer was cut off at the model's limit of length.";
