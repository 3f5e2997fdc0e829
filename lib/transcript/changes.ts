// What a source tells the store.

import type { AgentError } from "./facts";
import type { Position, SessionId } from "./ids";
import type { MessageHead, SourceMessage, SourcePart, SourceSession } from "./raw";

/** What an engine's stream tells of one message. Any of these may be the first that is heard of it. */
export type MessageChange = { sessionId: SessionId; messageId: string; format: string } & (
  | { kind: "message"; head: MessageHead }
  | { kind: "message-removed" }
  | { kind: "part"; part: SourcePart }
  | { kind: "part-removed"; partId: string }
  | { kind: "delta"; partId: string; text: string }
);

/** What it tells of a session as a whole. */
export type SessionChange = { sessionId: SessionId } & (
  | { kind: "session"; session: SourceSession; created: boolean }
  | { kind: "session-deleted" }
  | { kind: "status"; busy: boolean }
  | { kind: "retry"; attempt: number; reason: string }
  | { kind: "error"; error: AgentError }
  | { kind: "compacted" }
  /** `requestId` is unique across sessions. */
  | { kind: "asked"; about: "permission" | "question"; requestId: string; messageId?: string; text: string }
  | { kind: "answered"; requestId: string; answer: string }
  | { kind: "unrecordable"; reason: string }
  /** Not from the engine: we may have missed some of this session's events. */
  | { kind: "unread" }
);

export type LiveChange = MessageChange | SessionChange;

export const isAboutMessage = (change: LiveChange): change is MessageChange => "format" in change;

/** Consecutive messages of one session, read from the engine or from a file. */
export interface Page {
  sessionId: SessionId;
  messages: SourceMessage[];
  source: "engine" | "file";
  /** When the request began. */
  readAt: number;
  /** The stretch in which a message of this format that is absent has been removed. An open end is left out. */
  covers?: { format: string; from?: Position; before?: Position };
}
