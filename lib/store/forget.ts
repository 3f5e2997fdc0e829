// Removing a session from this browser.

import { isOfJournal } from "../sources/agents";
import { addCounts } from "../transcript/counts";
import { digest } from "../transcript/digest";
import { isHeldElsewhere, turnTextsOf, withKey } from "../transcript/forks";
import type { SessionId } from "../transcript/ids";
import type { Message, Session } from "../transcript/records";
import { isCopy } from "../transcript/records";
import { removeCommitsOf } from "./commits";
import { type Database, startingWith } from "./database";
import type { Tombstone } from "./draft/tombstone";
import { transact } from "./edit";
import { holdersOf } from "./forks/by-identity";
import { findCopiesAgain } from "./forks/find";
import { inheritedWrapperOf } from "./forks/origins";
import { linksOf } from "./links";
import { messagesOf } from "./messages";
import { readTotals, setMeta } from "./meta";
import { unqueue } from "./outbox";
import { removeRecallsOf } from "./recalls";
import { offspringOf } from "./sessions";
import { markStale, wholeOf } from "./stale";

/** What its copies will be known by. A pruned session answers only for what was said in it. */
function signsOf(
  session: Session,
  messages: Message[],
  pruned: boolean,
  earlier?: Tombstone,
): Pick<Tombstone, "signs" | "keyedTurns"> {
  const own = messages.filter((message) => !(pruned ? isCopy : isHeldElsewhere)(message, session));
  const title = session.keepLocal ? [digest(session.about?.title ?? "")] : [];
  const { key = crypto.randomUUID(), turns = [] } = earlier?.keyedTurns ?? {};
  const added = isOfJournal(session) ? turnTextsOf(own).map((turn) => withKey(key, turn)) : [];
  return {
    signs: [...new Set([...(earlier?.signs ?? []), ...title, ...own.flatMap(({ copyKey }) => copyKey ?? [])])],
    keyedTurns: { key, turns: [...turns, ...added] },
  };
}

/** The user's deletion also keeps out whatever else was made until now, and reaches the session's copies, as does one that a backup tells of. */
export type Forgetting = { by: "retention" | "backup" } | { by: "user"; onServer: boolean };

/** Leaves a tombstone, which keeps out what was recorded. */
export function forget(db: Database, id: SessionId, how: Forgetting, now: number): Promise<void> {
  const [through, onServer] = how.by === "user" ? [now, how.onServer] : [0, false];
  return transact(db, async () => {
    const [session, earlier, messages, totals, [, ...offspring]] = await Promise.all([
      db.sessions.get(id),
      db.tombstones.get(id),
      messagesOf(db, id),
      readTotals(db),
      offspringOf(db, id),
    ]);
    if (!session) return;
    const [last, messageIds] = [messages.at(-1), messages.map((message) => message.id)];
    const holders = await holdersOf(
      db,
      messages.filter((message) => message.copyKey && isCopy(message, session)),
    );
    const itsRows = startingWith(id);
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
        pruned: how.by === "retention" && (earlier?.pruned ?? true),
        ...signsOf(session, messages, how.by === "retention", earlier),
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
    await findCopiesAgain(db, new Set([...offspring, ...holders.keys()]), now);
  });
}
