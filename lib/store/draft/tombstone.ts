// What is left of a session that was deleted or pruned here, so that the engine's copy does not bring it back.

import type { Entry } from "../../transcript/entry";
import type { OriginTurns } from "../../transcript/forks";
import { identityOf } from "../../transcript/forks";
import { byPosition, type SessionId } from "../../transcript/ids";
import { isAudible, noteMovedFrom } from "../../transcript/records";
import { type Draft, entryKey, entryOf } from "./draft";
import { noteStartDeleted } from "./opening";

export interface Tombstone {
  id: SessionId;
  /** Messages made at or before this time stay out. */
  through: number;
  /** The messages that were removed. Their parts and deltas carry no time to tell them by. */
  messageIds: string[];
  /** The session's time of update in the engine when we last looked. A later one may mean new messages. */
  updated: number;
  /** It was deleted on the memory server too, so no old receipt holds. */
  onServer: boolean;
  /** The user had kept it local, or a program had started it, which holds if it wakes up. */
  keepLocal: boolean;
  /** The unknown wrapper around its own first prompt, or around that of a session that it came from. */
  originWrapper?: string;
  /** Its rules hold for forks that are made later. */
  directory?: string;
  /** The folders that it had left, whose rules hold too. */
  movedFrom?: string[];
  /** The retention limits removed it, and not the user. So an import brings it back, and its copies stay. */
  pruned?: boolean;
  /** Indexed. The `copyKey` of its messages, and a hash of its title if it was kept local. Its forks are known by these. */
  signs?: string[];
  /** For copies that have neither its ids nor its times. An earlier release kept none. */
  keyedTurns?: Required<OriginTurns>;
  /** Indexed. The sessions that it came from. */
  origins?: SessionId[];
  /** It began with a copy, whose origin was known. */
  isTraced?: boolean;
  /** Its agent was still at work, and the rest of that turn stays out too. */
  midTurn?: boolean;
}

/** What a draft held before it was changed. */
export interface Loaded {
  sessions: ReadonlySet<SessionId>;
  entries: ReadonlySet<Entry>;
}

/** Of a session's new entries, those that stand before its next prompt. */
function restOfTurn(entries: Entry[], added: Entry[]): Entry[] {
  const [prompt] = entries
    .map(({ message }) => message)
    .filter(({ about }) => about?.role === "user")
    .sort(byPosition);
  return added.filter(({ message }) => !prompt || byPosition(message, prompt) < 0);
}

/**
 * Takes out of a draft what a tombstone keeps out. A session comes back only with a message that is new, and then
 * holds new messages alone. Returns the tombstone with any further messages that it has kept out.
 */
export function keepOut(draft: Draft, tombstone: Tombstone, loaded: Loaded, isFromFile: boolean): Tombstone {
  const session = draft.sessions.get(tombstone.id);
  if (!session) return tombstone;
  const removed = new Set(tombstone.messageIds);
  const own = [...draft.entries.values()].filter(({ message }) => message.sessionId === session.id);
  const isOld = (entry: Entry): boolean =>
    !loaded.entries.has(entry) && (removed.has(entry.message.id) || entry.message.created <= tombstone.through);
  const [old, later] = [own.filter(isOld), own.filter((entry) => !isOld(entry))];
  const added = later.filter((entry) => !loaded.entries.has(entry));
  // Only beside what was deleted is an answer surely of that turn. Elsewhere its prompt may have been missed, so it
  // is not noted as removed, and does not bring the session back either.
  const isAsleep = !loaded.sessions.has(session.id);
  const rest = tombstone.midTurn && (isAsleep || old.length > 0) ? restOfTurn(later, added) : [];
  for (const { message } of old.length > 0 ? [...old, ...rest] : []) removed.add(message.id);
  for (const { message } of [...old, ...rest]) draft.entries.delete(entryKey(session.id, message.id));
  if (!tombstone.pruned)
    draft.leftOut.set(session.id, [...old, ...rest].filter(({ message }) => isAudible(message)).length);

  const gone = isAsleep && added.length === rest.length;
  draft.logs = draft.logs.filter((log) => log.sessionId !== session.id || !(gone || removed.has(log.messageId ?? "")));
  if (gone) {
    draft.sessions.delete(session.id);
    draft.incidents = draft.incidents.filter((incident) => incident.sessionId !== session.id);
  } else if (!loaded.sessions.has(session.id)) {
    session.forgotten = removed.size;
    if (tombstone.keepLocal) session.keepLocal = true;
    for (const directory of tombstone.movedFrom ?? []) noteMovedFrom(session, directory);
    if (!tombstone.pruned) noteStartDeleted(session, true);
    // Whatever described it was dropped until now, unless a file has just done so.
    if (!isFromFile) session.unreadSince = session.unreadAt = draft.now;
  }
  return { ...tombstone, messageIds: [...removed] };
}

/** What the user brings back from a file or a backup is no longer kept out. */
export function letIn(draft: Draft, tombstone: Tombstone): Tombstone {
  const messageIds = tombstone.messageIds.filter((id) => !entryOf(draft, tombstone.id, id));
  const session = draft.sessions.get(tombstone.id);
  if (session && session.forgotten === undefined && tombstone.keepLocal) session.keepLocal = true;
  if (session) session.forgotten = messageIds.length;
  if (session && messageIds.length === 0) noteStartDeleted(session, false);
  const back = new Set([...draft.entries.values()].map(({ message }) => identityOf(message)));
  const signs = tombstone.signs?.filter((sign) => !back.has(sign));
  // With all of it back, nothing is left that the user wants gone.
  return { ...tombstone, messageIds, signs, pruned: tombstone.pruned || messageIds.length === 0 };
}
