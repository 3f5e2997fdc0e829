// Writing what the engine said.

import { describe } from "../connection/failure";
import type { LogEntry } from "../log/codes";
import type { LiveChange, Page } from "../transcript/changes";
import { markGapped } from "../transcript/merge";
import { BY_POSITION, type Database, startingWith } from "./database";
import { applyLive, isAboutMessage } from "./draft/apply-live";
import { applyPage } from "./draft/apply-read";
import { edit, transact } from "./edit";
import { unfinishedMessages } from "./messages";

export function recordLive(
  db: Database,
  changes: readonly LiveChange[],
  engine: string,
  now: number,
): Promise<LogEntry[]> {
  const ofMessages = changes.filter(isAboutMessage);
  const appendOnly = new Set(ofMessages.map((change) => change.messageId));
  const messageIds = [...appendOnly];
  for (const change of ofMessages) if (change.kind !== "delta") appendOnly.delete(change.messageId);
  const scope = { sessionIds: changes.map((change) => change.sessionId), messageIds, parts: true, appendOnly };
  return edit(db, scope, now, (draft) => {
    for (const change of changes) {
      try {
        applyLive(draft, change, engine);
      } catch (error) {
        const message = `A ${change.kind} event could not be applied: ${describe(error)}`;
        draft.logs.push({ code: "stream.malformed", sessionId: change.sessionId, message });
      }
    }
  });
}

/** Leaves out ids that are surely new. A page's ids lie close together, so one look at their range saves a request each. */
async function maybeStored(db: Database, ids: string[]): Promise<string[]> {
  const sorted = ids.toSorted();
  if (sorted.length === 0) return ids;
  const stored = new Set(
    await db.messages.where(":id").between(sorted[0], sorted.at(-1), true, true).limit(ids.length).primaryKeys(),
  );
  return stored.size < ids.length ? ids.filter((id) => stored.has(id)) : ids;
}

/** Calls `onLoaded` once the stored rows are read, and only the writing is left. */
export function recordPage(db: Database, page: Page, now: number, onLoaded?: () => void): Promise<LogEntry[]> {
  const { sessionId, covers } = page;
  const [first, last] = startingWith(sessionId);
  const from = covers?.from ? [sessionId, covers.from.created, covers.from.id] : first;
  const before = covers?.before ? [sessionId, covers.before.created, covers.before.id] : last;
  const ids = page.messages.map(({ info }) => info.id);
  return transact(db, async () => {
    const [covered, listed] = await Promise.all([
      covers ? db.messages.where(BY_POSITION).between(from, before).primaryKeys() : [],
      maybeStored(db, ids),
    ]);
    const messageIds = [...covered, ...listed];
    return edit(
      db,
      { sessionIds: [sessionId], messageIds, parts: true, revives: page.source === "file" },
      now,
      (draft) => {
        onLoaded?.();
        applyPage(draft, page);
      },
    );
  });
}

/** After a break in an engine's stream: what it was streaming may have a hole, and "busy" is no longer known. */
export function recordBreak(db: Database, engine: string, now: number): Promise<LogEntry[]> {
  return transact(db, async () => {
    const [unfinished, busy] = await Promise.all([
      unfinishedMessages(db),
      db.sessions.where("busyOn").equals(engine).primaryKeys(),
    ]);
    const sessionIds = [...busy, ...unfinished.map((message) => message.sessionId)];
    return edit(db, { sessionIds, messageIds: unfinished.map((message) => message.id), parts: true }, now, (draft) => {
      for (const entry of draft.entries.values()) {
        if (draft.sessions.get(entry.message.sessionId)?.engine === engine) markGapped(entry);
      }
      for (const session of draft.sessions.values()) {
        if (session.busyOn !== engine) continue;
        session.busyOn = undefined;
        session.retrying = false;
      }
    });
  });
}
