// How much of a session is shown, in the page and in an export.

import { type Block, isSpeakerText } from "../transcript/blocks";
import type { Incident } from "../transcript/incident";
import type { FullMessage, Message } from "../transcript/message";
import { discardedLabel, isEmpty } from "./shown";

export const DEPTHS = ["conversation", "calls", "everything"] as const;
export type Depth = (typeof DEPTHS)[number];

export const DEPTH_NAMES: Record<Depth, { name: string; meaning: string }> = {
  conversation: { name: "Conversation", meaning: "Only what you and the agent said" },
  calls: { name: "Tool calls", meaning: "With each tool call as one line" },
  everything: { name: "Everything", meaning: "With all input, output and reasoning" },
};

/** The agent's questions and the user's answers count as conversation, although a tool call carries them. */
function isConversation(block: Block, { about }: Message): boolean {
  if (discardedLabel(block) || isEmpty(block)) return false;
  if (block.type === "tool") return block.call.questions.length > 0;
  return isSpeakerText(block) ? !about?.summary : ["attachment", "delegation", "compaction"].includes(block.type);
}

export const blocksAt = (depth: Depth, { message, blocks }: FullMessage): Block[] =>
  depth === "conversation" ? blocks.filter((block) => isConversation(block, message)) : blocks;

export const incidentsAt = (depth: Depth, incidents: Incident[]): Incident[] =>
  depth === "conversation" ? incidents.filter(({ kind }) => kind === "error") : incidents;
