import { isAboutMessage, type LiveChange, type MessageChange, type SessionChange } from "../../transcript/changes";
import { type Entry, touch } from "../../transcript/entry";
import { byPosition, type Position } from "../../transcript/ids";
import { appendDelta, mergeHead, mergePart } from "../../transcript/merge";
import type { Incident, Message, Session } from "../../transcript/records";
import { type Draft, entryIn, entryOf, sessionIn } from "./draft";
import { describeSession, failedCallsIn, noteError, noteFailedCall, noteRetry } from "./notes";

function changeMessage(draft: Draft, entry: Entry, change: MessageChange, engine: string): boolean {
  switch (change.kind) {
    case "delta":
      return appendDelta(entry, change.partId, change.text, engine);
    case "message":
      return mergeHead(entry, change.head, false);
    case "message-removed":
      entry.message.removedAt ??= draft.now;
      return true;
    case "part-removed": {
      const part = entry.parts.find((p) => p.id === change.partId);
      if (part) part.removed = true;
      return part !== undefined;
    }
    case "part": {
      const part = entry.parts.find((p) => p.id === change.part.id);
      const hadFailed = part && failedCallsIn(entry, [part]).size > 0;
      if (part && !mergePart(entry, part, change.part.data, false)) return false;
      if (!part) entry.parts.push({ ...change.part });
      if (!hadFailed)
        for (const call of failedCallsIn(entry, [change.part]).values()) noteFailedCall(draft, entry.message, call);
      return true;
    }
  }
}

function applyToMessage(draft: Draft, session: Session, change: MessageChange, engine: string): void {
  if (change.kind.endsWith("removed") && !entryOf(draft, session.id, change.messageId)) return;
  const entry = entryIn(draft, [session.id, change.messageId], change.format);
  if (!entry || !changeMessage(draft, entry, change, engine)) return;
  const { message } = entry;
  if (change.kind === "delta" && message.unfinished) touch(entry);
  else entry.changed = "body";
  message.liveAt = draft.now;
  // An engine may send old prompts again with a summary of their turn, which is no reason to wait for them again.
  if (change.kind !== "message" || change.head.about.role !== "user") message.changedAt = draft.now;
  message.interrupted &&= false;
  if (change.kind === "message") advance(session, message);
}

/** Keeps a session's newest message and answer up to date. */
export function advance(session: Session, { id, order, created, about }: Message): void {
  const isNewer = (than?: Position): boolean => !than || byPosition({ id, order }, than) > 0;
  if (isNewer(session.last)) session.last = { id, order, created };
  if (about?.role === "assistant" && isNewer(session.lastAnswer)) {
    session.lastAnswer = { id, order };
    delete session.lastError;
  }
  session.activeAt = Math.max(session.activeAt, created);
}

function applyToSession(draft: Draft, session: Session, change: SessionChange, engine: string): void {
  const { now } = draft;
  if (change.kind !== "unread") session.liveAt = now;
  switch (change.kind) {
    case "session":
      if (change.created) delete session.deletedAt;
      if (change.session.about.updated >= (session.about?.updated ?? 0))
        describeSession(draft, session, change.session);
      return;
    case "session-deleted":
      if (!session.deletedAt)
        draft.logs.push({
          code: "session.deleted",
          sessionId: session.id,
          message: "Deleted in the engine; our copy is kept",
        });
      session.deletedAt ??= now;
      session.unreadSince = undefined;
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
      noteError(draft, session, change.error);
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
    case "unread":
      if (session.deletedAt) return;
      session.unreadSince ??= now;
      session.unreadAt = now;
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
