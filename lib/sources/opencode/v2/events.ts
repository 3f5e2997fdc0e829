// Turns the frames of `/api/event` into changes.
import { field } from "../../../connection/fields";
import { isSessionId } from "../../../transcript/ids";
import type { EngineEvent } from "../../http/engine";
import { type FrameReader, readJsonFrame } from "../../http/event-stream";
import { answerChanges } from "./answer-events";
import { type Frame, unread } from "./frame";
import { createPendingChanges } from "./pending-events";
import { sessionChanges } from "./session-events";

/** Events that say nothing about a transcript. */
const IGNORED =
  /^(?:agent|artifact|command|config|credential|file|filesystem|global|installation|integration|location|lsp|mcp|model|models-dev|persistent-pty|plugin|project|provider|pty|reference|server|shell|skill|tui|vcs|websearch|workspace|worktree)\./;

/** Session events that add nothing to the events around them. */
const REDUNDANT =
  /^(?:usage\.\w+|tool\.input\.(?:delta|ended)|inbox\.delivery\.changed|viewed|permissions|metadata\.updated)$/;

/** These events are rare and incomplete, so the session is read instead. */
const NEEDS_READ =
  /^(?:forked|synthetic|skill\.activated|shell\.(?:started|ended)|(?:agent|model)\.selected|message\.content\.updated)$/;

const MAX_UNKNOWN_LENGTH = 10_000;

function otherChanges(frame: Frame, fullType: string): EngineEvent | EngineEvent[] {
  const { type, sessionId, data, event } = frame;
  if (type === "instructions.updated") return data.text === undefined ? [] : unread(frame);
  if (REDUNDANT.test(type)) return [];
  if (NEEDS_READ.test(type)) return unread(frame);
  const text = `${fullType} ${JSON.stringify(data)}`.slice(0, MAX_UNKNOWN_LENGTH);
  return [
    { kind: "unknown", type: fullType },
    { kind: "unexplained", sessionId, type: fullType, text },
    // A durable event is stored by the engine, and may have changed a message.
    ...(event.durable ? [unread(frame)] : []),
  ];
}

/** Each stream needs a reader of its own. */
export function createFrameReader(): FrameReader {
  const pendingChanges = createPendingChanges();

  function translate(type: string, event: Record<string, unknown>): EngineEvent | EngineEvent[] {
    const isOfSession = type.startsWith("session.");
    if (type === "server.connected") return { kind: "connected" };
    if (!isOfSession && IGNORED.test(type)) return [];
    const data: Record<string, unknown> = Object(event.data);
    const sessionId = data.sessionID ?? field(data, "form", "sessionID");
    if (!isSessionId(sessionId)) {
      if (isOfSession) throw new Error("sessionID");
      return { kind: "unknown", type };
    }
    // The session id of a form that a plugin shows outside any session.
    if (sessionId === "global") return [];
    const frame = { type: isOfSession ? type.slice("session.".length) : type, sessionId, data, event };
    return answerChanges(frame) ?? pendingChanges(frame) ?? sessionChanges(frame) ?? otherChanges(frame, type);
  }

  return (data) => readJsonFrame(data, (event) => event, translate);
}
