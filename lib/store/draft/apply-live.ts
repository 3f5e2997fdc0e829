import { updatedAt } from "../../sources/opencode-1/shapes";
import type { LiveChange } from "../../transcript/changes";
import { appendDelta, mergeInfo, mergePart } from "../../transcript/merge";
import { toolFailure } from "../../transcript/parts";
import type { Mark, Session } from "../../transcript/records";
import { type Draft, type Entry, entryIn, sessionIn, touch } from "./draft";
import { noteError, notePart, noteRetry, setInfo } from "./notes";

type MessageChange = Extract<LiveChange, { kind: "message" | "message-removed" | "part" | "part-removed" | "delta" }>;
type SessionChange = Exclude<LiveChange, MessageChange>;

export const isAboutMessage = (change: LiveChange): change is MessageChange =>
  change.kind === "delta" || change.kind.startsWith("message") || change.kind.startsWith("part");

function changeMessage(draft: Draft, entry: Entry, change: MessageChange, engine: string): boolean {
  switch (change.kind) {
    case "delta":
      return appendDelta(entry, change.partId, change.text, engine);
    case "message":
      return mergeInfo(entry, change.info, false);
    case "message-removed":
      entry.message.removedAt ??= draft.now;
      return true;
    case "part-removed": {
      const part = entry.parts.find((p) => p.data.id === change.partId);
      if (part) part.removed = true;
      return part !== undefined;
    }
    case "part": {
      const part = entry.parts.find((p) => p.data.id === change.data.id);
      const hadFailed = part && toolFailure(part.data);
      if (part && !mergePart(entry, part, change.data, false)) return false;
      if (!part) entry.parts.push({ data: change.data });
      if (!hadFailed) notePart(draft, entry.message, change.data);
      return true;
    }
  }
}

function applyToMessage(draft: Draft, session: Session, change: MessageChange, engine: string): void {
  if (change.kind.endsWith("removed") && !draft.entries.has(change.messageId)) return;
  const entry = entryIn(draft, session.id, change.messageId);
  const { message } = entry;
  if (!changeMessage(draft, entry, change, engine)) return;
  if (change.kind === "delta" && message.unfinished) touch(entry);
  else entry.changed = "parts";
  message.liveAt = draft.now;
  // The engine re-sends old prompts with a summary of their turn, which is no reason to wait for them again.
  if (change.kind !== "message" || change.info.role !== "user") message.changedAt = draft.now;
  message.interrupted &&= false;
  if (change.kind === "message") advance(session, message.id, change.info.time.created, change.info.role);
}

/** Keeps a session's newest message and answer up to date. */
export function advance(session: Session, id: string, created: number, role: string): void {
  const isNewer = (than?: Session["last"]): boolean =>
    !than || created > than.created || (created === than.created && id > than.id);
  if (isNewer(session.last)) session.last = { id, created };
  if (role === "assistant" && isNewer(session.lastAnswer)) {
    session.lastAnswer = { id, created };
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
      if (!session.info || updatedAt(change.info) >= updatedAt(session.info)) setInfo(draft, session, change.info);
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
      const mark: Mark = { id, sessionId: session.id, messageId, at: now, kind, text, count: 1 };
      draft.marks.push({ id, sessionId: session.id, update: (stored) => stored ?? mark });
      return;
    }
    case "answered":
      draft.marks.push({
        id: change.requestId,
        sessionId: session.id,
        update: (stored) => stored && { ...stored, answer: change.answer },
      });
      return;
    case "second-runtime":
      flagSecondRuntime(draft, session);
      return;
    case "unread":
      if (session.deletedAt) return;
      session.unreadSince ??= now;
      session.unreadAt = now;
  }
}

export function flagSecondRuntime(draft: Draft, session: Session): void {
  if (session.secondRuntime) return;
  session.secondRuntime = true;
  const message = "This session runs on the engine's second runtime, which cannot be recorded";
  draft.logs.push({ code: "session.not-recordable", sessionId: session.id, message });
}

export function applyLive(draft: Draft, change: LiveChange, engine: string): void {
  const session = sessionIn(draft, change.sessionId);
  session.engine = engine;
  session.activeAt ||= draft.now;
  if (isAboutMessage(change)) applyToMessage(draft, session, change, engine);
  else applyToSession(draft, session, change, engine);
}
