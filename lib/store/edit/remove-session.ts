// Removes a session from this browser.

import { isFileBased } from "../../sources/agents";
import { addCounts } from "../../transcript/counts";
import { isOriginalRecorded, saltTurn, turnHashesOf } from "../../transcript/forks";
import { hash64 } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import { queueForBackup } from "../backup/queue";
import { deleteAllMessages } from "../blocks/write";
import { type Database, startingWith } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { readTotals, setMeta } from "../core/meta";
import { descendantsOf } from "../core/sessions";
import { removeCommitsOf } from "../delivery/commits";
import { linksOf } from "../delivery/links";
import { unqueue } from "../delivery/outbox";
import { sessionsSharing } from "../forks/by-identity";
import { findCopiesAgain } from "../forks/find";
import { inheritedWrapperOf } from "../forks/origins";
import { removeRecallsOf } from "../memories/recalls";
import { markStaleAfterDeletion } from "../search/stale";
import { editTransaction } from "./edit";

/**
 * The keys by which copies of the session will be recognised. For a pruned session, messages that it had itself copied
 * are left out.
 */
function copyKeysForTombstone(
  session: Session,
  messages: Message[],
  pruned: boolean,
  earlier?: Tombstone,
): Pick<Tombstone, "signs" | "keyedTurns"> {
  const own = messages.filter((message) => !(pruned ? isCopy : isOriginalRecorded)(message, session));
  const title = session.keepLocal ? [hash64(session.about?.title ?? "")] : [];
  const { key = crypto.randomUUID(), turns = [] } = earlier?.keyedTurns ?? {};
  const added = isFileBased(session) ? turnHashesOf(own).map((turn) => saltTurn(key, turn)) : [];
  return {
    signs: [...new Set([...(earlier?.signs ?? []), ...title, ...own.flatMap(({ copyKey }) => copyKey ?? [])])],
    keyedTurns: { key, turns: [...turns, ...added] },
  };
}

/**
 * Who removed the session. A deletion by the user also covers messages created until now that are not stored yet. It
 * extends to copies of the session, as does a deletion that a backup records.
 */
export type RemovalCause = { by: "retention" | "backup" } | { by: "user"; onServer: boolean };

/** Deletes the session's rows, and leaves a tombstone so that they are not recorded again. */
export function removeSession(db: Database, id: SessionId, cause: RemovalCause, now: number): Promise<void> {
  const [through, onServer] = cause.by === "user" ? [now, cause.onServer] : [0, false];
  return editTransaction(db, async () => {
    const [session, earlier, messages, totals, [, ...descendants]] = await Promise.all([
      db.sessions.get(id),
      db.tombstones.get(id),
      messagesOf(db, id),
      readTotals(db),
      descendantsOf(db, id),
    ]);
    if (!session) return;
    const [last, messageIds] = [messages.at(-1), messages.map((message) => message.id)];
    const sharingSessions = await sessionsSharing(
      db,
      messages.filter((message) => message.copyKey && isCopy(message, session)),
    );
    addCounts(totals, session.counts, -1);
    await Promise.all([
      db.tombstones.put({
        id,
        through: Math.max(through, session.last?.created ?? 0, earlier?.through ?? 0),
        messageIds: [...new Set([...(earlier?.messageIds ?? []), ...messageIds])],
        updated: session.read?.updated ?? session.about?.updated ?? 0,
        onServer: onServer || !!earlier?.onServer,
        keepLocal: !!(session.keepLocal || session.about?.byProgram),
        originWrapper: inheritedWrapperOf(session),
        directory: session.directory,
        movedFrom: session.movedFrom,
        origins: session.origins,
        isTraced: session.copy?.isTraced,
        pruned: cause.by === "retention" && (earlier?.pruned ?? true),
        ...copyKeysForTombstone(session, messages, cause.by === "retention", earlier),
        midTurn: !!session.busyOn || !!last?.unfinished || last?.about?.role === "user",
      }),
      db.sessions.delete(id),
      deleteAllMessages(db, id),
      db.copies
        .where(":id")
        .between(...startingWith(id))
        .delete(),
      db.incidents.where("sessionId").equals(id).delete(),
      setMeta(db, "totals", totals),
      markStaleAfterDeletion(db, id),
      queueForBackup(db, [id], cause.by === "retention" ? "pruned" : "deleted", now),
    ]);
    await unqueue(db, id);
    await removeRecallsOf(db, id);
    for (const { destination } of await linksOf(db, id)) {
      await db.links.delete([destination, id]);
      await removeCommitsOf(db, destination, id);
    }
    await findCopiesAgain(db, new Set([...descendants, ...sharingSessions.keys()]), now);
  });
}
