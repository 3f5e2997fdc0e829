// What a run leaves on its session's row and in the log: waits, retries and failures.
// The stream tells of them as they happen. A read finds them later, and then gives the `time` at which they did.

import { plural } from "../../format/plural";
import type { ToolCall } from "../../transcript/blocks";
import { digest } from "../../transcript/digest";
import type { AgentError } from "../../transcript/facts";
import type { Incident, Message, Session } from "../../transcript/records";
import { type Activity, type Ask, endRun, KEPT, type Retry } from "../../transcript/run";
import type { Draft } from "./draft";
import { countIncident, isNews } from "./notes";

const LONGEST_TAG = 300;

export function noteAsk(draft: Draft, session: Session, ask: Ask, time = draft.now): void {
  const { requestId: id, about: kind, text, messageId = session.last?.id ?? "" } = ask;
  const sessionId = session.id;
  const incident: Incident = { id, sessionId, messageId, at: time, kind, text, count: 1 };
  draft.incidents.push({ id, sessionId, update: (stored) => stored ?? incident });
  if (session.asks?.some(({ requestId }) => requestId === id)) return;
  session.asks = [
    ...(session.asks ?? []),
    { requestId: id, about: kind, messageId, text: text.slice(0, KEPT), since: time },
  ];
  const message = `${kind === "permission" ? "Asks for permission" : "Asks"}: ${text}`;
  draft.logs.push({ code: "agent.asked", sessionId, messageId, message, time });
}

function keepAsks(session: Session, isOpen: (ask: Ask) => boolean): void {
  const open = session.asks?.filter(isOpen);
  session.asks = open?.length ? open : undefined;
}

export function noteAnswer(draft: Draft, session: Session, id: string, answer: string): void {
  draft.incidents.push({ id, sessionId: session.id, update: (stored) => stored && { ...stored, answer } });
  keepAsks(session, ({ requestId }) => requestId !== id);
}

export function noteRetry(draft: Draft, session: Session, { attempt, reason, nextAt }: Retry, time = draft.now): void {
  const messageId = countIncident(draft, session, "retry", "retry", reason);
  const since = session.retry?.since ?? time;
  session.retry = { attempt, reason: reason.slice(0, KEPT), nextAt, messageId, since };
  draft.logs.push({
    code: "provider.retry",
    sessionId: session.id,
    messageId,
    message: `Retrying: ${reason}`,
    details: { attempt },
    // A provider counts down in its reason. A number of three digits may be a status.
    fold: digest(messageId + reason.replace(/\b(?![45]\d\d\b(?!\s*m?s\b))[\d.]+/g, "")),
    time,
  });
}

/** Takes the engine's word for how a run stands. `since` is when its present step began, or that step's last call. */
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
  const wasHeard = session.busyOn === engine;
  session.busyOn = engine;
  // OpenCode 1 goes on listing what was asked in a run that the user stopped.
  const asks = activity.asks?.filter(({ messageId }) => !messageId || messageId === session.lastAnswer?.id);
  if (asks) keepAsks(session, ({ requestId }) => asks.some((ask) => ask.requestId === requestId));
  for (const ask of asks ?? []) noteAsk(draft, session, ask, since);
  const { retry } = activity;
  // During an attempt an engine is merely busy, so the stream knows better whether the retries are over.
  if (!retry && !wasHeard) session.retry = undefined;
  if (retry && retry.attempt !== session.retry?.attempt)
    noteRetry(draft, session, retry, session.retry ? draft.now : since);
}

/** Told of each change that the stream brings to a message. */
export function noteProgress(session: Session, { about }: Message, hasNewPart: boolean): void {
  if (!session.retry || about?.role !== "assistant") return;
  if (about.whole && !about.error) session.retry = undefined;
  else if (hasNewPart) session.retry.isStreaming = true;
}

/** The stream and a read may both tell of one error, in either order. */
export function noteRunError(
  draft: Draft,
  session: Session,
  messageId: string,
  { name, message, aborted }: AgentError,
  time = draft.now,
): void {
  const key = digest(messageId + (aborted ? "" : message));
  if (key === session.loggedError) return;
  session.loggedError = key;
  const where = { sessionId: session.id, messageId, details: { name }, time };
  if (aborted) return void draft.logs.push({ code: "session.aborted", message: "The answer was stopped", ...where });
  draft.logs.push({ code: "provider.error", message, ...where });
  // Of several errors for one message, the first names the cause.
  if (isAtEnd(session, messageId) && session.alarm?.messageId !== messageId)
    session.alarm = { kind: "failed", text: message.slice(0, KEPT), messageId, since: time };
}

const isAtEnd = ({ last, lastAnswer }: Session, id: string): boolean =>
  id === (last?.id ?? "") || id === lastAnswer?.id;

function tagWithError(session: Session, messageId: string, { message, aborted }: AgentError): void {
  if (!aborted && isAtEnd(session, messageId)) session.lastError = message.slice(0, LONGEST_TAG);
}

export function noteErrorIn(
  draft: Draft,
  session: Session,
  messageId: string,
  error: AgentError,
  time = draft.now,
): void {
  tagWithError(session, messageId, error);
  noteRunError(draft, session, messageId, error, time);
}

/** For an error that no message holds. `after` is the message that it follows, unless that is the last. */
export function keepError(draft: Draft, session: Session, error: AgentError, after = session.last?.id): string {
  const { aborted, message } = error;
  const messageId = countIncident(draft, session, aborted ? "aborted" : "error", digest(message), message, after);
  tagWithError(session, messageId, error);
  return messageId;
}

export function noteFailedCall(draft: Draft, message: Message, call: ToolCall, time = draft.now): void {
  const { name, title, failure, exitCode, kind, output, printed = output } = call;
  if (!isNews(draft, message)) return;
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
  const text = `the engine gave ${plural(count, "message")} malformed or too large. The rest is kept.`;
  session.alarm = { kind: "unrecordable", text, since: draft.now };
}
