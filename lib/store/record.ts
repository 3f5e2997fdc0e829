// Writing what the engine said.

import { describe } from "../connection/failure";
import type { LogEntry } from "../log/codes";
import { isAboutMessage, type LiveChange, type MessageChange, type Page } from "../transcript/changes";
import type { MessageKey, SessionId } from "../transcript/ids";
import { flagGapped } from "../transcript/merge";
import { keyOf } from "../transcript/records";
import { endRun, waitsOrRetries } from "../transcript/run";
import { BY_POSITION, type Database, startingWith } from "./database";
import { applyLive } from "./draft/apply-live";
import { applyPage } from "./draft/apply-read";
import { entryKey } from "./draft/draft";
import type { Scope } from "./edit";
import { edit, editSessions, transact, within } from "./edit";
import type { Edited } from "./edit-transcripts";
import { editTranscripts } from "./edit-transcripts";
import { getMessage, idsIn, rangeOver } from "./messages";
import { idsBusyOn, troubledSessions } from "./sessions";
import { unfinishedMessages } from "./unfinished";
import { indexKey } from "./window";

/** Those of a message and of all after it. */
async function keysFrom(db: Database, { sessionId, messageId }: MessageChange): Promise<MessageKey[]> {
  const first = await getMessage(db, sessionId, messageId);
  if (!first) return [];
  return db.messages.where(BY_POSITION).between(indexKey(sessionId, first), startingWith(sessionId)[1]).primaryKeys();
}

export function recordLive(
  db: Database,
  changes: readonly LiveChange[],
  engine: string,
  now: number,
): Promise<LogEntry[]> {
  const ofMessages = changes.filter(isAboutMessage);
  const keyFor = ({ sessionId, messageId }: MessageChange): string => entryKey(sessionId, messageId);
  const appendOnly = new Set(ofMessages.map(keyFor));
  for (const change of ofMessages) if (change.kind !== "delta") appendOnly.delete(keyFor(change));
  const messages = ofMessages.map(({ sessionId, messageId }): MessageKey => [sessionId, messageId]);
  const scope = { sessionIds: changes.map((change) => change.sessionId), messages, bodies: true, appendOnly };
  return transact(db, async () => {
    for (const change of ofMessages) {
      for (const key of change.kind === "messages-removed" ? await keysFrom(db, change) : []) {
        messages.push(key);
        appendOnly.delete(entryKey(...key));
      }
    }
    const { logs } = await editTranscripts(db, scope, now, (draft) => {
      for (const change of changes) {
        try {
          applyLive(draft, change, engine);
        } catch (error) {
          const message = `A ${change.kind} event could not be applied: ${describe(error)}`;
          draft.logs.push({ code: "stream.malformed", sessionId: change.sessionId, message });
        }
      }
    });
    return logs;
  });
}

/** Leaves out ids that are surely new. A page's ids lie close together, so one look at their range saves a request each. */
async function maybeStored(db: Database, sessionId: SessionId, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return ids;
  const stored = new Set(idsIn(await rangeOver(db.messages, sessionId, ids.toSorted()).primaryKeys()));
  return stored.size < ids.length ? ids.filter((id) => stored.has(id)) : ids;
}

interface PageOptions extends Pick<Scope, "revives"> {
  onLoaded?: () => void;
}

/**
 * Calls `onLoaded` soon after the stored rows are found, and little but the writing is left. It runs from a timer: Dexie would
 * count its promises as the transaction's own, lose track, and let the transaction end half written.
 */
export function recordPage(
  db: Database,
  page: Page,
  now: number,
  { onLoaded, revives }: PageOptions = {},
): Promise<Edited> {
  const { sessionId, covers } = page;
  const [first, last] = startingWith(sessionId);
  const from = covers?.from ? indexKey(sessionId, covers.from) : first;
  const ids = page.messages.map(({ id }) => id);
  return transact(db, async () => {
    const [covered, listed] = await Promise.all([
      covers ? db.messages.where(BY_POSITION).between(from, last).primaryKeys() : [],
      maybeStored(db, sessionId, ids),
    ]);
    if (onLoaded) setTimeout(onLoaded);
    const scope = within(sessionId, [...idsIn(covered).filter((id) => !covers?.ids.has(id)), ...listed]);
    return editTranscripts(db, { ...scope, bodies: true, revives }, now, (draft) => {
      applyPage(draft, page);
    });
  });
}

/** After a break in an engine's stream: what it was streaming may have a hole, and "busy" is no longer known. */
export function recordBreak(db: Database, engine: string, now: number): Promise<LogEntry[]> {
  return transact(db, async () => {
    const [unfinished, busy] = await Promise.all([unfinishedMessages(db), idsBusyOn(db, engine)]);
    const sessionIds = [...busy, ...unfinished.map((message) => message.sessionId)];
    return edit(db, { sessionIds, messages: unfinished.map(keyOf), bodies: true }, now, (draft) => {
      for (const entry of draft.entries.values()) {
        if (draft.sessions.get(entry.message.sessionId)?.engine === engine) flagGapped(entry);
      }
      for (const session of draft.sessions.values()) {
        if (session.busyOn === engine) session.busyOn = undefined;
      }
    });
  });
}

/** An engine that has gone waits for nothing. If it was only out of reach, a read finds its waits again. */
export async function recordEngineGone(db: Database, engine: string, now: number): Promise<void> {
  const waiting = await troubledSessions(db, (session) => session.engine === engine && waitsOrRetries(session));
  await editSessions(
    db,
    waiting.map(({ id }) => id),
    now,
    endRun,
  );
}
