// Writes what an engine reported: live changes, pages of messages, and breaks in its stream.

import { errorMessage } from "../../connection/failure";
import type { LogEntry } from "../../log/codes";
import { isAboutMessage, type LiveChange, type MessageChange, type MessagePage } from "../../transcript/changes";
import type { MessageKey } from "../../transcript/ids";
import { flagStreamGap } from "../../transcript/merge";
import { keyOf } from "../../transcript/message";
import { endRun, isWaitingOrRetrying } from "../../transcript/run";
import type { Database } from "../core/database";
import { messagesFrom } from "../core/message-ranges";
import { getMessage } from "../core/messages";
import { idsBusyOn, sessionsWithProblems } from "../core/sessions";
import { unfinishedMessages } from "../core/unfinished";
import { entryKey } from "../edit/draft";
import type { EditScope } from "../edit/edit";
import { edit, editSessions, editTransaction, scopeOf } from "../edit/edit";
import type { EditResult } from "../edit/edit-transcripts";
import { editTranscripts } from "../edit/edit-transcripts";
import { applyLive } from "./apply-live";
import { applyPage } from "./apply-read";

/** The keys of a message and of all later ones. */
async function keysFrom(db: Database, { sessionId, messageId }: MessageChange): Promise<MessageKey[]> {
  const first = await getMessage(db, sessionId, messageId);
  return first ? (await messagesFrom(db, sessionId, first)).map(keyOf) : [];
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
  return editTransaction(db, async () => {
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
          const message = `A ${change.kind} event could not be applied: ${errorMessage(error)}`;
          draft.logs.push({ code: "stream.malformed", sessionId: change.sessionId, message });
        }
      }
    });
    return logs;
  });
}

interface PageOptions extends Pick<EditScope, "restores"> {
  onLoaded?: () => void;
}

/**
 * Calls `onLoaded` once the stored rows are found and mostly the writing remains. It is called from a timer, because
 * Dexie would otherwise treat its promises as part of the transaction, and could end the transaction half written.
 */
export function recordPage(
  db: Database,
  page: MessagePage,
  now: number,
  { onLoaded, restores }: PageOptions = {},
): Promise<EditResult> {
  const { sessionId, covers } = page;
  const ids = page.messages.map(({ id }) => id);
  return editTransaction(db, async () => {
    const covered = covers ? await messagesFrom(db, sessionId, covers.from) : [];
    const scope = scopeOf(sessionId, [...covered.map(({ id }) => id).filter((id) => !covers?.ids.has(id)), ...ids]);
    return editTranscripts(db, { ...scope, bodies: true, restores }, now, (draft) => {
      if (onLoaded) setTimeout(onLoaded);
      applyPage(draft, page);
    });
  });
}

/**
 * After a break in an engine's stream, text that was streaming may be incomplete, and we no longer know which sessions
 * are busy.
 */
export function recordStreamBreak(db: Database, engine: string, now: number): Promise<LogEntry[]> {
  return editTransaction(db, async () => {
    const [unfinished, busy] = await Promise.all([unfinishedMessages(db), idsBusyOn(db, engine)]);
    const sessionIds = [...busy, ...unfinished.map((message) => message.sessionId)];
    return edit(db, { sessionIds, messages: unfinished.map(keyOf), bodies: true }, now, (draft) => {
      for (const entry of draft.entries.values()) {
        if (draft.sessions.get(entry.message.sessionId)?.engine === engine) flagStreamGap(entry);
      }
      for (const session of draft.sessions.values()) {
        if (session.busyOn === engine) session.busyOn = undefined;
      }
    });
  });
}

/**
 * Clears the open questions and retries of an engine that is down. If it was only unreachable, the next read restores
 * them.
 */
export async function recordEngineGone(db: Database, engine: string, now: number): Promise<void> {
  const waiting = await sessionsWithProblems(
    db,
    (session) => session.engine === engine && isWaitingOrRetrying(session),
  );
  await editSessions(
    db,
    waiting.map(({ id }) => id),
    now,
    endRun,
  );
}
