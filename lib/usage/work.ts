// What a message did. The digest counts by this, and search finds by it, so that a figure links to what it counts.

import { callsIn } from "../transcript/blocks";
import { editsIn } from "../transcript/files";
import { beginsTurn, type FullMessage, isCopy, type Session } from "../transcript/records";

export interface Work {
  isCopy: boolean;
  /** The user's own, and not one that an agent gave itself or its subagent. */
  isPrompt: boolean;
  failedCommands: number;
  /** Full paths. */
  changed: string[];
}

export const workIn = ({ message, blocks }: FullMessage, session: Session): Work => ({
  isCopy: isCopy(message, session),
  isPrompt: beginsTurn(message) && !session.parentId && blocks.some((block) => !block.added),
  failedCommands: callsIn(blocks).filter(({ kind, outcome }) => kind === "shell" && outcome === "failed").length,
  changed: [...new Set(editsIn(blocks, session.directory).map(({ file }) => file))],
});
