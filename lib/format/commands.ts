// An agent stores a command that the user ran in it, such as `/model`, as several messages. The page shows them as one.

import type { Block } from "../transcript/blocks";
import type { FullMessage } from "../transcript/message";

/** Text that the agent adds this soon after a command's output is more of that output. */
const SAME_COMMAND_MS = 1000;

type AddedText = Extract<Block, { type: "text" }>;

const isAddedText = (block: Block): block is AddedText => block.type === "text" && !!block.added;

export interface FoldedCommands {
  /** Each command's output, by the id of the command's message. */
  outputs: Map<string, string>;
  /** The ids of the messages that are shown as part of a command. */
  folded: Set<string>;
}

/** Takes consecutive messages. The one with the id `except` is left to be shown by itself. */
export function foldCommands(messages: readonly FullMessage[], except?: string): FoldedCommands {
  const [outputs, folded] = [new Map<string, string>(), new Set<string>()];
  let command: { id: string; printedAt?: number } | undefined;
  for (const { message, blocks } of messages) {
    const { id, created } = message;
    const texts = blocks.every(isAddedText) ? blocks : [];
    const piece = texts[0]?.command;
    const isMoreOutput = texts.length > 0 && !piece && created - (command?.printedAt ?? 0) < SAME_COMMAND_MS;
    if (command && (piece === "output" || isMoreOutput)) {
      command.printedAt = created;
      if (id === except) continue;
      const printed = [outputs.get(command.id), ...texts.map(({ text }) => text)];
      outputs.set(command.id, printed.filter(Boolean).join("\n\n"));
      folded.add(id);
      continue;
    }
    command = piece === "input" ? { id } : undefined;
    if (texts.length === 1 && piece === "note" && id !== except) folded.add(id);
  }
  return { outputs, folded };
}
