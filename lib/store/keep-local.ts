import type { SessionId } from "../transcript/ids";
import { isTakenBack } from "../transcript/records";
import type { Database } from "./database";
import { editSessions } from "./edit";
import { getSession, getSessions, offspringOf } from "./sessions";

/** Keeps sessions local as they are taken back, with all that came from them, in a way that can be undone. */
export async function keepLocalToTakeBack(db: Database, ids: SessionId[], now: number): Promise<void> {
  await editSessions(db, await offspringOf(db, ...ids), now, (session) => {
    const { id, keepLocal } = session;
    session.beforeTakeBack = { keepLocal: (session.beforeTakeBack ?? session).keepLocal, at: now };
    session.keepLocal = ids.includes(id) || (keepLocal ?? true);
  });
}

/** Undoes that for a take-back that was cancelled. A session stays local if another that it came from is. */
export async function undoKeepingLocal(db: Database, id: SessionId, now: number): Promise<void> {
  const before = (await getSession(db, id))?.beforeTakeBack;
  if (!before) return;
  for (const memberId of await offspringOf(db, id)) {
    const member = await getSession(db, memberId);
    if (!member || isTakenBack(member) || member.withdrawing?.kind === "take back") continue;
    // One that was made meanwhile has only inherited it.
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

/** Keeps the forks and subagents of these sessions local with them, less those that the user has let go. */
export async function keepOffspringLocal(db: Database, ids: SessionId[], now: number): Promise<void> {
  await editSessions(db, await offspringOf(db, ...ids), now, (session) => {
    session.keepLocal ??= true;
  });
}

/** A take-back that is done can no longer be cancelled. */
export async function forgetBeforeTakeBack(db: Database, id: SessionId, now: number): Promise<void> {
  await editSessions(db, await offspringOf(db, id), now, (session) => (session.beforeTakeBack = undefined));
}
