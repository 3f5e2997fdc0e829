import type { SessionId } from "../../transcript/ids";
import { isTakenBack } from "../../transcript/session";
import type { Database } from "../core/database";
import { descendantsOf, getSession, getSessions } from "../core/sessions";
import { editSessions } from "../edit/edit";

/**
 * Keeps sessions local while they are taken back, along with their forks and subagents. `undoKeepingLocal` reverses it.
 */
export async function keepLocalToTakeBack(db: Database, ids: SessionId[], now: number): Promise<void> {
  await editSessions(db, await descendantsOf(db, ...ids), now, (session) => {
    const { id, keepLocal } = session;
    session.beforeTakeBack = { keepLocal: (session.beforeTakeBack ?? session).keepLocal, at: now };
    session.keepLocal = ids.includes(id) || (keepLocal ?? true);
  });
}

/** Restores `keepLocal` after a take-back is cancelled. A session stays local if another of its origins is local. */
export async function undoKeepingLocal(db: Database, id: SessionId, now: number): Promise<void> {
  const before = (await getSession(db, id))?.beforeTakeBack;
  if (!before) return;
  for (const memberId of await descendantsOf(db, id)) {
    const member = await getSession(db, memberId);
    if (!member || isTakenBack(member) || member.withdrawing?.kind === "take back") continue;
    // A session that was created during the take-back only inherited `keepLocal`.
    const isNewer = !member.beforeTakeBack && !before.keepLocal && (member.about?.created ?? 0) > before.at;
    const { keepLocal } = member.beforeTakeBack ?? (isNewer ? { keepLocal: undefined } : member);
    // Two sessions can each count as the other's origin.
    const origins = await getSessions(db, member.origins ?? []);
    const inherits = origins.some(
      (origin) => origin.keepLocal && !(origin.beforeTakeBack && origin.origins?.includes(memberId)),
    );
    await editSessions(db, [memberId], now, (session) => {
      session.keepLocal = keepLocal ?? (inherits || undefined);
      session.beforeTakeBack = undefined;
    });
  }
}

/** Keeps the forks and subagents of these sessions local too, except those that the user has allowed to be sent. */
export async function keepDescendantsLocal(db: Database, ids: SessionId[], now: number): Promise<void> {
  await editSessions(db, await descendantsOf(db, ...ids), now, (session) => {
    session.keepLocal ??= true;
  });
}

/** A finished take-back cannot be cancelled, so the saved values are no longer needed. */
export async function clearBeforeTakeBack(db: Database, id: SessionId, now: number): Promise<void> {
  await editSessions(db, await descendantsOf(db, id), now, (session) => (session.beforeTakeBack = undefined));
}
