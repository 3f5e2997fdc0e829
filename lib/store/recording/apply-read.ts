// Merges data that was read (a session list, a page of messages or a file) into the stored data.

import { sourceOf } from "../../sources/registry";
import type { MessagePage } from "../../transcript/changes";
import { type DraftEntry, markRowChanged } from "../../transcript/draft-entry";
import { lastReadInFormat, mayHaveUnreadChanges, noteOtherRevert, notePresent } from "../../transcript/engine-formats";
import { changeFormat, extraTextLength, mergeHead, mergeParts } from "../../transcript/merge";
import { isVisible } from "../../transcript/message";
import type { SourceMessage, SourceSession } from "../../transcript/raw";
import type { Session } from "../../transcript/session";
import { type Draft, ensureEntry, ensureSession, findEntry } from "../edit/draft";
import { addErrorIncident, noteFailedCall, noteMessageError, noteRunError } from "./runs";
import {
  applySessionMetadata,
  failedCallsIn,
  isWorthLogging,
  noteIfClockWasSetBack,
  updateLastMessage,
} from "./side-effects";

const DAY_MS = 86_400_000;

/**
 * Applies a session's metadata from a request that began at `readAt`. If engines of two formats report the same
 * `updated` time, a session list does not switch the stored format, or the two would alternate forever.
 */
export function applySession(draft: Draft, incoming: SourceSession, readAt: number, listed = false): Session {
  const session = ensureSession(draft, incoming.id);
  const ahead = session.about ? incoming.about.updated - session.about.updated : 1;
  const fresh = readAt > session.liveAt;
  // The engine that deleted the session must not be asked about it again.
  if (fresh && notePresent(session, incoming.format)) session.engine = undefined;
  const winsTie = fresh && (!listed || session.format === incoming.format);
  if (ahead > 0 || (ahead === 0 && winsTie)) applySessionMetadata(draft, session, incoming);
  else if (session.format !== incoming.format && (fresh || !session.otherRevert))
    noteOtherRevert(session, incoming.format, incoming.about);
  return session;
}

/**
 * Applies one row of an engine's session list. Reading a session can run its project's plugins, so a session with no
 * activity since the install is not read.
 */
export function applyListed(
  draft: Draft,
  listed: SourceSession,
  engine: string,
  readAt: number,
  enginesUp: ReadonlySet<string>,
): void {
  const isFromBeforeInstall = listed.about.updated < draft.config.installedAt;
  if (isFromBeforeInstall && !draft.sessions.has(listed.id)) return;
  const session = applySession(draft, listed, readAt, true);
  if (session.deletedAt || (isFromBeforeInstall && !session.read)) return;
  session.engine ??= engine;
  const isUp = enginesUp.has(session.engine);
  const hasChanges = mayHaveUnreadChanges(session, listed.format, listed.about.updated, isFromBeforeInstall || isUp);
  const completedRead = lastReadInFormat(session, listed.format);
  if (hasChanges) session.unreadSince ??= draft.now;
  if (hasChanges && completedRead) Object.assign(completedRead, { outdated: true, engine });
  // Reading the session from one engine does not show what an engine of another format has.
  const shouldReadHere =
    hasChanges || !isUp || (completedRead !== undefined && !session.otherReads && session.format === listed.format);
  if (session.unreadSince !== undefined && !session.busyOn && shouldReadHere) session.engine = engine;
}

/**
 * Whether the stored message is unfinished, and its version in another format is finished and has at least as much
 * text.
 */
function completesInOtherFormat(incoming: SourceMessage, stored: DraftEntry): boolean {
  if (stored.message.format === incoming.format || stored.message.about?.whole || !incoming.about.whole) return false;
  return extraTextLength(stored, sourceOf(incoming.format).interpreter, incoming.parts) >= 0;
}

