// The rows that one transaction works on. The store loads them, pure functions change them, and the store
// writes back those that are marked as changed.

import type { LogEntry } from "../../log/codes";
import type { Config } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import {
  type Chunk,
  type Mark,
  type Message,
  newMessage,
  newSession,
  type Part,
  type Session,
} from "../../transcript/records";

export interface Entry {
  message: Message;
  parts: Part[];
  /** Stored streamed text. Loaded unless the transaction only appends to it. */
  chunks: Chunk[];
  /** How much must be written: nothing, the message's row, or its parts too. */
  changed: "no" | "row" | "parts";
  /** Keys of chunks that are no longer needed. */
  spent: [messageId: string, partId: string, n: number][];
}

export interface Draft {
  now: number;
  config: Config;
  sessions: Map<SessionId, Session>;
  entries: Map<string, Entry>;
  /** Each takes the stored mark with that id, if there is one. */
  marks: { id: string; sessionId: SessionId; update: (stored: Mark | undefined) => Mark | undefined }[];
  logs: LogEntry[];
}

export const newEntry = (message: Message, parts: Part[] = [], chunks: Chunk[] = []): Entry => ({
  message,
  parts,
  chunks,
  changed: "no",
  spent: [],
});

export function sessionIn(draft: Draft, id: SessionId): Session {
  const session = draft.sessions.get(id) ?? newSession(id);
  draft.sessions.set(id, session);
  return session;
}

export function entryIn(draft: Draft, sessionId: SessionId, messageId: string): Entry {
  const entry = draft.entries.get(messageId) ?? {
    ...newEntry(newMessage(messageId, sessionId, draft.now)),
    changed: "parts",
  };
  draft.entries.set(messageId, entry);
  return entry;
}

export function touch(entry: Entry): void {
  if (entry.changed === "no") entry.changed = "row";
}
