// Finding copies that have kept the ids of their originals, or, where the agent marks them, the times.

import { isPrivate } from "../../privacy/local";
import { isOfJournal } from "../../sources/agents";
import type { Holder } from "../../transcript/forks";
import { identityOf, isHeldElsewhere, originAndCopy } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import type { Message, Session } from "../../transcript/records";
import { isCopy } from "../../transcript/records";
import type { Database } from "../database";
import type { Tombstone } from "../draft/tombstone";
import { editSessions } from "../edit";
import { readConfig } from "../meta";
import { messagesBefore, messagesFrom } from "../window";
import { linkToSession, passOn } from "./link";
import { addOrigin } from "./origins";

const PAGE = 20;

/** A message and those after it, up to the next that has another key, which comes last. */
async function turnFrom(db: Database, first: Message): Promise<{ turn: Message[]; next?: Message }> {
  for (let limit = PAGE; ; limit *= 4) {
    const rows = await messagesFrom(db, first.sessionId, first, limit);
    const end = rows.findIndex(({ copyKey }) => copyKey !== undefined && copyKey !== first.copyKey);
    if (end >= 0) return { turn: rows.slice(0, end), next: rows[end] };
    if (rows.length < limit) return { turn: rows };
  }
}

/** Those of `added` that have a key, after the one whose turn the first of them goes on with. */
export async function keyedAmong(db: Database, added: readonly Message[], isInCopy: boolean): Promise<Message[]> {
  const [first] = added;
  const keyed = added.filter(({ copyKey }) => copyKey);
  if (!first || first.copyKey || (isOfJournal(first) && !first.about?.sharedId)) return keyed;
  // Only a batch can end in the middle of a copy. Reading back at each step of a live turn would take ever longer.
  const farthest = added.length > 1 || isInCopy ? Number.POSITIVE_INFINITY : PAGE;
  for (let limit = PAGE; ; limit *= 4) {
    const rows = await messagesBefore(db, first.sessionId, first, limit);
    const opening = rows.find(({ copyKey }) => copyKey);
    if (opening || rows.length < limit || limit >= farthest) return opening ? [opening, ...keyed] : keyed;
  }
}

/** By each other session that holds any of these, the last of them, and its id there. */
export async function holdersOf(db: Database, keyed: readonly Message[]): Promise<Map<SessionId, [Message, string]>> {
  const found = await Promise.all(
    keyed.map(({ copyKey = "" }) => db.messages.where("copyKey").equals(copyKey).primaryKeys()),
  );
  const holders = new Map<SessionId, [Message, string]>();
  for (const [i, own] of keyed.entries())
    for (const [sessionId, id] of found[i] ?? []) if (sessionId !== own.sessionId) holders.set(sessionId, [own, id]);
  return holders;
}

/** Compares the last turn that two sessions share. */
export async function compareTurns(db: Database, ours: Message, theirs: Message, now: number): Promise<void> {
  const [config, sessions, turns] = await Promise.all([
    readConfig(db),
    db.sessions.bulkGet([ours.sessionId, theirs.sessionId]),
    Promise.all([ours, theirs].map((first) => turnFrom(db, first))),
  ]);
  const [a, b] = turns.map(({ turn, next }, i): Holder | undefined => {
    const others = new Set(turns[1 - i]?.turn.map(identityOf));
    const at = turn.findLastIndex((message) => others.has(identityOf(message)));
    const [session, shared] = [sessions[i], turn[at]];
    if (!session?.about || !shared) return undefined;
    return { session, shared, next: turn[at + 1] ?? next, isPrivate: isPrivate(session, config) };
  });
  if (!a || !b) return;
  const { origin, copy, isCertain } = originAndCopy(a, b);
  // Two sessions can say something in the same millisecond.
  if (!ours.about?.sharedId && !isCopy(copy.shared, copy.session)) return;
  const hasOwnOfOrigin = !isHeldElsewhere(origin.shared, origin.session) && !isCopy(origin.shared, origin.session);
  await linkToSession(db, origin.session, { last: copy.shared, hasOwnOfOrigin }, now);
  if (isCertain) return;
  await editSessions(db, [origin.session.id], now, (session) => addOrigin(session, copy.session));
  await passOn(db, origin.session.id, now);
}

/** The last of `messages` that a deleted or pruned session held. */
export function lastHeldBy(tombstone: Tombstone, session: Session, messages: readonly Message[]): Message | undefined {
  const [signs, ids] = [new Set(tombstone.signs), new Set(tombstone.messageIds)];
  const isSigned = (message: Message): boolean =>
    signs.has(identityOf(message)) && (!!message.about?.sharedId || isCopy(message, session));
  // Its ids and times include what it had itself copied, perhaps from this very session.
  const isOrigin =
    messages.some(isSigned) ||
    session.about?.fork?.ofId === tombstone.id ||
    (session.origins?.includes(tombstone.id) && session.copy?.heldBy?.includes(tombstone.id));
  const hasKeptTime = (message: Message): boolean =>
    !isOfJournal(session) && isCopy(message, session) && message.created <= tombstone.through;
  return messages.findLast(
    (message) => isSigned(message) || (isOrigin && (ids.has(message.id) || hasKeptTime(message))),
  );
}
