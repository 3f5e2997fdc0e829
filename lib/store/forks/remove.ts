// Removing some of a session's messages.

import { addCounts } from "../../transcript/counts";
import type { Position, SessionId } from "../../transcript/ids";
import { isUpTo } from "../../transcript/ids";
import type { Message, Session } from "../../transcript/records";
import { isAudible, keyOf } from "../../transcript/records";
import type { Database } from "../database";
import { startingWith } from "../database";
import { noteStartDeleted } from "../draft/opening";
import { editSessions } from "../edit";
import { hasChunks } from "../messages";
import { removeRecallsOf } from "../recalls";
import { markStale, wholeOf } from "../stale";
import { getTombstone } from "../tombstones";
import { messagesFrom } from "../window";
import { chooseOpening } from "./link";

/** Runs inside a transaction. */
async function removeMessages(db: Database, id: SessionId, messages: Message[], now: number): Promise<void> {
  const [keys, ids] = [messages.map(keyOf), new Set(messages.map((message) => message.id))];
  await Promise.all([
    db.messages.bulkDelete(keys),
    db.bodies.bulkDelete(keys),
    ...messages.filter(hasChunks).map((message) =>
      db.chunks
        .where(":id")
        .between(...startingWith(id, message.id))
        .delete(),
    ),
    db.incidents
      .where("sessionId")
      .equals(id)
      .filter(({ messageId }) => ids.has(messageId))
      .delete(),
    markStale(db, [wholeOf(id)]),
  ]);
  await removeRecallsOf(db, id, ids);
  await editSessions(db, [id], now, (session) => {
    for (const { counted } of messages) if (counted) addCounts(session.counts, counted, -1);
    if (ids.has(session.opening?.id ?? "")) session.opening = undefined;
  });
  await chooseOpening(db, id, now);
}

const upTo = async (db: Database, id: SessionId, last: Position): Promise<Message[]> =>
  (await messagesFrom(db, id, undefined, Number.POSITIVE_INFINITY, last.order)).filter((one) => isUpTo(one, last));

/** Removes messages that the user has deleted, and keeps them out from then on. */
export async function deleteMessages(db: Database, id: SessionId, messages: Message[], now: number): Promise<void> {
  if (messages.length === 0) return;
  await removeMessages(db, id, messages, now);
  const earlier = (await getTombstone(db, id)) ?? {
    id,
    through: 0,
    messageIds: [],
    updated: 0,
    onServer: false,
    keepLocal: false,
  };
  const messageIds = [...new Set([...earlier.messageIds, ...messages.map((message) => message.id)])];
  await db.tombstones.put({ ...earlier, messageIds, pruned: false });
  await editSessions(db, [id], now, (session) => {
    session.forgotten = messageIds.length;
    noteStartDeleted(session, true);
  });
}

/** A copy is as deleted as its origin. Resolves with how many messages went. */
export async function deleteCopies(db: Database, id: SessionId, last: Position, now: number): Promise<number> {
  const copies = await upTo(db, id, last);
  await deleteMessages(db, id, copies, now);
  return copies.filter(isAudible).length;
}

/** A subagent shows only its own work. What has been sent or starred stays. Resolves with how many messages went. */
export async function dropCopyOfParent(db: Database, { id, copy }: Session, now: number): Promise<number> {
  const held = copy?.heldThrough ? await upTo(db, id, copy.heldThrough) : [];
  const copies = held.filter(({ state, starred }) => state === "local" && !starred);
  if (copies.length > 0) await removeMessages(db, id, copies, now);
  return copies.length;
}
