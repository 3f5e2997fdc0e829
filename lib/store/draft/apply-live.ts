import { sessionFrom } from "../../sources/registry";
import { isAboutMessage, type LiveChange, type SessionChange } from "../../transcript/changes";
import { noteDeleted, notePresent } from "../../transcript/copies";
import type { Incident, Session } from "../../transcript/records";
import { applyToMessage } from "./apply-to-message";
import { type Draft, sessionIn } from "./draft";
import { describeSession, logError, markUnread, noteError, noteRetry, noteUnexplained } from "./notes";

function applyToSession(draft: Draft, session: Session, change: SessionChange, engine: string): void {
  const { now } = draft;
  if (change.kind !== "unread") session.liveAt = now;
  switch (change.kind) {
    case "session":
      if (change.created) notePresent(session, change.session.format);
      if (change.session.about.updated >= (session.about?.updated ?? 0))
        describeSession(draft, session, change.session);
      return;
    case "session-amended":
      if (session.info && session.format === change.format)
        describeSession(draft, session, sessionFrom(session.id, change.format, change.amend(session.info)));
      else markUnread(draft, session);
      return;
    case "session-deleted":
      if (!session.deletedAt && !session.deletedIn?.includes(change.format))
        draft.logs.push({
          code: "session.deleted",
          sessionId: session.id,
          message: "Deleted in the engine; our copy is kept",
        });
      noteDeleted(session, change.format, now);
      return;
    case "status":
      session.busyOn = change.busy ? engine : undefined;
      session.retrying = false;
      return;
    case "retry":
      session.busyOn = engine;
      session.retrying = true;
      noteRetry(draft, session, change.attempt, change.reason);
      return;
    case "error":
      logError(draft, session, noteError(draft, session, change.error), change.error);
      session.wish ??= { reason: "error", at: now, patient: true };
      return;
    case "compacted":
      session.wish ??= { reason: "compaction", at: now, patient: false };
      return;
    case "asked": {
      const { requestId: id, about: kind, text, messageId = session.last?.id ?? "" } = change;
      const incident: Incident = { id, sessionId: session.id, messageId, at: now, kind, text, count: 1 };
      draft.incidents.push({ id, sessionId: session.id, update: (stored) => stored ?? incident });
      return;
    }
    case "answered":
      draft.incidents.push({
        id: change.requestId,
        sessionId: session.id,
        update: (stored) => stored && { ...stored, answer: change.answer },
      });
      return;
    case "unrecordable":
      flagUnrecordable(draft, session, change.reason);
      return;
    case "unexplained":
      noteUnexplained(draft, session, change.type, change.text);
      return;
    case "unread":
      markUnread(draft, session);
  }
}

export function flagUnrecordable(draft: Draft, session: Session, reason: string): void {
  if (session.unrecordable) return;
  session.unrecordable = reason;
  const message = `This session cannot be recorded: ${reason}`;
  draft.logs.push({ code: "session.not-recordable", sessionId: session.id, message });
}

export function applyLive(draft: Draft, change: LiveChange, engine: string): void {
  const session = sessionIn(draft, change.sessionId);
  session.engine = engine;
  session.activeAt ||= draft.now;
  if (isAboutMessage(change)) applyToMessage(draft, session, change, engine);
  else applyToSession(draft, session, change, engine);
}
