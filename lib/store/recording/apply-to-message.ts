// Merges an engine's live change to one message.

import type { MessageChange } from "../../transcript/changes";
import { type DraftEntry, markRowChanged } from "../../transcript/draft-entry";
import { notePresent } from "../../transcript/engine-formats";
import { byPosition } from "../../transcript/ids";
import { appendDelta, mergeHead, mergePart } from "../../transcript/merge";
import { isVisible } from "../../transcript/message";
import { orderAfter } from "../../transcript/order";
import type { SourcePart } from "../../transcript/raw";
import type { Session } from "../../transcript/session";
import { type Draft, ensureEntry, findEntry } from "../edit/draft";
import { noteFailedCall, noteMessageError, noteProgress } from "./runs";
import { failedCallsIn, isWorthLogging, markUnread, noteIfClockWasSetBack, updateLastMessage } from "./side-effects";

/** A change that can be applied without knowing the stored record. */
type SelfContainedChange = Exclude<MessageChange, { kind: "message-amended" | "part-amended" | "messages-removed" }>;

/** Turns an amendment into a self-contained change. Undefined if the record to amend is not stored. */
function resolveAmendment(
  change: Exclude<MessageChange, { kind: "messages-removed" }>,
  session: Session,
  stored?: DraftEntry,
): SelfContainedChange | undefined {
  if (change.kind === "message" && change.appended) {
    const order = stored?.message.about ? stored.message.order : orderAfter(session.last, change.head);
    return { ...change, head: { ...change.head, order } };
  }
  if (change.kind === "message-amended") {
    if (!stored?.info || stored.message.format !== change.format) return undefined;
    const { id, order, format } = stored.message;
    const info = change.amend(stored.info);
    return { ...change, kind: "message", head: { id, order, format, info, about: stored.interpreter.message(info) } };
  }
  if (change.kind !== "part-amended") return change;
  const data = change.amend(stored?.parts.find(({ id }) => id === change.partId)?.data);
  return data && { ...change, kind: "part", part: { id: change.partId, data } };
}

function putPart(draft: Draft, entry: DraftEntry, incoming: SourcePart): boolean {
  const part = entry.parts.find(({ id }) => id === incoming.id);
  const hadFailed = part && failedCallsIn(entry, [part]).size > 0;
  if (part && !mergePart(entry, part, incoming.data, false)) return false;
  if (!part) entry.parts.push({ ...incoming });
  if (!hadFailed)
    for (const call of failedCallsIn(entry, [incoming]).values()) noteFailedCall(draft, entry.message, call);
  return true;
}

function changeMessage(draft: Draft, entry: DraftEntry, change: SelfContainedChange, engine: string): boolean {
  switch (change.kind) {
    case "delta":
      return appendDelta(entry, change.partId, change.text, engine);
    case "message":
      return mergeHead(entry, change.head, false);
    case "message-removed":
      entry.message.removedAt ??= draft.now;
      return true;
    case "part-removed": {
      const part = entry.parts.find(({ id }) => id === change.partId);
      if (part) part.removed = true;
      return part !== undefined;
    }
    case "part":
      return putPart(draft, entry, change.part);
  }
}

/**
 * Marks `first` and all later messages as removed. `draft` must contain them. Messages of another format are removed
 * only if `first` has that format too, which means that the engine reverted into history that it had converted.
 */
function removeFrom(draft: Draft, { message: first }: DraftEntry, format: string): void {
  for (const entry of draft.entries.values()) {
    const { message } = entry;
    const isReached = message.sessionId === first.sessionId && byPosition(message, first) >= 0;
    if (!isReached || (message.format !== format && message.format !== first.format)) continue;
    message.removedAt ??= draft.now;
    if (message.format !== format) message.removedElsewhere = true;
    message.liveAt = draft.now;
    entry.changed = "body";
  }
}

function applySelfContained(draft: Draft, session: Session, change: SelfContainedChange, engine: string): void {
  if (change.kind.endsWith("removed") && !findEntry(draft, session.id, change.messageId)) return;
  const entry = ensureEntry(draft, [session.id, change.messageId], change.format);
  const isNew = !entry?.message.about;
  if (!entry || !changeMessage(draft, entry, change, engine)) return;
  const { message } = entry;
  if (change.kind === "delta" && message.unfinished) markRowChanged(entry);
  else entry.changed = "body";
  message.liveAt = draft.now;
  // An engine may resend old prompts with a summary of their turn. That must not restart their settling delay.
  if (change.kind !== "message" || change.head.about.role !== "user") message.changedAt = draft.now;
  message.interrupted &&= false;
  noteProgress(session, message, change.kind === "part");
  if (change.kind !== "message") return;
  if (isNew) noteIfClockWasSetBack(draft, session, message);
  updateLastMessage(session, message);
  // The error event arrived before the message, so `updateLastMessage` has just cleared it. Record it again.
  const error = isNew && isVisible(message) && isWorthLogging(draft, message) ? message.about?.error : undefined;
  if (error) noteMessageError(draft, session, message.id, error, message.about?.completed);
  // The session is active in this engine, so a deletion in an engine of another format no longer counts.
  if (session.deletedIn && !session.deletedIn.includes(change.format)) notePresent(session, change.format);
}

export function applyToMessage(draft: Draft, session: Session, given: MessageChange, engine: string): void {
  const stored = findEntry(draft, session.id, given.messageId);
  const change = given.kind === "messages-removed" ? undefined : resolveAmendment(given, session, stored);
  if (change) applySelfContained(draft, session, change, engine);
  else if (given.kind === "messages-removed" && stored) removeFrom(draft, stored, given.format);
  else markUnread(draft, session);
}
