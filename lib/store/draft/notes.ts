// The marks and log entries that the engine's news leaves behind.

import {
  type EngineError,
  type PartData,
  type SessionInfo,
  updatedAt,
  withoutDiffs,
} from "../../sources/opencode-1/shapes";
import { digest } from "../../transcript/digest";
import { toolFailure } from "../../transcript/parts";
import type { Mark, Message, Session } from "../../transcript/records";
import type { Draft } from "./draft";

/** One mark for each message and `key`, however often the engine repeats itself. */
function count(draft: Draft, session: Session, kind: Mark["kind"], key: string, text: string): string {
  const messageId = session.last?.id ?? "";
  const id = `${session.id}/${messageId}/${key}`;
  const mark = { id, sessionId: session.id, messageId, at: draft.now, kind, text };
  draft.marks.push({
    id,
    sessionId: session.id,
    update: (stored) => ({ ...mark, at: stored?.at ?? mark.at, count: (stored?.count ?? 0) + 1 }),
  });
  return messageId;
}

export function noteRetry(draft: Draft, session: Session, attempt: number, reason: string): void {
  const messageId = count(draft, session, "retry", "retry", reason);
  const message = `Retrying: ${reason}`;
  draft.logs.push({
    code: "provider.retry",
    sessionId: session.id,
    messageId,
    message,
    details: { attempt },
    fold: messageId,
  });
}

export function logError(draft: Draft, session: Session, messageId: string, error: EngineError): void {
  const where = { sessionId: session.id, messageId, details: { name: error.name } };
  if (error.aborted) draft.logs.push({ code: "session.aborted", message: "The answer was stopped", ...where });
  else draft.logs.push({ code: "provider.error", message: error.message, ...where });
}

export function noteError(draft: Draft, session: Session, error: EngineError): void {
  const messageId = count(draft, session, error.aborted ? "aborted" : "error", digest(error.message), error.message);
  if (!error.aborted) session.lastError = error.message.slice(0, 300);
  logError(draft, session, messageId, error);
}

export function notePart(draft: Draft, { sessionId, id, created }: Message, data: PartData): void {
  const failure = toolFailure(data);
  const began = Math.max(draft.config.installedAt, draft.sessions.get(sessionId)?.info?.time.created ?? 0);
  if (!failure || created < began) return;
  const details = { title: data.state?.title ?? undefined };
  draft.logs.push({
    code: "tool.failed",
    sessionId,
    messageId: id,
    message: `${data.tool} failed: ${failure}`,
    details,
  });
}

export function setInfo(draft: Draft, session: Session, incoming: SessionInfo): void {
  // Only listings carry `project`, so keeping it would make every listing look like a change.
  const { project: _, ...info } = withoutDiffs(incoming);
  if (!session.info) {
    const message = `Recording a session in ${info.directory ?? "an unknown project"}`;
    if (updatedAt(info) >= draft.config.installedAt)
      draft.logs.push({ code: "session.seen", sessionId: session.id, message });
    session.activeAt = session.last?.created ?? 0;
  }
  session.info = info;
  session.parentId = info.parentID ?? undefined;
  session.directory = info.directory ?? "";
  session.activeAt = Math.max(session.activeAt, updatedAt(info));
}
