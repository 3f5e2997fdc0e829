// Writing what a journal says.

import type { LogEntry } from "../log/codes";
import { isOfJournal } from "../sources/agents";
import type { Patches } from "../sources/journal-patches";
import type { MessageKey, SessionId } from "../transcript/ids";
import { titleOf } from "../transcript/records";
import { type Cursor, filesAwaiting, getCursor, halfReadSessions } from "./cursors";
import type { Database } from "./database";
import { applyPatches, type Imported } from "./draft/apply-patches";
import type { Draft } from "./draft/draft";
import { noteSkipped } from "./draft/runs";
import { editSessions, type Scope, transact } from "./edit";
import type { Edited } from "./edit-transcripts";
import { editTranscripts } from "./edit-transcripts";
import type { ImportOptions } from "./import";
import { getMeta } from "./meta";
import { getSessions } from "./sessions";

export type { Imported };

/** Runs inside a transaction. */
async function write(
  db: Database,
  { sessions }: Patches,
  scope: Scope,
  now: number,
  change: (draft: Draft) => void,
): Promise<Edited> {
  const before = await getSessions(db, [...sessions.keys()]);
  // No message of a session that we lack can be stored, so none is asked for.
  const messages = before.flatMap(({ id }) =>
    [...(sessions.get(id)?.messages.keys() ?? [])].map((own): MessageKey => [id, own]),
  );
  const sessionIds = [...sessions.keys(), ...scope.sessionIds];
  return editTranscripts(db, { ...scope, sessionIds, messages, bodies: true }, now, change);
}

export function importPatches(db: Database, patches: Patches, { now, revives }: ImportOptions): Promise<Imported[]> {
  return transact(db, async () => {
    let imported: Imported[] = [];
    const { removed, sessionIds } = await write(db, patches, { sessionIds: [], revives }, now, (draft) => {
      imported = applyPatches(draft, patches, Number.POSITIVE_INFINITY);
    });
    const titles = new Map((await getSessions(db, sessionIds)).map((session) => [session.id, titleOf(session)]));
    return imported.map((result) => {
      const { deleted = 0, ofParent = 0 } = removed.get(result.sessionId) ?? {};
      return { ...result, title: titles.get(result.sessionId), added: result.added - deleted - ofParent, deleted };
    });
  });
}

/** Those of the `told` sessions that were deleted or pruned since the file's earlier lines, which say what they are. */
async function removedSinceRead(db: Database, key: string, told: SessionId[]): Promise<SessionId[]> {
  const earlier = (await getCursor(db, key))?.sessionIds.filter((id) => told.includes(id)) ?? [];
  const stored = new Set((await getSessions(db, earlier)).map(({ id }) => id));
  return earlier.filter((id) => !stored.has(id));
}

export interface Stretch {
  patches: Patches;
  /** Where the file's next stretch begins. */
  cursor: Cursor;
  /** Nothing more of this file, or of any other, is to be read. */
  isLast: boolean;
}

/**
 * Moves the cursor in the same transaction, and resolves with the files to read `again`. While more is to be read, its
 * sessions are unread, and so not delivered: a later line, or another file, may show that a message is a fork's copy, was
 * taken back, or comes of a folder that is kept local.
 */
export function recordStretch(
  db: Database,
  { patches, cursor, isLast }: Stretch,
  turnedOnAt: number,
  now: number,
): Promise<{ logs: LogEntry[]; again: string[] }> {
  const { sessionIds } = cursor;
  const lost = [...patches.lost].reduce((sum, what) => sum + (patches.skipped.get(what) ?? 0), 0);
  return transact(db, async () => {
    const liveFrom = Math.min(turnedOnAt, (await getMeta(db, "companionFrom")) ?? turnedOnAt);
    const told = [...patches.sessions].flatMap(([id, { messages }]) => (messages.size > 0 ? id : []));
    const removed = await removedSinceRead(db, cursor.key, told);
    const isAwaited = removed.length > 0 || (await filesAwaiting(db, told)).length > 0;
    const { logs, sessionIds: stored } = await write(db, patches, { sessionIds }, now, (draft) => {
      applyPatches(draft, patches, liveFrom);
      for (const session of sessionIds.flatMap((id) => draft.sessions.get(id) ?? [])) {
        const isLive = session.activeAt >= liveFrom;
        if (!cursor.seen || (isLive && (!isLast || isAwaited))) session.unreadSince ??= now;
        if (lost > 0 && isLive) noteSkipped(draft, session, (session.skipped ?? 0) + lost);
      }
    });
    const held = new Set(stored.filter((id) => patches.sessions.has(id)));
    const again = isAwaited ? await filesAwaiting(db, [...held]) : [];
    if (removed.some((id) => held.has(id))) again.push(cursor.key);
    cursor.awaited = [...new Set([...cursor.awaited, ...patches.sessions.keys()])].filter((id) => !held.has(id));
    await db.cursors.put(cursor);
    await db.cursors.bulkDelete(again);
    return { logs, again };
  });
}

/** For when all has been read that can be. Resolves with whether any session had waited for that. */
export async function endUnread(db: Database, now: number): Promise<boolean> {
  const unread = await db.sessions.orderBy("unreadSince").filter(isOfJournal).primaryKeys();
  if (unread.length === 0) return false;
  const halfRead = await halfReadSessions(db);
  const read = unread.filter((id) => !halfRead.has(id));
  await editSessions(db, read, now, (session) => {
    session.unreadSince = undefined;
  });
  return read.length > 0;
}
