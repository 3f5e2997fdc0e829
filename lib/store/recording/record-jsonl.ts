// Writes the patches that were read from transcript files.

import type { LogEntry } from "../../log/codes";
import type { FileCursor } from "../../recording/model/file-cursor";
import { isFileBased } from "../../sources/agents";
import type { Patches } from "../../sources/jsonl/patches";
import type { MessageKey, SessionId } from "../../transcript/ids";
import { titleOf } from "../../transcript/session";
import type { Database } from "../core/database";
import { getMeta } from "../core/meta";
import { getSessions } from "../core/sessions";
import type { ImportOptions } from "../data/import";
import type { Draft } from "../edit/draft";
import { type EditScope, editSessions, editTransaction } from "../edit/edit";
import type { EditResult } from "../edit/edit-transcripts";
import { editTranscripts } from "../edit/edit-transcripts";
import { applyPatches, type ImportResult } from "./apply-patches";
import { filesAwaiting, getCursor, halfReadFiles } from "./cursors";
import { noteSkipped } from "./runs";

/** Call this inside a transaction. */
async function write(
  db: Database,
  { sessions }: Patches,
  scope: EditScope,
  now: number,
  change: (draft: Draft) => void,
): Promise<EditResult> {
  const before = await getSessions(db, [...sessions.keys()]);
  // A session that is not stored has no stored messages, so none are requested for it.
  const messages = before.flatMap(({ id }) =>
    [...(sessions.get(id)?.messages.keys() ?? [])].map((own): MessageKey => [id, own]),
  );
  const sessionIds = [...sessions.keys(), ...scope.sessionIds];
  return editTranscripts(db, { ...scope, sessionIds, messages, bodies: true }, now, change);
}

export function importPatches(
  db: Database,
  patches: Patches,
  { now, restores }: ImportOptions,
): Promise<ImportResult[]> {
  return editTransaction(db, async () => {
    let imported: ImportResult[] = [];
    const { removed, sessionIds } = await write(db, patches, { sessionIds: [], restores }, now, (draft) => {
      imported = applyPatches(draft, patches, Number.POSITIVE_INFINITY);
    });
    const titles = new Map((await getSessions(db, sessionIds)).map((session) => [session.id, titleOf(session)]));
    return imported.map((result) => {
      const { deleted = 0, ofParent = 0 } = removed.get(result.sessionId) ?? {};
      return { ...result, title: titles.get(result.sessionId), added: result.added - deleted - ofParent, deleted };
    });
  });
}

/**
 * The `mentioned` sessions that were deleted or pruned after the earlier lines of the file, which describe them, were
 * read.
 */
async function removedSinceRead(db: Database, key: string, mentioned: SessionId[]): Promise<SessionId[]> {
  const earlier = (await getCursor(db, key))?.sessionIds.filter((id) => mentioned.includes(id)) ?? [];
  const stored = new Set((await getSessions(db, earlier)).map(({ id }) => id));
  return earlier.filter((id) => !stored.has(id));
}

export interface FileSection {
  patches: Patches;
  /** Where the next section of the file begins. */
  cursor: FileCursor;
  /** An unread file may change the sessions. */
  mayChange: boolean;
}

/**
 * Writes one section of a file and moves its cursor in the same transaction. Resolves with the files to read `again`.
 * Sessions that unread data may change are marked unread, and are not delivered until `waiting-sessions.ts` clears that.
 */
export function recordFileSection(
  db: Database,
  { patches, cursor, mayChange }: FileSection,
  turnedOnAt: number,
  now: number,
): Promise<{ logs: LogEntry[]; again: string[] }> {
  const { sessionIds } = cursor;
  const lost = [...patches.lost].reduce((sum, what) => sum + (patches.skipped.get(what) ?? 0), 0);
  return editTransaction(db, async () => {
    const liveFrom = Math.min(turnedOnAt, (await getMeta(db, "companionFrom")) ?? turnedOnAt);
    const mentioned = [...patches.sessions].flatMap(([id, { messages }]) => (messages.size > 0 ? id : []));
    const removed = await removedSinceRead(db, cursor.key, mentioned);
    const isAwaited = removed.length > 0 || (await filesAwaiting(db, mentioned)).length > 0;
    const { logs, sessionIds: stored } = await write(db, patches, { sessionIds }, now, (draft) => {
      applyPatches(draft, patches, liveFrom);
      for (const session of sessionIds.flatMap((id) => draft.sessions.get(id) ?? [])) {
        const isLive = session.activeAt >= liveFrom;
        if (!cursor.seen || (isLive && (mayChange || isAwaited))) session.unreadSince ??= now;
        if (lost > 0 && isLive) noteSkipped(draft, session, (session.skipped ?? 0) + lost);
      }
    });
    const storedIds = new Set(stored.filter((id) => patches.sessions.has(id)));
    const again = isAwaited ? await filesAwaiting(db, [...storedIds]) : [];
    if (removed.some((id) => storedIds.has(id))) again.push(cursor.key);
    cursor.awaited = [...new Set([...cursor.awaited, ...patches.sessions.keys()])].filter((id) => !storedIds.has(id));
    await db.cursors.put(cursor);
    await db.cursors.bulkDelete(again);
    return { logs, again };
  });
}

export async function markSessionsRead(db: Database, ids: SessionId[], now: number): Promise<void> {
  if (ids.length > 0) await editSessions(db, ids, now, (session) => (session.unreadSince = undefined));
}

/** Call this when no more files will be read. Only the sessions of partly read files keep waiting. */
export async function stopWaitingForFiles(db: Database, now: number): Promise<void> {
  const unread = await db.sessions.orderBy("unreadSince").filter(isFileBased).primaryKeys();
  const halfRead = new Set([...(await halfReadFiles(db)).values()].flat());
  await markSessionsRead(
    db,
    unread.filter((id) => !halfRead.has(id)),
    now,
  );
}
