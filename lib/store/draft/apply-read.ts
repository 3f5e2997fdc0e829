// Merging what was read (a listing, a page of messages, a file) on top of what is stored.

import { readError, type SessionInfo, updatedAt } from "../../sources/opencode-1/shapes";
import type { Page } from "../../transcript/changes";
import { mergeInfo, mergeParts } from "../../transcript/merge";
import { toolFailure } from "../../transcript/parts";
import type { Session } from "../../transcript/records";
import { advance } from "./apply-live";
import { type Draft, entryIn, sessionIn, touch } from "./draft";
import { logError, notePart, setInfo } from "./notes";

const DAY_MS = 86_400_000;

/** Takes a session's description from a request that began at `readAt`. */
export function applyInfo(draft: Draft, info: SessionInfo, readAt: number): Session {
  const session = sessionIn(draft, info.id);
  const ahead = session.info ? updatedAt(info) - updatedAt(session.info) : 1;
  const fresh = readAt > session.liveAt;
  if (ahead > 0 || (ahead === 0 && fresh)) setInfo(draft, session, info);
  if (fresh && session.deletedAt) {
    delete session.deletedAt;
    if (session.read) session.read = { at: 0, updated: 0, through: 0, count: 0 };
  }
  return session;
}

/** Reading a session runs its project's plugins, so one that has slept since before install is left alone. */
export function applyListed(draft: Draft, info: SessionInfo, engine: string, readAt: number): void {
  const dormant = updatedAt(info) < draft.config.installedAt;
  if (dormant && !draft.sessions.has(info.id)) return;
  const session = applyInfo(draft, info, readAt);
  if (session.deletedAt || (dormant && !session.read)) return;
  session.engine ??= engine;
  if (session.read?.updated !== updatedAt(info)) session.unreadSince ??= draft.now;
  if (session.unreadSince !== undefined && !session.busyOn) session.engine = engine;
}

/** `draft` holds the page's messages, and every other stored message in the stretch that it covers. */
export function applyPage(draft: Draft, page: Page): void {
  const session = sessionIn(draft, page.sessionId);
  const absent = new Map(draft.entries);
  const fromFile = page.source === "file";
  for (const { info, parts } of page.messages) {
    const known = draft.entries.has(info.id);
    const entry = entryIn(draft, session.id, info.id);
    const { message } = entry;
    absent.delete(info.id);
    if (message.sessionId !== session.id) continue;
    const stale = known && (fromFile || message.liveAt >= page.readAt);
    const hadError = message.info?.error !== undefined;
    const hadFailed = new Set(entry.parts.filter((part) => toolFailure(part.data)).map((part) => part.data.id));
    const newInfo = mergeInfo(entry, info, stale);
    const newParts = mergeParts(entry, parts, stale);
    if (message.removedAt && !stale) {
      delete message.removedAt;
      touch(entry);
    }
    if (!newInfo && !newParts) continue;
    entry.changed = "parts";
    if (fromFile && (!known || message.state !== "pending")) message.imported = true;
    // Something old that is met for the first time has been quiet since it was written.
    const old = !known && (fromFile || message.created < draft.now - DAY_MS);
    message.changedAt = old ? Math.min(message.created, draft.now) : draft.now;
    message.interrupted = old;
    advance(session, info.id, info.time.created, info.role);
    if (fromFile || message.created < Math.max(draft.config.installedAt, session.info?.time.created ?? 0)) continue;
    if (info.error && !hadError && message.liveAt === 0) logError(draft, session, info.id, readError(info.error));
    for (const data of parts) if (!hadFailed.has(data.id)) notePart(draft, message, data);
  }
  for (const entry of page.covers ? absent.values() : []) {
    if (entry.message.removedAt || entry.message.liveAt >= page.readAt) continue;
    entry.message.removedAt = draft.now;
    entry.changed = "parts";
  }
}
