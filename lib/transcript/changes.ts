import type { EngineError, EngineMessage, MessageInfo, PartData, SessionInfo } from "../sources/opencode-1/shapes";
import type { Position, SessionId } from "./ids";

/** What the engine's stream tells of one session, in our terms. */
export type LiveChange = { sessionId: SessionId } & (
  | { kind: "session"; info: SessionInfo; created: boolean }
  | { kind: "session-deleted" }
  | { kind: "status"; busy: boolean }
  | { kind: "retry"; attempt: number; reason: string }
  | { kind: "error"; error: EngineError }
  | { kind: "compacted" }
  | { kind: "asked"; about: "permission" | "question"; requestId: string; messageId?: string; text: string }
  | { kind: "answered"; requestId: string; answer: string }
  | { kind: "second-runtime" }
  /** Not from the engine: we may have missed some of this session's events. */
  | { kind: "unread" }
  | { kind: "message"; messageId: string; info: MessageInfo }
  | { kind: "message-removed"; messageId: string }
  | { kind: "part"; messageId: string; data: PartData }
  | { kind: "part-removed"; messageId: string; partId: string }
  | { kind: "delta"; messageId: string; partId: string; text: string }
);

/** Consecutive messages of one session, read from the engine or from a file. */
export interface Page {
  sessionId: SessionId;
  messages: EngineMessage[];
  source: "engine" | "file";
  /** When the request began. */
  readAt: number;
  /** The stretch in which a message that is absent has been removed. An open end is left out. */
  covers?: { from?: Position; before?: Position };
}
