// Handles the events about a session as a whole: its metadata, its runs, and its questions.

import * as v from "valibot";
import { field, textField } from "../../../connection/fields";
import type { LiveChange } from "../../../transcript/changes";
import type { Raw } from "../../../transcript/raw";
import { askOf, retryOf } from "./activity";
import { readError } from "./facts";
import { appended, type Frame, idIn, ownId, timeOf, unread, withoutUndefined } from "./frame";
import { sessionInfoToKeep, toSession } from "./records";
import { FORMAT, SessionInfoSchema } from "./shapes";

function amendSession({ sessionId }: Frame, fields: (info: Raw) => object): LiveChange {
  const amend = (info: Raw): Raw =>
    sessionInfoToKeep(v.parse(SessionInfoSchema, withoutUndefined({ ...info, ...fields(info) })));
  return { kind: "session-amended", sessionId, format: FORMAT, amend };
}

/** The new time keeps a read that is in progress from restoring the old metadata. */
function amendWithNewTime(frame: Frame, fields: object): LiveChange {
  const updated = timeOf(frame);
  return amendSession(frame, (info) => ({ ...fields, time: Object.assign({}, field(info, "time"), { updated }) }));
}

function created(frame: Frame): LiveChange[] {
  const { sessionID: id, slug: _, version: __, ...described } = frame.data;
  const at = timeOf(frame);
  const session = toSession(v.parse(SessionInfoSchema, { ...described, id, time: { created: at, updated: at } }));
  // An import sends the same event without its messages or real times, so the session is read.
  return [{ kind: "session", sessionId: session.id, session, created: true }, unread(frame)];
}

/** A run that a shutdown or a refused permission ends leaves no end marker. */
function runEnded(frame: Frame, outcome: string): LiveChange[] {
  const { sessionId, data, event } = frame;
  const idle = { id: ownId(frame), type: "idle", outcome, error: data.error, metadata: event.metadata };
  const error = data.reason === "user" ? { type: "aborted", message: "Stopped by the user" } : data.error;
  return [
    ...(error ? [{ kind: "error", sessionId, error: readError(error) } as const] : []),
    ...(data.reason === "shutdown" ? [] : appended(frame, { ...idle, time: { created: timeOf(frame) } })),
    { kind: "status", sessionId, busy: false },
  ];
}

/** Undefined for an event of another kind. */
export function sessionChanges(frame: Frame): LiveChange | LiveChange[] | undefined {
  const { sessionId, data } = frame;
  const answered = (key: string, answer: string): LiveChange => ({
    kind: "answered",
    sessionId,
    requestId: idIn(frame, key),
    answer,
  });
  switch (frame.type) {
    case "created":
      return created(frame);
    case "renamed":
      return amendSession(frame, () => ({ title: data.title }));
    case "usage.updated":
      return amendSession(frame, () => ({ cost: data.cost, tokens: data.tokens }));
    case "moved": {
      const { location, projectID, subpath } = data;
      return [amendWithNewTime(frame, { location, projectID, subpath }), unread(frame)];
    }
    case "archived":
    case "unarchived": {
      const archived = frame.type === "archived" ? timeOf(frame) : undefined;
      return amendSession(frame, (info) => ({
        time: withoutUndefined(Object.assign({}, field(info, "time"), { archived })),
      }));
    }
    case "revert.staged":
    case "revert.cleared":
      return amendWithNewTime(frame, { revert: data.revert });
    case "revert.committed":
      return [
        { kind: "messages-removed", sessionId, messageId: idIn(frame, "to"), format: FORMAT },
        amendSession(frame, () => ({ revert: undefined })),
      ];
    case "deleted":
      return { kind: "session-deleted", sessionId, format: FORMAT };
    case "execution.started":
      return { kind: "status", sessionId, busy: true };
    case "execution.succeeded":
    case "execution.failed":
    case "execution.interrupted":
      return runEnded(frame, frame.type.slice("execution.".length));
    case "retry.scheduled":
      return { kind: "retry", sessionId, ...retryOf(data) };
    case "permission.asked":
      return { kind: "asked", sessionId, ...askOf("permission", data) };
    case "permission.replied":
      return answered("requestID", textField(data, "reply") ?? "answered");
    case "form.created":
      return { kind: "asked", sessionId, ...askOf("question", data.form) };
    case "form.replied":
      return answered("id", Object.values(Object(data.answer)).flat().join(", "));
    case "form.cancelled":
      return answered("id", "dismissed");
    default:
      return undefined;
  }
}
