// Records a run's questions, retries and failures on the session's row and in the log. The stream reports them as they
// happen. A read finds them later, and passes the `time` at which they happened.

import { plural } from "../../format/plural";
import type { ToolCall } from "../../transcript/blocks";
import type { AgentError } from "../../transcript/facts";
import { hash64 } from "../../transcript/hash";
import type { Incident } from "../../transcript/incident";
import type { Message } from "../../transcript/message";
import { endRun } from "../../transcript/run";
import type { Activity, AgentRequest, ProviderRetry } from "../../transcript/run-state";
import { MAX_REASON_LENGTH } from "../../transcript/run-state";
import type { Session } from "../../transcript/session";
import type { Draft } from "../edit/draft";
import { countIncident, isWorthLogging } from "./side-effects";

const MAX_LAST_ERROR_LENGTH = 300;

export function noteAsk(draft: Draft, session: Session, ask: AgentRequest, time = draft.now): void {
  const { requestId: id, about: kind, text, messageId = session.last?.id ?? "" } = ask;
  const sessionId = session.id;
  const incident: Incident = { id, sessionId, messageId, at: time, kind, text, count: 1 };
  draft.incidents.push({ id, sessionId, update: (stored) => stored ?? incident });
  if (session.asks?.some(({ requestId }) => requestId === id)) return;
  session.asks = [
    ...(session.asks ?? []),
    { requestId: id, about: kind, messageId, text: text.slice(0, MAX_REASON_LENGTH), since: time },
  ];
  const message = `${kind === "permission" ? "Asks for permission" : "Asks"}: ${text}`;
  draft.logs.push({ code: "agent.asked", sessionId, messageId, message, time });
}

function keepAsks(session: Session, isOpen: (ask: AgentRequest) => boolean): void {
  const open = session.asks?.filter(isOpen);
  session.asks = open?.length ? open : undefined;
}

export function noteAnswer(draft: Draft, session: Session, id: string, answer: string): void {
  draft.incidents.push({ id, sessionId: session.id, update: (stored) => stored && { ...stored, answer } });
  keepAsks(session, ({ requestId }) => requestId !== id);
}

export function noteRetry(
  draft: Draft,
  session: Session,
  { attempt, reason, nextAt }: ProviderRetry,
  time = draft.now,
): void {
  const messageId = countIncident(draft, session, "retry", "retry", reason);
  const since = session.retry?.since ?? time;
  session.retry = { attempt, reason: reason.slice(0, MAX_REASON_LENGTH), nextAt, messageId, since };
  draft.logs.push({
    code: "provider.retry",
    sessionId: session.id,
    messageId,
    message: `Retrying: ${reason}`,
    details: { attempt },
    // Numbers are ignored when grouping retries, because providers count down in the reason. HTTP status codes are
    // kept.
    fold: hash64(messageId + reason.replace(/\b(?![45]\d\d\b(?!\s*m?s\b))[\d.]+/g, "")),
    time,
  });
}

/** Applies the run's state as the engine reports it. `since` is when the current step, or its last tool call, began. */
export function noteActivity(
  draft: Draft,
  session: Session,
  engine: string,
  activity: Activity | undefined,
  since: number,
): void {
  if (!activity) {
    endRun(session);
    return;
  }
  const wasKnownBusy = session.busyOn === engine;
  session.busyOn = engine;
  // OpenCode 1 keeps listing the questions of a run that the user stopped.
  const asks = activity.asks?.filter(({ messageId }) => !messageId || messageId === session.lastAnswer?.id);
  if (asks) keepAsks(session, ({ requestId }) => asks.some((ask) => ask.requestId === requestId));
  for (const ask of asks ?? []) noteAsk(draft, session, ask, since);
  const { retry } = activity;
  // During an attempt an engine only reports busy. If the stream was connected, it already knows whether the retries
  // ended.
  if (!retry && !wasKnownBusy) session.retry = undefined;
  if (retry && retry.attempt !== session.retry?.attempt)
    noteRetry(draft, session, retry, session.retry ? draft.now : since);
}

