// Merging what was read (a listing, a page of messages, a file) on top of what is stored.

import type { Page } from "../../transcript/changes";
import { touch } from "../../transcript/entry";
import { mergeHead, mergeParts } from "../../transcript/merge";
import type { SourceMessage, SourceSession } from "../../transcript/raw";
import type { Session } from "../../transcript/records";
import { advance } from "./apply-live";
import { type Draft, entryIn, entryOf, sessionIn } from "./draft";
import { describeSession, failedCallsIn, isNews, logError, noteFailedCall } from "./notes";

const DAY_MS = 86_400_000;

/** Takes a session's description from a request that began at `readAt`. */
export function applySession(draft: Draft, incoming: SourceSession, readAt: number): Session {
  const session = sessionIn(draft, incoming.id);
  const ahead = session.about ? incoming.about.updated - session.about.updated : 1;
  const fresh = readAt > session.liveAt;
  if (ahead > 0 || (ahead === 0 && fresh)) describeSession(draft, session, incoming);
  if (fresh && session.deletedAt) {
    delete session.deletedAt;
    if (session.read) session.read = { at: 0, updated: 0, through: 0, count: 0 };
  }
  return session;
}

/** Reading a session can run its project's plugins, so one that has slept since before install is left alone. */
export function applyListed(draft: Draft, listed: SourceSession, engine: string, readAt: number): void {
  const dormant = listed.about.updated < draft.config.installedAt;
  if (dormant && !draft.sessions.has(listed.id)) return;
  const session = applySession(draft, listed, readAt);
  if (session.deletedAt || (dormant && !session.read)) return;
  session.engine ??= engine;
  if (session.read?.updated !== listed.about.updated) session.unreadSince ??= draft.now;
  if (session.unreadSince !== undefined && !session.busyOn) session.engine = engine;
}

function applyMessage(draft: Draft, session: Session, incoming: SourceMessage, page: Page): void {
  const known = entryOf(draft, session.id, incoming.id) !== undefined;
  const entry = entryIn(draft, [session.id, incoming.id], incoming.format);
  if (!entry) return;
  const { message } = entry;
  const fromFile = page.source === "file";
  const stale = known && (fromFile || message.liveAt >= page.readAt);
  const hadError = message.about?.error !== undefined;
  const hadFailed = failedCallsIn(entry, entry.parts);
  const newHead = mergeHead(entry, incoming, stale);
  const newParts = mergeParts(entry, incoming.parts, stale);
  if (message.removedAt && !stale) {
    delete message.removedAt;
    touch(entry);
  }
  if (!newHead && !newParts) return;
  entry.changed = "body";
  if (fromFile && (!known || message.state !== "pending")) message.imported = true;
  // Something old that is met for the first time has been quiet since it was written.
  const old = !known && (fromFile || message.created < draft.now - DAY_MS);
  message.changedAt = old ? Math.min(message.created, draft.now) : draft.now;
  message.interrupted = old;
  advance(session, message);

  if (fromFile || !isNews(draft, message)) return;
  const { error } = incoming.about;
  if (error && !hadError && message.liveAt === 0) logError(draft, session, message.id, error);
  for (const [id, call] of failedCallsIn(entry, incoming.parts))
    if (!hadFailed.has(id)) noteFailedCall(draft, message, call);
}

/** `draft` holds the page's messages, and every other stored message in the stretch that it covers. */
export function applyPage(draft: Draft, page: Page): void {
  const session = sessionIn(draft, page.sessionId);
  for (const incoming of page.messages) applyMessage(draft, session, incoming, page);
  const listed = new Set(page.messages.map(({ id }) => id));
  for (const entry of draft.entries.values()) {
    const { message } = entry;
    // A message's absence counts only in the kind of engine that wrote it.
    const absent = message.format === page.covers?.format && !listed.has(message.id);
    if (!absent || message.removedAt || message.liveAt >= page.readAt) continue;
    message.removedAt = draft.now;
    entry.changed = "body";
  }
}
