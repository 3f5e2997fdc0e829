// The memories that Keptlog or a plugin gave an agent. A prompt with no stored recall may have had one that we never saw.

import { MEMORY_SERVER } from "../../destinations/registry";
import type { SessionId } from "../../transcript/ids";
import type { FullMessage, Message, ReportedRecall } from "../../transcript/message";
import { isCopy, type Session } from "../../transcript/session";
import { recalledPartOf } from "../../transcript/tagged-spans";
import { titleOfMemory } from "./memory";

export interface Recall {
  sessionId: SessionId;
  messageId: string;
  at: number;
  /** The recalled memories, each with the title that it had at the time. */
  given: { uri: string; title: string }[];
  /** Indexed. The URIs that count as recalled. Empty for a copied prompt, so that a fork does not count them twice. */
  counted: string[];
  /** The text that the agent was given, unless the transcript contains it. */
  text?: string;
}

/** The number of prompts that a memory was recalled into. */
export interface RecallCount {
  uri: string;
  count: number;
}

function recallOf(message: Message, session: Session, items: { uri: string; text: string }[]): Recall {
  const given = [...new Map(items.map((item) => [item.uri, { uri: item.uri, title: titleOfMemory(item) }])).values()];
  const counted = isCopy(message, session) ? [] : given.map(({ uri }) => uri);
  return { sessionId: message.sessionId, messageId: message.id, at: message.created, given, counted };
}

/** Finds a recall in a message: in a part of its own, inside a prompt's text, or in an answer of Keptlog's tools. */
export function recallIn({ message, blocks }: FullMessage, session: Session): Recall | undefined {
  const role = message.about?.role;
  const items = blocks.flatMap((block) => {
    // Keptlog's answers also quote transcripts, in which a bare URI is no recall.
    if (block.type === "recalled" && block.byKeptlog)
      return MEMORY_SERVER.recalledIn(block.text).filter(({ text }) => text);
    if (!role || role === "assistant" || (block.type !== "recalled" && block.type !== "text")) return [];
    return MEMORY_SERVER.recalledIn(block.type === "text" ? recalledPartOf(block.text) : block.text);
  });
  return items.length > 0 ? recallOf(message, session, items) : undefined;
}

export function recallFromReport(message: Message, session: Session, { text, sources }: ReportedRecall): Recall {
  const items = MEMORY_SERVER.recalledIn(text);
  return { ...recallOf(message, session, items.length > 0 ? items : sources.map((uri) => ({ uri, text: "" }))), text };
}
