import { sessionFrom } from "../../sources/registry";
import { isAboutMessage, type LiveChange, type SessionChange } from "../../transcript/changes";
import { noteDeleted, notePresent } from "../../transcript/engine-formats";
import { endRun } from "../../transcript/run";
import type { Session } from "../../transcript/session";
import { type Draft, ensureSession } from "../edit/draft";
import { applyToMessage } from "./apply-to-message";
import { addErrorIncident, flagUnrecordable, noteAnswer, noteAsk, noteRetry, noteRunError } from "./runs";
import { applySessionMetadata, markUnread, noteUnknownEvent } from "./side-effects";

function applyToSession(draft: Draft, session: Session, change: SessionChange, engine: string): void {
  const { now } = draft;
  if (change.kind !== "unread") session.liveAt = now;
  switch (change.kind) {
    case "session":
      if (change.created) notePresent(session, change.session.format);
      if (change.session.about.updated >= (session.about?.updated ?? 0))
        applySessionMetadata(draft, session, change.session);
      return;
    case "session-amended":
      if (session.info && session.format === change.format)
        applySessionMetadata(draft, session, sessionFrom(session.id, change.format, change.amend(session.info)));
      else markUnread(draft, session);
      return;
    case "session-deleted":
      if (!session.deletedAt && !session.deletedIn?.includes(change.format))
        draft.logs.push({
          code: "session.deleted",
          sessionId: session.id,
          message: "Deleted in the agent; our copy is kept",
        });
      noteDeleted(session, change.format, now);
      return;
    case "status":
      // An engine also reports busy between retries, so only the answer's first part shows that the retries are over.
      if (change.busy) session.busyOn = engine;
      else endRun(session);
      return;
    case "retry":
      session.busyOn = engine;
      noteRetry(draft, session, change);
      return;
    case "error":
      noteRunError(draft, session, addErrorIncident(draft, session, change.error), change.error);
      session.wish ??= { reason: "error", at: now, patient: true };
      return;
    case "compacted":
      session.wish ??= { reason: "compaction", at: now, patient: false };
      return;
    case "asked":
      noteAsk(draft, session, change);
      return;
    case "answered":
      noteAnswer(draft, session, change.requestId, change.answer);
      return;
    case "unrecordable":
      flagUnrecordable(draft, session, change.reason);
      return;
    case "unexplained":
      noteUnknownEvent(draft, session, change.type, change.text);
      return;
    case "unread":
      markUnread(draft, session);
  }
}

export function applyLive(draft: Draft, change: LiveChange, engine: string): void {
  const session = ensureSession(draft, change.sessionId);
  session.engine = engine;
  session.activeAt ||= draft.now;
  if (isAboutMessage(change)) applyToMessage(draft, session, change, engine);
  else applyToSession(draft, session, change, engine);
}
