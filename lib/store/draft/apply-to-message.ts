// Merging what an engine's stream tells of one message.

import type { MessageChange } from "../../transcript/changes";
import { notePresent } from "../../transcript/copies";
import { type Entry, touch } from "../../transcript/entry";
import { byPosition } from "../../transcript/ids";
import { appendDelta, mergeHead, mergePart } from "../../transcript/merge";
import { orderAfter } from "../../transcript/order";
import type { SourcePart } from "../../transcript/raw";
import { isAudible, type Session } from "../../transcript/records";
import { type Draft, entryIn, entryOf } from "./draft";
import { advance, failedCallsIn, isNews, markUnread, noteIfJustSaid } from "./notes";
import { noteErrorIn, noteFailedCall, noteProgress } from "./runs";

/** A change that stands by itself, whatever is stored. */
type Plain = Exclude<MessageChange, { kind: "message-amended" | "part-amended" | "messages-removed" }>;

/** Undefined if the change amends a record that we lack. */
function resolve(
  change: Exclude<MessageChange, { kind: "messages-removed" }>,
  session: Session,
  held?: Entry,
): Plain | undefined {
  if (change.kind === "message" && change.appended) {
    const order = held?.message.about ? held.message.order : orderAfter(session.last, change.head);
    return { ...change, head: { ...change.head, order } };
  }
  if (change.kind === "message-amended") {
    if (!held?.info || held.message.format !== change.format) return undefined;
    const { id, order, format } = held.message;
    const info = change.amend(held.info);
    return { ...change, kind: "message", head: { id, order, format, info, about: held.interpreter.message(info) } };
  }
  if (change.kind !== "part-amended") return change;
  const data = change.amend(held?.parts.find(({ id }) => id === change.partId)?.data);
  return data && { ...change, kind: "part", part: { id: change.partId, data } };
}

function putPart(draft: Draft, entry: Entry, incoming: SourcePart): boolean {
  const part = entry.parts.find(({ id }) => id === incoming.id);
  const hadFailed = part && failedCallsIn(entry, [part]).size > 0;
  if (part && !mergePart(entry, part, incoming.data, false)) return false;
  if (!part) entry.parts.push({ ...incoming });
  if (!hadFailed)
    for (const call of failedCallsIn(entry, [incoming]).values()) noteFailedCall(draft, entry.message, call);
  return true;
}

function changeMessage(draft: Draft, entry: Entry, change: Plain, engine: string): boolean {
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
 * `draft` holds every message from the first on. Those of another format go too only if the first is one: the engine
 * has then gone back into history that it took over. Otherwise they were written beside it.
 */
function removeFrom(draft: Draft, { message: first }: Entry, format: string): void {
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

function applyPlain(draft: Draft, session: Session, change: Plain, engine: string): void {
  if (change.kind.endsWith("removed") && !entryOf(draft, session.id, change.messageId)) return;
  const entry = entryIn(draft, [session.id, change.messageId], change.format);
  const isNew = !entry?.message.about;
  if (!entry || !changeMessage(draft, entry, change, engine)) return;
  const { message } = entry;
  if (change.kind === "delta" && message.unfinished) touch(entry);
  else entry.changed = "body";
  message.liveAt = draft.now;
  // An engine may send old prompts again with a summary of their turn, which is no reason to wait for them again.
  if (change.kind !== "message" || change.head.about.role !== "user") message.changedAt = draft.now;
  message.interrupted &&= false;
  noteProgress(session, message, change.kind === "part");
  if (change.kind !== "message") return;
  if (isNew) noteIfJustSaid(draft, session, message);
  advance(session, message);
  // Whatever told of its error came before the message was known, so `advance` has just taken that for overcome.
  const error = isNew && isAudible(message) && isNews(draft, message) ? message.about?.error : undefined;
  if (error) noteErrorIn(draft, session, message.id, error);
  // Another engine's deletion of its own copy does not end a session that goes on here.
  if (session.deletedIn && !session.deletedIn.includes(change.format)) notePresent(session, change.format);
}

export function applyToMessage(draft: Draft, session: Session, given: MessageChange, engine: string): void {
  const held = entryOf(draft, session.id, given.messageId);
  const change = given.kind === "messages-removed" ? undefined : resolve(given, session, held);
  if (change) applyPlain(draft, session, change, engine);
  else if (given.kind === "messages-removed" && held) removeFrom(draft, held, given.format);
  else markUnread(draft, session);
}