/** Call this for each live change to a message. It ends the retry state once an answer succeeds. */
export function noteProgress(session: Session, { about }: Message, hasNewPart: boolean): void {
  if (!session.retry || about?.role !== "assistant") return;
  if (about.whole && !about.error) session.retry = undefined;
  else if (hasNewPart) session.retry.isStreaming = true;
}

/** The stream and a read may both report the same error, in either order. It is logged once. */
export function noteRunError(
  draft: Draft,
  session: Session,
  messageId: string,
  { name, message, aborted }: AgentError,
  time = draft.now,
): void {
  const key = hash64(messageId + (aborted ? "" : message));
  if (key === session.loggedError) return;
  session.loggedError = key;
  const where = { sessionId: session.id, messageId, details: { name }, time };
  if (aborted) return void draft.logs.push({ code: "session.aborted", message: "The answer was stopped", ...where });
  draft.logs.push({ code: "provider.error", message, ...where });
  // Of several errors for one message, the first names the cause.
  if (isAtEnd(session, messageId) && session.alarm?.messageId !== messageId)
    session.alarm = { kind: "failed", text: message.slice(0, MAX_REASON_LENGTH), messageId, since: time };
}

const isAtEnd = ({ last, lastAnswer }: Session, id: string): boolean =>
  id === (last?.id ?? "") || id === lastAnswer?.id;

function setLastError(session: Session, messageId: string, { message, aborted }: AgentError): void {
  if (!aborted && isAtEnd(session, messageId)) session.lastError = message.slice(0, MAX_LAST_ERROR_LENGTH);
}

export function noteMessageError(
  draft: Draft,
  session: Session,
  messageId: string,
  error: AgentError,
  time = draft.now,
): void {
  setLastError(session, messageId, error);
  noteRunError(draft, session, messageId, error, time);
}

/**
 * Stores an error that belongs to no message as an incident. It follows the message `after`, by default the last one.
 */
export function addErrorIncident(draft: Draft, session: Session, error: AgentError, after = session.last?.id): string {
  const { aborted, message } = error;
  const messageId = countIncident(draft, session, aborted ? "aborted" : "error", hash64(message), message, after);
  setLastError(session, messageId, error);
  return messageId;
}

/** Logs the call at the time it ended, or at `fallbackTime` if the agent does not report that. */
export function noteFailedCall(draft: Draft, message: Message, call: ToolCall, fallbackTime = draft.now): void {
  const { name, title, failure, exitCode, kind, output, printed = output, startedAt, durationMs } = call;
  const time = startedAt === undefined || durationMs === undefined ? fallbackTime : startedAt + durationMs;
  if (!isWorthLogging(draft, message)) return;
  draft.logs.push({
    code: "tool.failed",
    sessionId: message.sessionId,
    messageId: message.id,
    message: `${name} failed: ${failure}`,
    details: { title: title || undefined, exitCode },
    output: kind === "shell" && printed !== failure ? printed : undefined,
    time,
  });
}

export function flagUnrecordable(draft: Draft, session: Session, reason: string): void {
  const isOld = (session.about?.updated ?? draft.now) < draft.config.installedAt && session.liveAt === 0;
  if (!isOld) session.alarm = { kind: "unrecordable", text: reason, since: draft.now };
  if (session.unrecordable) return;
  session.unrecordable = reason;
  const message = `This session cannot be recorded: ${reason}`;
  draft.logs.push({ code: "session.not-recordable", sessionId: session.id, message });
}

export function noteSkipped(draft: Draft, session: Session, count: number): void {
  if (count <= (session.skipped ?? 0)) return;
  session.skipped = count;
  const text = `the agent gave ${plural(count, "message")} malformed or too large. The rest is kept.`;
  session.alarm = { kind: "unrecordable", text, since: draft.now };
}
