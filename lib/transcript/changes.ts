// What a source tells the store.

import type { AgentError } from "./facts";
import type { Position, SessionId } from "./ids";
import type { MessageHead, Raw, SourceMessage, SourcePart, SourceSession } from "./raw";
import type { Ask, Retry } from "./run";

/** What an engine's stream tells of one message. Any of these may be the first that is heard of it. */
export type MessageChange = {
  sessionId: SessionId;
  messageId: string;
  format: string;
} /** If `appended`, it goes after all that we hold, whatever its order says. */ & (
  | { kind: "message"; head: MessageHead; appended?: true }
  /** An amendment is given the stored record. If there is none to amend, the session is read. */
  | { kind: "message-amended"; amend: (info: Raw) => Raw }
  | { kind: "message-removed" }
  /** This one, and all after it. */
  | { kind: "messages-removed" }
  | { kind: "part"; part: SourcePart }
  | { kind: "part-amended"; partId: string; amend: (data: Raw | undefined) => Raw | undefined }
  | { kind: "part-removed"; partId: string }
  | { kind: "delta"; partId: string; text: string }
);

/** What it tells of a session as a whole. */
export type SessionChange = { sessionId: SessionId } & (
  | { kind: "session"; session: SourceSession; created: boolean }
  | { kind: "session-amended"; format: string; amend: (info: Raw) => Raw }
  | { kind: "session-deleted"; format: string }
  | { kind: "status"; busy: boolean }
  | ({ kind: "retry" } & Retry)
  | { kind: "error"; error: AgentError }
  | { kind: "compacted" }
  | ({ kind: "asked" } & Ask)
  | { kind: "answered"; requestId: string; answer: string }
  | { kind: "unrecordable"; reason: string }
  /** An event of a type that the source does not know. */
  | { kind: "unexplained"; type: string; text: string }
  /** The engine may hold something that its events have not told us. */
  | { kind: "unread" }
);

export type LiveChange = MessageChange | SessionChange;

export const isAboutMessage = (change: LiveChange): change is MessageChange =>
  "format" in change && "messageId" in change;

/** Consecutive messages of one session, oldest first, read from the engine or from a file. */
export interface Page {
  sessionId: SessionId;
  messages: SourceMessage[];
  source: "engine" | "file";
  /** When the request began. */
  readAt: number;
  /** Each message is what we held of it, with the news laid over it, and so cannot be stale. */
  isMerged?: boolean;
  /** The read goes on to older messages. Until it ends, these may stand in the wrong place among those. */
  more?: boolean;
  /** Ends a read that gave `ids`. From `from` on, or from the start, any other message of this format has been removed. */
  covers?: { format: string; from?: Position; ids: ReadonlySet<string> };
}
