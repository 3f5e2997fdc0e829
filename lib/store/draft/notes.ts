// What the engine's news leaves behind, apart from messages: incidents, log entries, and notes on the session's row.

import { lastConnection } from "../../settings/settings";
import type { ToolCall } from "../../transcript/blocks";
import { noteOtherRevert } from "../../transcript/copies";
import { digest } from "../../transcript/digest";
import type { Entry } from "../../transcript/entry";
import { byPosition, type Position } from "../../transcript/ids";
import type { SourcePart, SourceSession } from "../../transcript/raw";
import { type Incident, isAudible, type Message, noteMovedFrom, type Session } from "../../transcript/records";
import type { Draft } from "./draft";

/** One incident for each message and `key`, however often the engine repeats itself. */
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

export function noteUnexplained(draft: Draft, session: Session, type: string, text: string): void {
  countIncident(draft, session, "unknown", digest(type), text);
}

export function markUnread(draft: Draft, session: Session): void {
  if (session.deletedAt) return;
  session.unreadSince ??= draft.now;
  session.unreadAt = draft.now;
}

/** Keeps a session's newest message and answer up to date. */
export function advance(session: Session, message: Message): void {
  if (!isAudible(message)) return;
  const { id, order, created, about } = message;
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
 * A message that is recorded as it is said comes after the install, the connecting and the start of its session. Where
 * one of those lies well ahead of the clock, the clock has been set back, and the message's own time cannot show that.
 */
export function noteIfJustSaid({ now, config }: Draft, session: Session, message: Message): void {
  const latest = Math.max(config.installedAt, lastConnection(config)?.sendFrom ?? 0, session.about?.created ?? 0);
  if (latest > now + JUST_NOW_MS && Math.abs(now - message.created) < JUST_NOW_MS) message.after = latest;
}

/** By the id of their part. */
export function failedCallsIn({ interpreter, info }: Entry, parts: readonly SourcePart[]): Map<string, ToolCall> {
  const blocks = interpreter.blocks(info, parts);
  return new Map(
    blocks.flatMap((block) => (block.type === "tool" && block.call.failure ? [[block.id, block.call]] : [])),
  );
}

/** What happened before install, or was copied by a fork, is no news. */
export const isNews = (draft: Draft, { sessionId, created }: Message): boolean =>
  created >= Math.max(draft.config.installedAt, draft.sessions.get(sessionId)?.about?.created ?? 0);

export function describeSession(draft: Draft, session: Session, { format, info, about }: SourceSession): void {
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
