// A tombstone records a session that was deleted or pruned in Keptlog, so that reading it again does not bring it back.

import type { DraftEntry } from "../../transcript/draft-entry";
import { copyIdentityOf } from "../../transcript/forks";
import { byPosition, type SessionId } from "../../transcript/ids";
import { isVisible } from "../../transcript/message";
import { noteMovedFrom } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import { type Draft, entryKey, findEntry } from "./draft";
import { noteStartDeleted } from "./first-prompt";

/** The sessions and entries that a draft contained before it was changed. */
export interface LoadedRows {
  sessions: ReadonlySet<SessionId>;
  entries: ReadonlySet<DraftEntry>;
}

/** The `added` entries that come before the session's next prompt. */
function restOfTurn(entries: DraftEntry[], added: DraftEntry[]): DraftEntry[] {
  const [prompt] = entries
    .map(({ message }) => message)
    .filter(({ about }) => about?.role === "user")
    .sort(byPosition);
  return added.filter(({ message }) => !prompt || byPosition(message, prompt) < 0);
}

/**
 * Removes from a draft the messages that a tombstone covers. A removed session returns only if it has a new message,
 * and then contains new messages only. Returns the tombstone, extended with any further messages that it excluded.
 */
export function applyTombstone(draft: Draft, tombstone: Tombstone, loaded: LoadedRows, isFromFile: boolean): Tombstone {
  const session = draft.sessions.get(tombstone.id);
  if (!session) return tombstone;
  const removed = new Set(tombstone.messageIds);
  const own = [...draft.entries.values()].filter(({ message }) => message.sessionId === session.id);
  const isOld = (entry: DraftEntry): boolean =>
    !loaded.entries.has(entry) && (removed.has(entry.message.id) || entry.message.created <= tombstone.through);
  const [old, later] = [own.filter(isOld), own.filter((entry) => !isOld(entry))];
  const added = later.filter((entry) => !loaded.entries.has(entry));
  // An answer certainly belongs to the deleted turn only if it arrives together with deleted messages. Otherwise we may
  // just have missed its prompt, so it is skipped without being added to the tombstone.
  const isFullyRemoved = !loaded.sessions.has(session.id);
  const rest = tombstone.midTurn && (isFullyRemoved || old.length > 0) ? restOfTurn(later, added) : [];
  for (const { message } of old.length > 0 ? [...old, ...rest] : []) removed.add(message.id);
  for (const { message } of [...old, ...rest]) draft.entries.delete(entryKey(session.id, message.id));
  if (!tombstone.pruned)
    draft.skippedAsDeleted.set(session.id, [...old, ...rest].filter(({ message }) => isVisible(message)).length);

  const gone = isFullyRemoved && added.length === rest.length;
  draft.logs = draft.logs.filter((log) => log.sessionId !== session.id || !(gone || removed.has(log.messageId ?? "")));
  if (gone) {
    draft.sessions.delete(session.id);
    draft.incidents = draft.incidents.filter((incident) => incident.sessionId !== session.id);
  } else if (!loaded.sessions.has(session.id)) {
    session.forgotten = removed.size;
    if (tombstone.keepLocal) session.keepLocal = true;
    for (const directory of tombstone.movedFrom ?? []) noteMovedFrom(session, directory);
    if (!tombstone.pruned) noteStartDeleted(session, true);
    // The session's metadata was discarded until now, so it must be read again, unless a file has just supplied it.
    if (!isFromFile) session.unreadSince = session.unreadAt = draft.now;
  }
  return { ...tombstone, messageIds: [...removed] };
}

/** Takes the messages that the user restores from a file or a backup off the tombstone. */
export function reviveFromTombstone(draft: Draft, tombstone: Tombstone): Tombstone {
  const messageIds = tombstone.messageIds.filter((id) => !findEntry(draft, tombstone.id, id));
  const session = draft.sessions.get(tombstone.id);
  if (session && session.forgotten === undefined && tombstone.keepLocal) session.keepLocal = true;
  if (session) session.forgotten = messageIds.length;
  if (session && messageIds.length === 0) noteStartDeleted(session, false);
  const back = new Set([...draft.entries.values()].map(({ message }) => copyIdentityOf(message)));
  const signs = tombstone.signs?.filter((sign) => !back.has(sign));
  // Once every message is back, the tombstone no longer stands for a deletion by the user.
  return { ...tombstone, messageIds, signs, pruned: tombstone.pruned || messageIds.length === 0 };
}
