// After the clock is set back, stored times lie in the future, and whatever waits for them would stall. This file moves
// them back. The agents' own times, and the times that decide what stays local, are not changed.

import { markRowChanged } from "../../transcript/draft-entry";
import type { Session } from "../../transcript/session";
import type { Database } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { changeMeta, deleteMeta, getMeta, readConfig, readMemoryStatus, setMeta } from "../core/meta";
import { retryNow } from "../delivery/outbox";
import { edit, scopeOf } from "./edit";

export const CLOCK_TOLERANCE_MS = 2000;

/** Whether the clock was set back while the background was not running, or an earlier adjustment was interrupted. */
export async function hasTimesInFuture(db: Database, now: number): Promise<boolean> {
  const [rewinding, session, engines, { checkAt }, { settings }] = await Promise.all([
    getMeta(db, "rewinding"),
    db.sessions.orderBy("savedAt").last(),
    db.engines.toArray(),
    readMemoryStatus(db),
    readConfig(db),
  ]);
  const times = [session?.savedAt, ...engines.map(({ heardAt }) => heardAt), checkAt - settings.delays.catchUpMs];
  return !!rewinding || times.some((time = 0) => time > now + CLOCK_TOLERANCE_MS);
}

/** Sets any of these fields that is later than `now` to `now`. Returns whether there was one. */
function clamp<Key extends string>(
  row: Partial<Record<Key, number>> | undefined,
  now: number,
  ...keys: Key[]
): boolean {
  const ahead = keys.filter((key) => (row?.[key] ?? 0) > now);
  for (const key of ahead) if (row) row[key] = now;
  return ahead.length > 0;
}

function clampSession(session: Session, now: number): boolean {
  const timed = [session.wish, session.readRetry, session.read, ...(session.otherReads ?? [])];
  const own = clamp(session, now, "savedAt", "liveAt", "unreadSince", "unreadAt", "unflushedAt");
  return [own, ...timed.map((row) => clamp(row, now, "at"))].some(Boolean);
}

export async function adjustForClockSetBack(db: Database, now: number): Promise<void> {
  await setMeta(db, "rewinding", true);
  await changeMeta(db, "memory", (status) => status && { ...status, checkAt: 0 });
  await db.engines.toCollection().modify((status) => void clamp(status, now, "heardAt", "listedThrough"));
  await db.commits.where("checkAt").above(now).modify({ checkAt: now });
  await Promise.all([retryNow(db), deleteMeta(db, "auditedAt"), deleteMeta(db, "pruned")]);
  await changeMeta(db, "vault", (state) => state && { ...state, lookedAt: Math.min(state.lookedAt, now) });
  for (const seen of await db.sessions.toArray()) {
    if (!clampSession(seen, now) && seen.counts.pending === 0) continue;
    const ahead = (await messagesOf(db, seen.id)).filter((message) => clamp(message, now, "changedAt", "liveAt"));
    await edit(
      db,
      scopeOf(
        seen.id,
        ahead.map(({ id }) => id),
      ),
      now,
      (draft) => {
        for (const session of draft.sessions.values()) clampSession(session, now);
        for (const entry of draft.entries.values())
          if (clamp(entry.message, now, "changedAt", "liveAt")) markRowChanged(entry);
      },
    );
  }
  await deleteMeta(db, "rewinding");
}