function applyMessage(draft: Draft, session: Session, incoming: SourceMessage, page: MessagePage): void {
  const stored = findEntry(draft, session.id, incoming.id);
  const known = stored !== undefined;
  const origin = incoming.splitFrom && findEntry(draft, session.id, incoming.splitFrom);
  if (origin && origin.message.format !== incoming.format) return;
  if (stored && completesInOtherFormat(incoming, stored))
    changeFormat(stored, incoming.format, sourceOf(incoming.format).interpreter);
  const entry = ensureEntry(draft, [session.id, incoming.id], incoming.format);
  if (!entry) return;
  const { message } = entry;
  const fromFile = page.source === "file";
  const stale = known && !page.isMerged && (fromFile || message.liveAt >= page.readAt);
  const hadError = message.about?.error !== undefined;
  const hadFailed = failedCallsIn(entry, entry.parts);
  const newHead = mergeHead(entry, incoming, stale);
  const newParts = mergeParts(entry, incoming.parts, stale);
  if (message.removedAt && !stale && !message.removedElsewhere) {
    delete message.removedAt;
    markRowChanged(entry);
  }
  if (!newHead && !newParts) return;
  entry.changed = "body";
  if (fromFile && (!known || message.state !== "pending")) message.imported = true;
  // An old message that is seen for the first time has not changed since it was written.
  const old = !known && (fromFile || message.created < draft.now - DAY_MS);
  message.changedAt = old ? Math.min(message.created, draft.now) : draft.now;
  // Reading a file again may add metadata to an interrupted message, which does not mean that it has resumed.
  message.interrupted = old || (page.isMerged && !newParts && message.interrupted) || false;
  if (!known && !fromFile) entry.quietSince = Math.min(incoming.about.completed ?? message.created, draft.now);
  if (!known && !fromFile) noteIfClockWasSetBack(draft, session, message);
  updateLastMessage(session, message);

  if (fromFile || !isWorthLogging(draft, message) || !isVisible(message)) return;
  const { error, completed = message.created } = message.about ?? {};
  if (error && !hadError) noteMessageError(draft, session, message.id, error, completed);
  for (const [id, call] of failedCallsIn(entry, incoming.parts)) {
    if (!hadFailed.has(id)) noteFailedCall(draft, message, call, call.startedAt ?? completed);
  }
}

/** A run can fail before it has an answer to carry the error. The error then appears only in the run's end marker. */
function noteEnding(
  draft: Draft,
  session: Session,
  end: SourceMessage,
  previous: SourceMessage,
  page: MessagePage,
): void {
  const { error } = end.about;
  const message = findEntry(draft, session.id, previous.id)?.message;
  if (!error || !message || error.message === previous.about.error?.message) return;
  addErrorIncident(draft, session, error, previous.id);
  if (page.source === "engine" && isWorthLogging(draft, message))
    noteRunError(draft, session, previous.id, error, end.about.created);
}

/** `draft` must contain the page's stored messages, and the stored messages in its `covers` range that it lacks. */
export function applyPage(draft: Draft, page: MessagePage): void {
  const session = ensureSession(draft, page.sessionId);
  let previous: SourceMessage | undefined;
  for (const incoming of page.messages) {
    const isNew = !findEntry(draft, session.id, incoming.id);
    applyMessage(draft, session, incoming, page);
    if (isVisible(incoming)) previous = incoming;
    else if (isNew && previous) noteEnding(draft, session, incoming, previous, page);
  }
  const [oldest] = page.messages;
  // If the read fails here, the next read must not stop when it reaches these messages.
  const completedRead = page.more && oldest && lastReadInFormat(session, oldest.format);
  if (completedRead) completedRead.through = Math.min(completedRead.through, oldest.order);
  for (const entry of draft.entries.values()) {
    const { message } = entry;
    // A missing message counts as removed only if the engine has the message's format.
    const absent = message.format === page.covers?.format && !page.covers.ids.has(message.id);
    // The stream or another read may have stored the message after this read began.
    const isNewer = Math.max(message.liveAt, message.changedAt) >= page.readAt;
    if (!absent || message.removedAt || isNewer) continue;
    message.removedAt = draft.now;
    entry.changed = "body";
  }
}
