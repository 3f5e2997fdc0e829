// Finds copies that kept the ids of their originals. If the agent marks a session as a fork, equal times count too.

import { isPrivate } from "../../privacy/local";
import { isFileBased } from "../../sources/agents";
import type { SharingSession } from "../../transcript/forks";
import { copyIdentityOf, isOriginalRecorded, originAndCopy } from "../../transcript/forks";
import { byPosition, type SessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { messagesBefore, messagesFrom } from "../core/message-ranges";
import { messagesWithKeys } from "../core/messages";
import { readConfig } from "../core/meta";
import { editSessions } from "../edit/edit";
import { linkToSession, propagateToDescendants } from "./link";
import { addOrigin } from "./origins";

const PAGE = 20;

/** Reads the turn that starts with `first`. `next` is the first later message with a different `copyKey`. */
async function turnFrom(db: Database, first: Message): Promise<{ turn: Message[]; next?: Message }> {
  for (let limit = PAGE; ; limit *= 4) {
    const rows = await messagesFrom(db, first.sessionId, first, limit);
    const end = rows.findIndex(({ copyKey }) => copyKey !== undefined && copyKey !== first.copyKey);
    if (end >= 0) return { turn: rows.slice(0, end), next: rows[end] };
    if (rows.length < limit) return { turn: rows };
  }
}

/**
 * The `added` messages that have a `copyKey`. If the first one continues a turn, the message that began that turn is
 * included.
 */
export async function messagesWithCopyKeys(
  db: Database,
  added: readonly Message[],
  isInCopy: boolean,
): Promise<Message[]> {
  const [first] = added;
  const keyed = added.filter(({ copyKey }) => copyKey);
  if (!first || first.copyKey || (isFileBased(first) && !first.about?.sharedId)) return keyed;
  // Only a batch can start in the middle of a copy. For a live message, reading back to the turn's start would get
  // slower with each step.
  const farthest = added.length > 1 || isInCopy ? Number.POSITIVE_INFINITY : PAGE;
  for (let limit = PAGE; ; limit *= 4) {
    const rows = await messagesBefore(db, first.sessionId, first, limit);
    const turnStart = rows.find(({ copyKey }) => copyKey);
    if (turnStart || rows.length < limit || limit >= farthest) return turnStart ? [turnStart, ...keyed] : keyed;
  }
}

/** For each other session that contains any of these messages of one session: the last shared one, and its copy there. */
export async function sessionsSharing(
  db: Database,
  keyed: readonly Message[],
): Promise<Map<SessionId, [ours: Message, theirs: Message]>> {
  const places = new Map(keyed.map(({ copyKey = "" }, i) => [copyKey, i]));
  const placeOf = ({ copyKey = "" }: Message): number => places.get(copyKey) ?? 0;
  const found = keyed[0] ? await messagesWithKeys(db, [...places.keys()], keyed[0].sessionId) : [];
  const sharingSessions = new Map<SessionId, [Message, Message]>();
  for (const theirs of found.sort((a, b) => placeOf(a) - placeOf(b) || byPosition(a, b))) {
    const ours = keyed[placeOf(theirs)];
    if (ours) sharingSessions.set(theirs.sessionId, [ours, theirs]);
  }
  return sharingSessions;
}

/** Compares the last turn that two sessions share, decides which session is the copy, and links it to the other. */
export async function compareTurns(db: Database, ours: Message, theirs: Message, now: number): Promise<void> {
  const [config, sessions, turns] = await Promise.all([
    readConfig(db),
    db.sessions.bulkGet([ours.sessionId, theirs.sessionId]),
    Promise.all([ours, theirs].map((first) => turnFrom(db, first))),
  ]);
  const [a, b] = turns.map(({ turn, next }, i): SharingSession | undefined => {
    const others = new Set(turns[1 - i]?.turn.map(copyIdentityOf));
    const at = turn.findLastIndex((message) => others.has(copyIdentityOf(message)));
    const [session, shared] = [sessions[i], turn[at]];
    if (!session?.about || !shared) return undefined;
    return { session, shared, next: turn[at + 1] ?? next, isPrivate: isPrivate(session, config) };
  });
  if (!a || !b) return;
  const { origin, copy, isCertain } = originAndCopy(a, b);
  // Two unrelated sessions can have a message at the same millisecond.
  if (!ours.about?.sharedId && !isCopy(copy.shared, copy.session)) return;
  const copiesOriginals = !isOriginalRecorded(origin.shared, origin.session) && !isCopy(origin.shared, origin.session);
  await linkToSession(db, origin.session, { last: copy.shared, copiesOriginals }, now);
  if (isCertain) return;
  await editSessions(db, [origin.session.id], now, (session) => addOrigin(session, copy.session));
  await propagateToDescendants(db, origin.session.id, now);
}

/** The last of `messages` that is a copy of a message in a deleted or pruned session. */
export function lastCopiedFromTombstone(
  tombstone: Tombstone,
  session: Session,
  messages: readonly Message[],
): Message | undefined {
  const [copyKeys, ids] = [new Set(tombstone.signs), new Set(tombstone.messageIds)];
  const isInTombstone = (message: Message): boolean =>
    copyKeys.has(copyIdentityOf(message)) && (!!message.about?.sharedId || isCopy(message, session));
  // The tombstone's ids and times include messages that it had itself copied, perhaps from this very session.
  const isOrigin =
    messages.some(isInTombstone) ||
    session.about?.fork?.ofId === tombstone.id ||
    (session.origins?.includes(tombstone.id) && session.copy?.heldBy?.includes(tombstone.id));
  const hasKeptTime = (message: Message): boolean =>
    !isFileBased(session) && isCopy(message, session) && message.created <= tombstone.through;
  return messages.findLast(
    (message) => isInTombstone(message) || (isOrigin && (ids.has(message.id) || hasKeptTime(message))),
  );
}
