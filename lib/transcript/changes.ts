// The changes that a source reports to the store: live events from an engine's stream, and pages of messages.

import type { AgentError } from "./facts";
import type { Position, SessionId } from "./ids";
import type { MessageHead, Raw, SourceMessage, SourcePart, SourceSession } from "./raw";
import type { AgentRequest, ProviderRetry } from "./run-state";

/** A live change to one message. Any kind of change can arrive before the message itself is known. */
export type MessageChange = {
  sessionId: SessionId;
  messageId: string;
  format: string;
} /** With `appended`, the message goes after every stored message, whatever its `order` says. */ & (
  | { kind: "message"; head: MessageHead; appended?: true }
  /** `amend` receives the stored record. If none is stored, the session is read from the engine instead. */
  | { kind: "message-amended"; amend: (info: Raw) => Raw }
  | { kind: "message-removed" }
  /** Removes this message and all later ones. */
  | { kind: "messages-removed" }
  | { kind: "part"; part: SourcePart }
  | { kind: "part-amended"; partId: string; amend: (data: Raw | undefined) => Raw | undefined }
  | { kind: "part-removed"; partId: string }
  | { kind: "delta"; partId: string; text: string }
);

/** A live change to a session as a whole. */
export type SessionChange = { sessionId: SessionId } & (
  | { kind: "session"; session: SourceSession; created: boolean }
  | { kind: "session-amended"; format: string; amend: (info: Raw) => Raw }
  | { kind: "session-deleted"; format: string }
  | { kind: "status"; busy: boolean }
  | ({ kind: "retry" } & ProviderRetry)
  | { kind: "error"; error: AgentError }
  | { kind: "compacted" }
  | ({ kind: "asked" } & AgentRequest)
  | { kind: "answered"; requestId: string; answer: string }
  | { kind: "unrecordable"; reason: string }
  /** An event of a type that the source does not know. */
  | { kind: "unexplained"; type: string; text: string }
  /** The engine may have data that its events did not report, so the session must be read again. */
  | { kind: "unread" }
);

export type LiveChange = MessageChange | SessionChange;

export const isAboutMessage = (change: LiveChange): change is MessageChange =>
  "format" in change && "messageId" in change;

/** Consecutive messages of one session, oldest first, read from the engine or from a file. */
export interface MessagePage {
  sessionId: SessionId;
  messages: SourceMessage[];
  source: "engine" | "file";
  /** When the request began. */
  readAt: number;
  /** The messages were already merged with their stored versions, so they cannot be out of date. */
  isMerged?: boolean;
  /**
   * Older pages follow. Until the last one arrives, the order of these messages relative to older ones may be wrong.
   */
  more?: boolean;
  /**
   * Set on the last page of a read that returned `ids`. Any other stored message of this format, from position `from`
   * on (or from the start), has been removed in the engine.
   */
  covers?: { format: string; from?: Position; ids: ReadonlySet<string> };
}
