// Merging what was read (a listing, a page of messages, a file) on top of what is stored.

import { sourceOf } from "../../sources/registry";
import type { Page } from "../../transcript/changes";
import { mayHoldNews, noteOtherRevert, notePresent, readIn } from "../../transcript/copies";
import { type Entry, touch } from "../../transcript/entry";
import { changeFormat, mergeHead, mergeParts, textGained } from "../../transcript/merge";
import type { SourceMessage, SourceSession } from "../../transcript/raw";
import { isAudible, type Session } from "../../transcript/records";
import { type Draft, entryIn, entryOf, sessionIn } from "./draft";
import { advance, describeSession, failedCallsIn, isNews, noteIfJustSaid } from "./notes";
import { keepError, noteErrorIn, noteFailedCall, noteRunError } from "./runs";

const DAY_MS = 86_400_000;

/**
 * Takes a session's description from a request that began at `readAt`. If engines of two formats give the same time of
 * update, a listing does not change which is kept, or they would take turns.
 */
export function applySession(draft: Draft, incoming: SourceSession, readAt: number, listed = false): Session {
  const session = sessionIn(draft, incoming.id);
  const ahead = session.about ? incoming.about.updated - session.about.updated : 1;
  const fresh = readAt > session.liveAt;
  // The engine that deleted it is not the one to ask about it any more.
  if (fresh && notePresent(session, incoming.format)) session.engine = undefined;
  const winsTie = fresh && (!listed || session.format === incoming.format);
  if (ahead > 0 || (ahead === 0 && winsTie)) describeSession(draft, session, incoming);
  else if (session.format !== incoming.format && (fresh || !session.otherRevert))
    noteOtherRevert(session, incoming.format, incoming.about);
  return session;
}

/** Reading a session can run its project's plugins, so one that has slept since before install is left alone. */
export function applyListed(
  draft: Draft,
  listed: SourceSession,
  engine: string,
  readAt: number,
  enginesUp: ReadonlySet<string>,
): void {
  const dormant = listed.about.updated < draft.config.installedAt;
  if (dormant && !draft.sessions.has(listed.id)) return;
  const session = applySession(draft, listed, readAt, true);
  if (session.deletedAt || (dormant && !session.read)) return;
  session.engine ??= engine;
  const isUp = enginesUp.has(session.engine);
  const hasNews = mayHoldNews(session, listed.format, listed.about.updated, dormant || isUp);
  const reading = readIn(session, listed.format);
  if (hasNews) session.unreadSince ??= draft.now;
  if (hasNews && reading) Object.assign(reading, { outdated: true, engine });
  // A doubt about one copy is not settled by reading another.
  const mayAnswer =
    hasNews || !isUp || (reading !== undefined && !session.otherReads && session.format === listed.format);
  if (session.unreadSince !== undefined && !session.busyOn && mayAnswer) session.engine = engine;
}

/** Whether we hold only the start of a message, and a copy in another format has no less text, and its end. */
function completes(incoming: SourceMessage, held: Entry): boolean {
  if (held.message.format === incoming.format || held.message.about?.whole || !incoming.about.whole) return false;
  return textGained(held, sourceOf(incoming.format).interpreter, incoming.parts) >= 0;
}

function applyMessage(draft: Draft, session: Session, incoming: SourceMessage, page: Page): void {
  const held = entryOf(draft, session.id, incoming.id);
  const known = held !== undefined;
  const origin = incoming.splitFrom && entryOf(draft, session.id, incoming.splitFrom);
  if (origin && origin.message.format !== incoming.format) return;
  if (held && completes(incoming, held)) changeFormat(held, incoming.format, sourceOf(incoming.format).interpreter);
  const entry = entryIn(draft, [session.id, incoming.id], incoming.format);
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
    touch(entry);
  }
  if (!newHead && !newParts) return;
  entry.changed = "body";
  if (fromFile && (!known || message.state !== "pending")) message.imported = true;
  // Something old that is met for the first time has been quiet since it was written.
  const old = !known && (fromFile || message.created < draft.now - DAY_MS);
  message.changedAt = old ? Math.min(message.created, draft.now) : draft.now;
  // A file that is read again may tell more about a message, without its having gone on.
  message.interrupted = old || (page.isMerged && !newParts && message.interrupted) || false;
  if (!known && !fromFile) entry.quietSince = Math.min(incoming.about.completed ?? message.created, draft.now);
  if (!known && !fromFile) noteIfJustSaid(draft, session, message);
  advance(session, message);

  if (fromFile || !isNews(draft, message) || !isAudible(message)) return;
  const { error, completed = message.created } = message.about ?? {};
  if (error && !hadError) noteErrorIn(draft, session, message.id, error, completed);
  for (const [id, call] of failedCallsIn(entry, incoming.parts)) {
    const endedAt = (call.startedAt ?? completed) + (call.durationMs ?? 0);
    if (!hadFailed.has(id)) noteFailedCall(draft, message, call, endedAt);
  }
}

/** A run can fail before it has an answer to hold the error, which then shows only in the mark of its end. */
function noteEnding(draft: Draft, session: Session, end: SourceMessage, previous: SourceMessage, page: Page): void {
  const { error } = end.about;
  const message = entryOf(draft, session.id, previous.id)?.message;
  if (!error || !message || error.message === previous.about.error?.message) return;
  keepError(draft, session, error, previous.id);
  if (page.source === "engine" && isNews(draft, message))
    noteRunError(draft, session, previous.id, error, end.about.created);
}

/** `draft` holds the page's messages, and the stored ones that are absent from the stretch that it covers. */
export function applyPage(draft: Draft, page: Page): void {
  const session = sessionIn(draft, page.sessionId);
  let previous: SourceMessage | undefined;
  for (const incoming of page.messages) {
    const isNew = !entryOf(draft, session.id, incoming.id);
    applyMessage(draft, session, incoming, page);
    if (isAudible(incoming)) previous = incoming;
    else if (isNew && previous) noteEnding(draft, session, incoming, previous, page);
  }
  const [oldest] = page.messages;
  // Should the read break off here, the next one must not take these messages for its end.
  const reading = page.more && oldest && readIn(session, oldest.format);
  if (reading) reading.through = Math.min(reading.through, oldest.order);
  for (const entry of draft.entries.values()) {
    const { message } = entry;
    // A message's absence counts only in the kind of engine that wrote it.
    const absent = message.format === page.covers?.format && !page.covers.ids.has(message.id);
    // The stream, or another read, may have brought it since this one began.
    const isNewer = Math.max(message.liveAt, message.changedAt) >= page.readAt;
    if (!absent || message.removedAt || isNewer) continue;
    message.removedAt = draft.now;
    entry.changed = "body";
  }
}
