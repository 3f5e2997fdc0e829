// Finds, after each write of messages, which of them are copies, and which stored messages are copies of them.

import { isOfJournal } from "../../sources/agents";
import { awaitsOrigin, namesAsOrigin } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { byPosition } from "../../transcript/ids";
import type { Message, Session } from "../../transcript/records";
import { isCopy } from "../../transcript/records";
import type { Database } from "../database";
import type { Tombstone } from "../draft/tombstone";
import { editSessions } from "../edit";
import { getMessage, messagesOf } from "../messages";
import { getSession } from "../sessions";
import { compareTurns, holdersOf, keyedAmong, lastHeldBy } from "./by-identity";
import { findEndOfCopy, findImported } from "./by-text";
import { changeCopy, linkToTombstone, passOn } from "./link";
import { deleteCopies, dropCopyOfParent } from "./remove";

/** How many messages were taken out again: as copies of deleted ones, and as a subagent's copy of its parent's. */
export interface Removed {
  deleted: number;
  ofParent: number;
}

export interface CopySearch {
  now: number;
  /** The user has asked for deleted messages, or has asked for nothing, so none is removed. */
  keepsDeleted?: boolean;
  /** These messages were stored before, so they may be the originals of what an earlier release's tombstone lists. */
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
  const [signed, named] = await Promise.all([
    keys.length > 0 ? db.tombstones.where("signs").anyOf(keys).distinct().toArray() : [],
    db.tombstones.bulkGet(session.origins ?? []),
  ]);
  const deleted: Message[] = [];
  for (const tombstone of new Map([...signed, ...named].map((one) => [one?.id, one])).values()) {
    if (!tombstone || tombstone.id === id) continue;
    const isNamed = namesAsOrigin(session, tombstone.id);
    if (search.wereStored && !tombstone.keyedTurns && !isNamed && !session.about?.fork) continue;
    const last = lastHeldBy(tombstone, session, messages);
    if (last) await linkToTombstone(db, tombstone, last, search.now);
    else if (isNamed && awaitsOrigin(session) && !session.about?.fork?.restamped)
      await changeCopy(db, id, search.now, (copy) => (copy.isTraced = true));
    if (last && !tombstone.pruned) deleted.push(last);
  }
  return deleted;
}

/** Matches a copy that only text can, and removes what it must not hold. `deleted` are copies of deleted messages. */
async function finish(
  db: Database,
  id: SessionId,
  deleted: Message[],
  byText: boolean,
  search: CopySearch,
): Promise<Removed> {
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

/** The sessions whose copy only text can match, and that may be of these new messages of `session`. */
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

/** `added` are in order, and all of one session. Runs inside a transaction. */
export async function findCopies(
  db: Database,
  session: Session,
  added: Message[],
  search: CopySearch,
): Promise<Removed> {
  const { id, about, copy } = session;
  const isInCopy = !!added[0] && (isCopy(added[0], session) || !!copy?.through);
  const keyed = await keyedAmong(db, added, isInCopy);
  const holders = await holdersOf(db, keyed);
  for (const [otherId, [ours, theirId]] of holders) {
    const theirs = await getMessage(db, otherId, theirId);
    if (theirs) await compareTurns(db, ours, theirs, search.now);
  }
  // Its agent may have dropped from the origin's file what the copy holds.
  if (awaitsOrigin(session) && about?.fork?.ofId) await passOn(db, about.fork.ofId, search.now);
  const byText =
    !!(about?.fork?.restamped && !copy?.hasEnded) || added.some((one) => !!copy?.promptHashes && isCopy(one, session));
  const removed = await finish(
    db,
    id,
    await matchTombstones(db, id, added, search),
    byText || !!search.wereStored,
    search,
  );
  const ofText = new Set(isOfJournal(session) ? await textCopiesOf(db, session, added) : []);
  for (const other of new Set([...holders.keys(), ...ofText])) await finish(db, other, [], ofText.has(other), search);
  return removed;
}

/** The sessions that may hold copies of one whose tombstone a backup has brought. */
export async function possibleCopiesOf(db: Database, { id, signs = [], keyedTurns }: Tombstone): Promise<SessionId[]> {
  const [holders, imports] = await Promise.all([
    db.messages.where("copyKey").anyOf(signs).primaryKeys(),
    keyedTurns?.turns.length
      ? db.sessions.orderBy("copy.promptHashes").distinct().filter(awaitsOrigin).primaryKeys()
      : [],
  ]);
  return [...holders.map(([sessionId]) => sessionId), ...imports].filter((other) => other !== id);
}

/** For after a session has been deleted or pruned. `ids` are those that had shared messages with it. */
export async function findCopiesAgain(db: Database, ids: Iterable<SessionId>, now: number): Promise<void> {
  for (const id of ids) {
    await editSessions(db, [id], now, ({ copy }) => copy && (copy.heldThrough = undefined));
    const session = await getSession(db, id);
    if (session) await findCopies(db, session, await messagesOf(db, id), { now, wereStored: true });
  }
}
