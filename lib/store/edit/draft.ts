// The rows that one transaction edits. The store loads them, pure functions change them, and the store writes back
// those that are marked as changed.

import type { LogEntry } from "../../log/codes";
import type { Recall } from "../../memories/model/recall";
import type { Config } from "../../settings/settings";
import { sourceOf } from "../../sources/registry";
import { type DraftEntry, newDraftEntry } from "../../transcript/draft-entry";
import type { MessageKey, SessionId } from "../../transcript/ids";
import type { Incident } from "../../transcript/incident";
import { newMessage } from "../../transcript/message";
import { newSession, type Session } from "../../transcript/session";

export interface Draft {
  now: number;
  config: Config;
  sessions: Map<SessionId, Session>;
  /** By `entryKey`. */
  entries: Map<string, DraftEntry>;
  /** Incident updates. Each `update` receives the stored incident with that id, if there is one. */
  incidents: { id: string; sessionId: SessionId; update: (stored: Incident | undefined) => Incident | undefined }[];
  recalls: Recall[];
  logs: LogEntry[];
  /** For each session, the number of messages that were not stored because the user had deleted them. */
  skippedAsDeleted: Map<SessionId, number>;
}

export function ensureSession(draft: Draft, id: SessionId): Session {
  const session = draft.sessions.get(id) ?? newSession(id);
  draft.sessions.set(id, session);
  return session;
}

/** The length prefix keeps the key unambiguous, whatever characters the ids contain. */
export const entryKey = (sessionId: SessionId, messageId: string): string =>
  `${sessionId.length} ${sessionId}${messageId}`;

export const findEntry = (draft: Draft, sessionId: SessionId, messageId: string): DraftEntry | undefined =>
  draft.entries.get(entryKey(sessionId, messageId));

/**
 * Returns the message's entry, creating it if necessary. Undefined if the message is stored in another format: two
 * formats cannot be merged, and a memory server may already have the stored one.
 */
export function ensureEntry(draft: Draft, key: MessageKey, format: string): DraftEntry | undefined {
  const existing = findEntry(draft, ...key);
  if (existing) return existing.message.format === format ? existing : undefined;
  const entry: DraftEntry = {
    ...newDraftEntry(newMessage(key, format, draft.now), sourceOf(format).interpreter),
    changed: "body",
  };
  draft.entries.set(entryKey(...key), entry);
  return entry;
}
