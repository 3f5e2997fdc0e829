// The memories that a plugin gave the agent with a prompt. A prompt with no recall may still have had one that we never saw.

import { MEMORY_SERVER } from "../destinations/registry";
import type { SessionId } from "../transcript/ids";
import { type FullMessage, isCopy, type Message, type Session, type ToldRecall } from "../transcript/records";
import { recalledPartOf } from "../transcript/spans";
import { titleOfMemory } from "./memory";

export interface Recall {
  sessionId: SessionId;
  messageId: string;
  at: number;
  /** Each with its title as it read then. */
  given: { uri: string; title: string }[];
  /** Indexed. Their addresses, or none in a fork's copy of a prompt. */
  counted: string[];
  /** What the agent was given, unless the transcript holds it. */
  text?: string;
}

/** How many prompts a memory was seen recalled into. */
export interface Tally {
  uri: string;
  count: number;
}

function recallOf(message: Message, session: Session, items: { uri: string; text: string }[]): Recall {
  const given = [...new Map(items.map((item) => [item.uri, { uri: item.uri, title: titleOfMemory(item) }])).values()];
  const counted = isCopy(message, session) ? [] : given.map(({ uri }) => uri);
  return { sessionId: message.sessionId, messageId: message.id, at: message.created, given, counted };
}

/** One that the transcript holds: in a part of its own, or within the prompt's text. */
export function recallIn({ message, blocks }: FullMessage, session: Session): Recall | undefined {
  if (!message.about || message.about.role === "assistant") return undefined;
  const items = blocks.flatMap((block) => {
    if (block.type !== "recalled" && block.type !== "text") return [];
    return MEMORY_SERVER.recalledIn(block.type === "text" ? recalledPartOf(block.text) : block.text);
  });
  return items.length > 0 ? recallOf(message, session, items) : undefined;
}

export function recallTold(message: Message, session: Session, { text, sources }: ToldRecall): Recall {
  const items = MEMORY_SERVER.recalledIn(text);
  return { ...recallOf(message, session, items.length > 0 ? items : sources.map((uri) => ({ uri, text: "" }))), text };
}
