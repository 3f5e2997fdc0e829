// After each write of messages, finds which of them are copies, and which stored messages are copies of them.

import { isFileBased } from "../../sources/agents";
import { hasUnknownOrigin, namesAsOrigin } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { byPosition } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { messagesWithKeys } from "../core/messages";
import { getSession } from "../core/sessions";
import { editSessions } from "../edit/edit";
import { compareTurns, lastCopiedFromTombstone, messagesWithCopyKeys, sessionsSharing } from "./by-identity";
import { findEndOfCopy, findImported } from "./by-text";
import { changeCopy, linkToTombstone, propagateToDescendants } from "./link";
import { deleteCopies, dropCopyOfParent } from "./remove";

/** The number of messages dropped again: as copies of deleted messages, and as a subagent's copy of its parent. */
export interface DroppedCounts {
  deleted: number;
  ofParent: number;
}

export interface CopySearch {
  now: number;
  /**
   * Keep copies of deleted messages. Set when the user restores deleted messages, and when stored ones are checked
   * again.
   */
  keepsDeleted?: boolean;
  /** The messages were already stored, so they may be the originals of what a tombstone from before format 7 lists. */
  wereStored?: boolean;
}

async function matchTombstones(
  db: Database,
  id: SessionId,
  messages: Message[],
  search: CopySearch,
): Promise<Message[]> {
  const session = await getSession(db, id);
  if (!session) return [];
  const keys = messages.flatMap((one) =>
    one.copyKey && (one.about?.sharedId || isCopy(one, session)) ? one.copyKey : [],
  );
  const [byCopyKey, named] = await Promise.all([
    keys.length > 0 ? db.tombstones.where("signs").anyOf(keys).distinct().toArray() : [],
    db.tombstones.bulkGet(session.origins ?? []),
  ]);
  const deleted: Message[] = [];
  for (const tombstone of new Map([...byCopyKey, ...named].map((one) => [one?.id, one])).values()) {
    if (!tombstone || tombstone.id === id) continue;
    const isNamed = namesAsOrigin(session, tombstone.id);
    if (search.wereStored && !tombstone.keyedTurns && !isNamed && !session.about?.fork) continue;
    const last = lastCopiedFromTombstone(tombstone, session, messages);
    if (last) await linkToTombstone(db, tombstone, last, search.now);
    else if (isNamed && hasUnknownOrigin(session) && !session.about?.fork?.restamped)
      await changeCopy(db, id, search.now, (copy) => (copy.isTraced = true));
    if (last && !tombstone.pruned) deleted.push(last);
  }
  return deleted;
}

/**
 * Matches the session by text if `byText`, then drops the copies that it must not keep. `deleted` are copies of deleted
 * messages.
 */
async function matchByTextAndDrop(
  db: Database,
  id: SessionId,
  deleted: Message[],
  byText: boolean,
  search: CopySearch,
): Promise<DroppedCounts> {
  const { now, keepsDeleted } = search;
  const given = byText ? await getSession(db, id) : undefined;
  const found = given && [
    await findEndOfCopy(db, given, now),
    given.copy?.promptHashes && (await findImported(db, given, now)),
  ];
  const last = [...deleted, ...(found ?? [])]
    .filter((message) => !!message)
    .sort(byPosition)
    .at(-1);
  const removed = { deleted: last && !keepsDeleted ? await deleteCopies(db, id, last, now) : 0, ofParent: 0 };
  const session = await getSession(db, id);
  if (session?.parentId && session.copy?.heldThrough) removed.ofParent = await dropCopyOfParent(db, session, now);
  return removed;
}

/** The sessions that can only be matched by text, and that may have copied these new messages of `session`. */
async function textCopiesOf(db: Database, session: Session, [first]: Message[]): Promise<SessionId[]> {
  const { id, opening } = session;
  const [forks, imports] = await Promise.all([
    db.sessions.where("origins").equals(id).toArray(),
    opening?.textHash ? db.sessions.where("copy.promptHashes").equals(opening.textHash).toArray() : [],
  ]);
  return [...forks.filter(({ about }) => about?.fork?.restamped), ...imports]
    .filter((other) => other.id !== id && (first?.created ?? 0) <= (other.copy?.through?.order ?? other.activeAt))
    .map((other) => other.id);
}

/** `added` must be in order and belong to `session`. Call this inside a transaction. */
export async function findCopies(
  db: Database,
  session: Session,
  added: Message[],
  search: CopySearch,
): Promise<DroppedCounts> {
  const { id, about, copy } = session;
  const isInCopy = !!added[0] && (isCopy(added[0], session) || !!copy?.through);
  const keyed = await messagesWithCopyKeys(db, added, isInCopy);
  const sharingSessions = await sessionsSharing(db, keyed);
  for (const [ours, theirs] of sharingSessions.values()) await compareTurns(db, ours, theirs, search.now);
  // The agent may have dropped the copied messages from the origin's file, so that no shared message is found.
  if (hasUnknownOrigin(session) && about?.fork?.ofId) await propagateToDescendants(db, about.fork.ofId, search.now);
  const byText =
    !!(about?.fork?.restamped && !copy?.hasEnded) || added.some((one) => !!copy?.promptHashes && isCopy(one, session));
  const removed = await matchByTextAndDrop(
    db,
    id,
    await matchTombstones(db, id, added, search),
    byText || !!search.wereStored,
    search,
  );
  const ofText = new Set(isFileBased(session) ? await textCopiesOf(db, session, added) : []);
  for (const other of new Set([...sharingSessions.keys(), ...ofText]))
    await matchByTextAndDrop(db, other, [], ofText.has(other), search);
  return removed;
}

/** The sessions that may contain copies of a session whose tombstone was restored from a backup. */
export async function possibleCopiesOf(
  db: Database,
  { id, signs: copyKeys = [], keyedTurns }: Tombstone,
): Promise<SessionId[]> {
  const [sharingSessions, imports] = await Promise.all([
    messagesWithKeys(db, copyKeys, id),
    keyedTurns?.turns.length
      ? db.sessions.orderBy("copy.promptHashes").distinct().filter(hasUnknownOrigin).primaryKeys()
      : [],
  ]);
  return [...sharingSessions.map(({ sessionId }) => sessionId), ...imports].filter((other) => other !== id);
}

/** Call this after a session has been deleted or pruned. `ids` are the sessions that shared messages with it. */
export async function findCopiesAgain(db: Database, ids: Iterable<SessionId>, now: number): Promise<void> {
  for (const id of ids) {
    await editSessions(db, [id], now, ({ copy }) => copy && (copy.heldThrough = undefined));
    const session = await getSession(db, id);
    if (session) await findCopies(db, session, await messagesOf(db, id), { now, wereStored: true });
  }
}
