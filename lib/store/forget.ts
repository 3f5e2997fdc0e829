// Removing a session from this browser.

import { addCounts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import { removeCommitsOf } from "./commits";
import { type Database, startingWith } from "./database";
import { transact } from "./edit";
import { linksOf } from "./links";
import { messageIdsOf, messagesOf } from "./messages";
import { readTotals, setMeta } from "./meta";
import { signsOf } from "./origins";
import { unqueue } from "./outbox";
import { removeRecallsOf } from "./recalls";
import { markStale, wholeOf } from "./stale";
import { messagesBefore } from "./window";

/** Leaves a tombstone, which keeps out what was recorded and anything else made up to `through`. */
export function forget(db: Database, id: SessionId, through: number, onServer: boolean): Promise<void> {
  return transact(db, async () => {
    const [session, earlier, messageIds, totals] = await Promise.all([
      db.sessions.get(id),
      db.tombstones.get(id),
      messageIdsOf(db, id),
      readTotals(db),
    ]);
    if (!session) return;
    const [last] = await messagesBefore(db, id, undefined, 1);
    const signs = session.keepLocal ? signsOf(session, await messagesOf(db, id)) : undefined;
    const itsRows = startingWith(id);
    addCounts(totals, session.counts, -1);
    await Promise.all([
      db.tombstones.put({
        id,
        through: Math.max(through, session.last?.created ?? 0, earlier?.through ?? 0),
        messageIds: [...(earlier?.messageIds ?? []), ...messageIds],
        updated: session.read?.updated ?? session.about?.updated ?? 0,
        onServer: onServer || !!earlier?.onServer,
        keepLocal: !!session.keepLocal,
        directory: session.directory,
        movedFrom: session.movedFrom,
        signs,
        midTurn: !!session.busyOn || !!last?.unfinished || last?.about?.role === "user",
      }),
      db.sessions.delete(id),
      ...[db.messages, db.bodies, db.chunks, db.copies].map((table) =>
        table
          .where(":id")
          .between(...itsRows)
          .delete(),
      ),
      db.incidents.where("sessionId").equals(id).delete(),
      setMeta(db, "totals", totals),
      markStale(db, [wholeOf(id)]),
    ]);
    await unqueue(db, id);
    await removeRecallsOf(db, id);
    for (const { destination } of await linksOf(db, id)) {
      await db.links.delete([destination, id]);
      await removeCommitsOf(db, destination, id);
    }
  });
}
