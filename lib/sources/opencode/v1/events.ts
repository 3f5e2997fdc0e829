// Turns a frame of `/global/event` into a change.

import * as v from "valibot";
import { field, listField, textField } from "../../../connection/fields";
import type { LiveChange } from "../../../transcript/changes";
import { IdSchema, isId, isSessionId, SessionIdSchema } from "../../../transcript/ids";
import type { EngineEvent } from "../../http/engine";
import { readJsonFrame } from "../../http/event-stream";
import { askOf, retryOf, StatusSchema } from "./activity";
import { ON_SECOND_RUNTIME } from "./advice";
import { readError } from "./facts";
import { toHead, toPart, toSession } from "./records";
import { AnyPartSchema, FORMAT, MessageInfoSchema, SessionInfoSchema } from "./shapes";

/** Events that say nothing about a transcript. */
const IGNORED =
  /^(?:sync$|session\.(?:diff|next\.)|(?:plugin|catalog|reference|integration|project|file|lsp|mcp|pty|tui|vcs|todo|command|installation|workspace|worktree|server|global)\.)/;

const sessionID = SessionIdSchema;
const OfSession = v.object({ sessionID });
const WithSession = v.object({ info: SessionInfoSchema });
const WithMessage = v.object({ info: MessageInfoSchema });
const OfMessage = v.object({ sessionID, messageID: IdSchema });
const OfPart = v.object({ ...OfMessage.entries, partID: IdSchema });
const Status = v.object({ sessionID, status: StatusSchema });
const Answered = v.object({ sessionID, requestID: IdSchema });

function answered(properties: unknown, answer: string): LiveChange {
  const { sessionID, requestID } = v.parse(Answered, properties);
  return { kind: "answered", sessionId: sessionID, requestId: requestID, answer };
}

/** Validated by hand, because deltas are nearly all of the stream and a schema would take a fifth of their time. */
function deltaOf(properties: unknown): EngineEvent {
  const { sessionID, messageID, partID, field = "text", delta }: Record<string, unknown> = Object(properties);
  if (!isSessionId(sessionID) || !isId(messageID) || !isId(partID) || typeof delta !== "string")
    throw new Error("ids or text");
  if (field !== "text") return { kind: "unknown", type: `message.part.delta:${String(field)}` };
  return { kind: "delta", sessionId: sessionID, messageId: messageID, format: FORMAT, partId: partID, text: delta };
}

function translate(type: string, p: unknown): EngineEvent {
  switch (type) {
    case "message.part.delta":
      return deltaOf(p);
    case "message.part.updated": {
      const { sessionID, messageID } = v.parse(OfMessage, field(p, "part"));
      return {
        kind: "part",
        sessionId: sessionID,
        messageId: messageID,
        format: FORMAT,
        part: toPart(v.parse(AnyPartSchema, field(p, "part"))),
      };
    }
    case "message.part.removed": {
      const { sessionID, messageID, partID } = v.parse(OfPart, p);
      return { kind: "part-removed", sessionId: sessionID, messageId: messageID, format: FORMAT, partId: partID };
    }
    case "message.updated": {
      const { info } = v.parse(WithMessage, p);
      return { kind: "message", sessionId: info.sessionID, messageId: info.id, format: FORMAT, head: toHead(info) };
    }
    case "message.removed": {
      const { sessionID, messageID } = v.parse(OfMessage, p);
      return { kind: "message-removed", sessionId: sessionID, messageId: messageID, format: FORMAT };
    }
    case "session.created":
    case "session.updated": {
      const { info } = v.parse(WithSession, p);
      return { kind: "session", sessionId: info.id, session: toSession(info), created: type === "session.created" };
    }
    case "session.deleted":
      return { kind: "session-deleted", sessionId: v.parse(WithSession, p).info.id, format: FORMAT };
    case "session.status": {
      const { sessionID, status } = v.parse(Status, p);
      const retry = retryOf(status);
      if (retry) return { kind: "retry", sessionId: sessionID, ...retry };
      return { kind: "status", sessionId: sessionID, busy: status.type !== "idle" };
    }
    case "session.idle":
      return { kind: "status", sessionId: v.parse(OfSession, p).sessionID, busy: false };
    case "session.compacted":
      return { kind: "compacted", sessionId: v.parse(OfSession, p).sessionID };
    case "session.next.prompted":
      return { kind: "unrecordable", sessionId: v.parse(OfSession, p).sessionID, reason: ON_SECOND_RUNTIME };
    case "session.error": {
      const error = readError(field(p, "error"));
      if (field(p, "sessionID") == null) return { kind: "engine-error", message: error.message };
      return { kind: "error", sessionId: v.parse(OfSession, p).sessionID, error };
    }
    case "permission.asked":
      return { kind: "asked", sessionId: v.parse(OfSession, p).sessionID, ...askOf("permission", p) };
    case "permission.replied":
      return answered(p, textField(p, "reply") ?? "answered");
    case "question.asked":
      return { kind: "asked", sessionId: v.parse(OfSession, p).sessionID, ...askOf("question", p) };
    case "question.replied":
      return answered(p, listField(p, "answers").flat().join(", "));
    case "question.rejected":
      return answered(p, "dismissed");
    case "server.connected":
      return { kind: "connected" };
    case "server.heartbeat":
      return { kind: "heartbeat" };
    default:
      return IGNORED.test(type) ? { kind: "ignored" } : { kind: "unknown", type };
  }
}

const SYNC_COPY = /^\{[^{]*"payload":\{"type":"sync"/;

export function readFrame(data: string): EngineEvent {
  // Nearly half of the stream is copies of other events, which are not worth parsing.
  if (SYNC_COPY.test(data)) return { kind: "ignored" };
  return readJsonFrame(
    data,
    ({ payload }) => payload,
    (type, { properties }) => translate(type, properties),
  );
}
