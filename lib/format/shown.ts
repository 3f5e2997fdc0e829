// The labels and descriptions that the page and the exports share.

import type { Block, ToolCall } from "../transcript/blocks";
import type { FullMessage, Message } from "../transcript/message";
import { isReverted, type Session } from "../transcript/session";
import { plural } from "./plural";

export function speakerOf({ compaction, about }: Message): string {
  if (compaction || about?.role === "other") return "System";
  if (about?.role === "user") return "You";
  return about?.summary ? "Summary" : "Agent";
}

/** The label of a block that is shown separately from the author's own text, such as reasoning. */
export function asideLabel(block: Block, agent: string): string | undefined {
  if (block.type === "recalled") return block.byKeptlog ? "Recalled by Keptlog" : "Recalled from memory";
  if (block.type === "reasoning") return "Reasoning";
  if (block.type === "unknown") return `Part of type “${block.name}” (unknown)`;
  if (block.type !== "text" || !block.added) return undefined;
  if (block.command === "input") return `${block.text.slice(0, 200)}, typed by you`;
  return block.command === "output" ? "The command's output" : `Added by ${agent}`;
}

/** The label of a block that was removed or abandoned. */
export function discardedLabel({ removed, abandoned }: Block): string | undefined {
  if (removed) return "Removed in the agent";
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

/** Why a message is no longer part of the conversation, if it is not. */
export function removalReasonOf(message: Message, session: Session): string | undefined {
  if (isReverted(message, session)) return "reverted";
  return message.removedAt ? "removed in the agent" : undefined;
}

/** How an answer ended, unless it ended normally or is still being written. */
export function endingOf({ message, details }: FullMessage, isBusy: boolean): string | undefined {
  if (message.about?.error?.aborted) return "The answer was stopped.";
  if (details?.hitLengthLimit) return "The answer was cut off at the model's limit of length.";
  if (message.interrupted) return message.removedAt ? undefined : "The answer was interrupted, and never finished.";
  if (!message.unfinished || isBusy) return undefined;
  return message.about?.whole
    ? "No result has been written yet."
    : "The answer broke off here, and no agent is known to be working on it.";
}

export const UNRECORDED_ORIGIN = "a session that is not recorded";

/** The start of a Markdown text as one line, without its marks for emphasis, code and headings. */
export const previewOfMarkdown = (text: string): string =>
  text
    .slice(0, 300)
    .replace(/^\*\*(.+)\*\*\n+(?=\S)/, "$1: ")
    .replace(/\*\*|`|^#+ /gm, "");
