// The rows that one transaction works on. The store loads them, pure functions change them, and the store
// writes back those that are marked as changed.

import type { Recall } from "../../alignment/recall";
import type { LogEntry } from "../../log/codes";
import type { Config } from "../../settings/settings";
import { sourceOf } from "../../sources/registry";
import { type Entry, newEntry } from "../../transcript/entry";
import type { MessageKey, SessionId } from "../../transcript/ids";
import { type Incident, newMessage, newSession, type Session } from "../../transcript/records";

export interface Draft {
  now: number;
  config: Config;
  sessions: Map<SessionId, Session>;
  /** By `entryKey`. */
  entries: Map<string, Entry>;
  /** Each takes the stored incident with that id, if there is one. */
  incidents: { id: string; sessionId: SessionId; update: (stored: Incident | undefined) => Incident | undefined }[];
  recalls: Recall[];
  logs: LogEntry[];
  /** How many messages of each session were not stored, since the user had deleted them. */
  leftOut: Map<SessionId, number>;
}

export function sessionIn(draft: Draft, id: SessionId): Session {
  const session = draft.sessions.get(id) ?? newSession(id);
  draft.sessions.set(id, session);
  return session;
}

/** The length says where the session's id ends, whatever either id holds. */
export const entryKey = (sessionId: SessionId, messageId: string): string =>
  `${sessionId.length} ${sessionId}${messageId}`;

export const entryOf = (draft: Draft, sessionId: SessionId, messageId: string): Entry | undefined =>
  draft.entries.get(entryKey(sessionId, messageId));

/**
 * Makes the entry if there is none. Undefined if the message is stored in another format: two shapes cannot be merged,
 * and the copy that we have is the one whose digests a memory server may hold.
 */
export function entryIn(draft: Draft, key: MessageKey, format: string): Entry | undefined {
  const held = entryOf(draft, ...key);
  if (held) return held.message.format === format ? held : undefined;
  const entry: Entry = {
    ...newEntry(newMessage(key, format, draft.now), sourceOf(format).interpreter),
    changed: "body",
  };
  draft.entries.set(entryKey(...key), entry);
  return entry;
}
