// Side effects of recording a change: incidents, log entries, and updates to the session's row.

import { lastConnection } from "../../settings/settings";
import type { ToolCall } from "../../transcript/blocks";
import type { DraftEntry } from "../../transcript/draft-entry";
import { noteOtherRevert } from "../../transcript/engine-formats";
import { hash64 } from "../../transcript/hash";
import { byPosition, type Position } from "../../transcript/ids";
import type { Incident } from "../../transcript/incident";
import type { Message } from "../../transcript/message";
import { isVisible } from "../../transcript/message";
import type { SourcePart, SourceSession } from "../../transcript/raw";
import { noteMovedFrom, type Session } from "../../transcript/session";
import type { Draft } from "../edit/draft";

/** Keeps one incident for each message and `key`, and counts how often the engine repeats it. */
export function countIncident(
  draft: Draft,
  session: Session,
  kind: Incident["kind"],
  key: string,
  text: string,
  messageId = session.last?.id ?? "",
): string {
  const id = `${session.id}/${messageId}/${key}`;
  const incident = { id, sessionId: session.id, messageId, at: draft.now, kind, text };
  draft.incidents.push({
    id,
    sessionId: session.id,
    update: (stored) => ({ ...incident, at: stored?.at ?? incident.at, count: (stored?.count ?? 0) + 1 }),
  });
  return messageId;
}

export function noteUnknownEvent(draft: Draft, session: Session, type: string, text: string): void {
  countIncident(draft, session, "unknown", hash64(type), text);
}

export function markUnread(draft: Draft, session: Session): void {
  if (session.deletedAt) return;
  session.unreadSince ??= draft.now;
  session.unreadAt = draft.now;
}

/** Updates the session's `last` and `lastAnswer` for a new or changed message. */
export function updateLastMessage(session: Session, message: Message): void {
  const { id, order, created, about } = message;
  if (about?.silent && about.role === "other") session.runEndOrder = Math.max(session.runEndOrder ?? 0, order);
  if (!isVisible(message)) return;
  const isNewer = (than?: Position): boolean => !than || byPosition(message, than) > 0;
  if (isNewer(session.last) || session.last?.id === id) session.last = { id, order, created };
  if (session.lastAnswer?.id === id) session.lastAnswer = { id, order };
  else if (about?.role === "assistant" && isNewer(session.lastAnswer)) {
    session.lastAnswer = { id, order };
    delete session.lastError;
    delete session.alarm;
  }
  session.activeAt = Math.max(session.activeAt, created);
}

const JUST_NOW_MS = 120_000;

/**
 * A live message must be later than the install, the connection to the memory server and the start of its session. If
 * one of those is well in the future, the clock was set back, so the message is marked as coming after it.
 */
export function noteIfClockWasSetBack({ now, config }: Draft, session: Session, message: Message): void {
  const latest = Math.max(config.installedAt, lastConnection(config)?.sendFrom ?? 0, session.about?.created ?? 0);
  if (latest > now + JUST_NOW_MS && Math.abs(now - message.created) < JUST_NOW_MS) message.after = latest;
}

/** The failed tool calls in these parts, by part id. */
export function failedCallsIn({ interpreter, info }: DraftEntry, parts: readonly SourcePart[]): Map<string, ToolCall> {
  const blocks = interpreter.blocks(info, parts);
  return new Map(
    blocks.flatMap((block) => (block.type === "tool" && block.call.failure ? [[block.id, block.call]] : [])),
  );
}

/** Events from before the install, and events in messages that a fork copied, are not logged. */
export const isWorthLogging = (draft: Draft, { sessionId, created }: Message): boolean =>
  created >= Math.max(draft.config.installedAt, draft.sessions.get(sessionId)?.about?.created ?? 0);

export function applySessionMetadata(draft: Draft, session: Session, { format, info, about }: SourceSession): void {
  if (!session.about) {
    const message = `Recording a session in ${about.directory || "an unknown project"}`;
    const { installedAt } = draft.config;
    const time = about.created >= installedAt ? about.created : about.updated;
    if (time >= installedAt) draft.logs.push({ code: "session.seen", sessionId: session.id, message, time });
    session.activeAt = session.last?.created ?? 0;
  }
  if (session.about && session.format && session.format !== format)
    noteOtherRevert(session, session.format, session.about);
  if (session.directory !== about.directory) noteMovedFrom(session, session.directory);
  for (const folder of about.otherFolders ?? []) noteMovedFrom(session, folder);
  session.format = format;
  session.info = info;
  session.about = about;
  session.parentId = about.parentId;
  session.directory = about.directory;
  session.activeAt = Math.max(session.activeAt, about.updated);
}
