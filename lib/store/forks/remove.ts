// Removes some of a session's messages.

import { addCounts } from "../../transcript/counts";
import type { Position, SessionId } from "../../transcript/ids";
import { isUpTo } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import { isVisible } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { queueForBackup } from "../backup/queue";
import { clockOf, writeMessages } from "../blocks/write";
import type { Database } from "../core/database";
import { startingWith } from "../core/database";
import { messagesFrom } from "../core/message-ranges";
import { hasChunks } from "../core/messages";
import { readConfig } from "../core/meta";
import { getTombstone } from "../core/tombstones";
import { editSessions } from "../edit/edit";
import { noteStartDeleted } from "../edit/first-prompt";
import { removeRecallsOf } from "../memories/recalls";
import { markStaleAfterDeletion } from "../search/stale";
import { chooseFirstPrompt } from "./link";

/** Call this inside a transaction. */
async function removeMessages(db: Database, id: SessionId, messages: Message[], now: number): Promise<void> {
  const ids = new Set(messages.map((message) => message.id));
  const clock = clockOf(await readConfig(db), now);
  await Promise.all([
    writeMessages(db, { sessionId: id, removedIds: [...ids] }, clock),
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
    markStaleAfterDeletion(db, id),
  ]);
  await removeRecallsOf(db, id, ids);
  await editSessions(db, [id], now, (session) => {
    for (const { counted } of messages) if (counted) addCounts(session.counts, counted, -1);
    if (ids.has(session.opening?.id ?? "")) session.opening = undefined;
  });
  await chooseFirstPrompt(db, id, now);
}

const upTo = async (db: Database, id: SessionId, last: Position): Promise<Message[]> =>
  (await messagesFrom(db, id, undefined, undefined, last.order)).filter((one) => isUpTo(one, last));

/** Removes messages that the user has deleted, and adds them to the session's tombstone. */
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
  await queueForBackup(db, [id], "deleted", now);
  await editSessions(db, [id], now, (session) => {
    session.forgotten = messageIds.length;
    noteStartDeleted(session, true);
  });
}

/** Deletes the copies of deleted messages, up to `last`. Resolves with the number deleted. */
export async function deleteCopies(db: Database, id: SessionId, last: Position, now: number): Promise<number> {
  const copies = await upTo(db, id, last);
  await deleteMessages(db, id, copies, now);
  return copies.filter(isVisible).length;
}

/**
 * Drops a subagent's copy of its parent's messages, except those that were sent or starred. Resolves with the number
 * dropped.
 */
export async function dropCopyOfParent(db: Database, { id, copy }: Session, now: number): Promise<number> {
  const recordedCopies = copy?.heldThrough ? await upTo(db, id, copy.heldThrough) : [];
  const copies = recordedCopies.filter(({ state, starred }) => state === "local" && !starred);
  if (copies.length > 0) await removeMessages(db, id, copies, now);
  return copies.length;
}
