// What a message did. The daily summary and search both use this, so that each figure links to exactly the messages it
// counts.

import { callsIn } from "../transcript/blocks";
import { editsIn } from "../transcript/files";
import type { FullMessage } from "../transcript/message";
import { beginsTurn } from "../transcript/message";
import { isCopy, type Session } from "../transcript/session";

export interface MessageWork {
  isCopy: boolean;
  /** The user's own prompt, and not one that an agent or a program wrote. */
  isPrompt: boolean;
  failedCommands: number;
  /** The full paths of the files that the message changed. */
  changed: string[];
}

export const workIn = ({ message, blocks }: FullMessage, session: Session): MessageWork => ({
  isCopy: isCopy(message, session),
  isPrompt:
    beginsTurn(message) && !session.parentId && !session.about?.byProgram && blocks.some((block) => !block.added),
  failedCommands: callsIn(blocks).filter(({ kind, outcome }) => kind === "shell" && outcome === "failed").length,
  changed: [...new Set(editsIn(blocks, session.directory).map(({ file }) => file))],
});
