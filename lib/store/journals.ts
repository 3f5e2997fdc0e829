// Writing what a journal says, and how far the companion's files have been read.

import type { LogEntry } from "../log/codes";
import type { Resume } from "../sources/companion-protocol";
import type { Patches } from "../sources/journal-patches";
import type { Bookmark } from "../sources/journal-reading";
import type { MessageKey, SessionId } from "../transcript/ids";
import type { Database } from "./database";
import { applyPatches, type Imported } from "./draft/apply-patches";
import { noteSkipped } from "./draft/runs";
import { edit, type Scope, transact } from "./edit";

export type { Imported };

export interface Cursor {
  /** The file's format and path. A file that has moved is read anew, which adds nothing twice. */
  key: string;
  /** Indexed. The key and the file's stamp, if it was then read to its end. */
  seen?: string;
  resume: Resume;
  bookmark?: Bookmark;
  /** Those that it has told of lately. */
  sessionIds: SessionId[];
}

export const getCursor = (db: Database, key: string): Promise<Cursor | undefined> => db.cursors.get(key);

export const seenFiles = async (db: Database): Promise<Set<unknown>> =>
  new Set(await db.cursors.orderBy("seen").keys());

export async function dropCursors(db: Database, isGone: (key: string) => boolean): Promise<void> {
  await db.cursors.bulkDelete((await db.cursors.toCollection().primaryKeys()).filter(isGone));
}

export const dropCursor = (db: Database, key: string): Promise<void> => db.cursors.delete(key);

/** No message of a session that we lack can be stored, so none is asked for. */
async function scopeOf(db: Database, { sessions }: Patches, also: SessionId[] = []): Promise<Scope> {
  const known = (await db.sessions.bulkGet([...sessions.keys()])).flatMap((session) => session?.id ?? []);
  const messages = known.flatMap((id) =>
    [...(sessions.get(id)?.messages.keys() ?? [])].map((own): MessageKey => [id, own]),
  );
  return { sessionIds: [...sessions.keys(), ...also], messages, bodies: true };
}

export function importPatches(db: Database, patches: Patches, now: number): Promise<Imported[]> {
  return transact(db, async () => {
    let imported: Imported[] = [];
    await edit(db, { ...(await scopeOf(db, patches)), revives: true }, now, (draft) => {
      imported = applyPatches(draft, patches, Number.POSITIVE_INFINITY);
    });
    return imported;
  });
}

export interface Stretch {
  patches: Patches;
  /** Where the file's next stretch begins. */
  cursor: Cursor;
  /** How many of its lines were damaged or too long. */
  lost: number;
}

/**
 * Moves the cursor in the same transaction. Until the file's end its sessions are unread, and so not delivered: a later
 * line may show that a message is a fork's copy, was taken back, or was said in a folder that is kept local.
 */
export function recordStretch(db: Database, stretch: Stretch, liveFrom: number, now: number): Promise<LogEntry[]> {
  const { patches, cursor, lost } = stretch;
  return transact(db, async () => {
    await db.cursors.put(cursor);
    return edit(db, await scopeOf(db, patches, cursor.sessionIds), now, (draft) => {
      applyPatches(draft, patches, liveFrom);
      for (const session of cursor.sessionIds.flatMap((id) => draft.sessions.get(id) ?? [])) {
        session.unreadSince = cursor.seen ? undefined : now;
        if (lost > 0 && session.activeAt >= liveFrom) noteSkipped(draft, session, (session.skipped ?? 0) + lost);
      }
    });
  });
}
