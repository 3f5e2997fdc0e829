// A session from a file is not delivered while an unread file could change it: a later line or another file may show
// that a message is a copy, was undone, or belongs to a private folder. Any such file was written after the session, or
// a session that it came from, began. So a new session does not wait for old history.

import { numberField } from "../connection/fields";
import { isFileBased } from "../sources/agents";
import type { Database } from "../store/core/database";
import { ancestorsOf, getSession, getSessions, unreadSessionIds } from "../store/core/sessions";
import { getTombstone } from "../store/core/tombstones";
import { halfReadFiles } from "../store/recording/cursors";
import { markSessionsRead } from "../store/recording/record-jsonl";
import { hasUnknownOrigin } from "../transcript/forks";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import type { FileQueue } from "./file-queue";
import type { FileCursor } from "./model/file-cursor";

/** Some file systems round a file's time down by this much. */
const FILE_TIME_PRECISION_MS = 2000;
const ANY_TIME = Number.NEGATIVE_INFINITY;

export interface WaitingSessions {
  /**
   * Call after a section of a file was stored. Copies are always at the start of a session, so only the sessions that
   * have `begun` in it also wait for the files that had changed by then.
   */
  noteSection(cursor: FileCursor, begun: SessionId[]): void;
  forgetFile(key: string): void;
  /** Lets every session go on that no unread file could change. */
  release(now: number): Promise<void>;
}

/** A copy that is found by its text has other times than its origin, which may then be of any age. */
function beginningOf(session: Session): number {
  const mayHaveNewTimes = hasUnknownOrigin(session) || session.about?.fork?.restamped || session.copy?.promptHashes;
  return mayHaveNewTimes ? ANY_TIME : (numberField(session.info, "began") ?? ANY_TIME);
}

/** The earliest time at which a file that could change the session may have been written. */
async function earliestBeginning(db: Database, queue: FileQueue, id: SessionId): Promise<number> {
  const session = await getSession(db, id);
  let earliest = Number.POSITIVE_INFINITY;
  for (const member of [{ id }, ...(session ? await ancestorsOf(db, session) : [])]) {
    const [stored, tombstone] = await Promise.all([getSession(db, member.id), getTombstone(db, member.id)]);
    // A session may go on in a new file, as after a rewind in Codex. It then began in an older file of its name.
    if (queue.hasInBacklog(member.id) || !(stored || tombstone)) return ANY_TIME;
    if (stored) earliest = Math.min(earliest, beginningOf(stored));
  }
  return earliest;
}

export async function loadWaitingSessions(db: Database, queue: FileQueue): Promise<WaitingSessions> {
  const halfRead = await halfReadFiles(db);
  /** The number of changes to files at the time when a session began. */
  const changeCounts = new Map<SessionId, number>();
  /** Saves reading each waiting session at every step. Null stands for a session that is not from a file. */
  const beginnings = new Map<SessionId, number | null>();

  async function mayChange(id: SessionId, began: number): Promise<boolean> {
    const latest = queue.latestUnread(changeCounts.get(id) ?? 0);
    if (latest === undefined) return false;
    const writtenAt = latest + FILE_TIME_PRECISION_MS;
    return writtenAt >= began || writtenAt >= (await earliestBeginning(db, queue, id));
  }

  return {
    noteSection({ key, seen, sessionIds }, begun) {
      if (seen) halfRead.delete(key);
      else halfRead.set(key, sessionIds);
      for (const id of begun) changeCounts.set(id, queue.changeCount());
    },
    forgetFile: (key) => void halfRead.delete(key),
    async release(now) {
      const ids = await unreadSessionIds(db);
      const unknown = ids.filter((id) => !beginnings.has(id));
      for (const session of await getSessions(db, unknown))
        beginnings.set(session.id, isFileBased(session) ? (numberField(session.info, "began") ?? ANY_TIME) : null);
      const [incomplete, released] = [new Set([...halfRead.values()].flat()), [] as SessionId[]];
      for (const id of ids) {
        const began = beginnings.get(id);
        if (typeof began === "number" && !incomplete.has(id) && !(await mayChange(id, began))) released.push(id);
      }
      await markSessionsRead(db, released, now);
      for (const id of released) beginnings.delete(id);
      const waiting = new Set(ids.filter((id) => beginnings.has(id)));
      for (const id of changeCounts.keys()) if (!waiting.has(id)) changeCounts.delete(id);
    },
  };
}
