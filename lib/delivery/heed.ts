// Acting on what another install has taken back or replaced.

import { type Lease, noteOn, readLease } from "../alignment/lease";
import { isNews } from "../alignment/withdrawal";
import type { Destination } from "../destinations/destination";
import { forgetBeforeTakeBack, keepLocalToTakeBack, undoKeepingLocal } from "../store/keep-local";
import { getMeta, setMeta } from "../store/meta";
import { ancestryOf, getSessions } from "../store/sessions";
import { heedWithdrawal } from "../store/withdrawals";
import { canonical, digest } from "../transcript/digest";
import { isSessionId, type SessionId } from "../transcript/ids";
import { isTakenBack, type Session, type Withdrawal } from "../transcript/records";
import type { DeliveryContext } from "./context";
import type { Turn } from "./turns";

/** For whoever does not have the turn. */
export const readNoteOn = async (server: Destination, id: SessionId): Promise<Withdrawal | undefined> =>
  noteOn(readLease(await server.note.read()), id);

/** Resolves with whether the note was news. The caller holds the session's lock. */
export async function heed(
  ctx: DeliveryContext,
  destination: string,
  session: Session,
  note: Withdrawal | undefined,
): Promise<boolean> {
  if (!isNews(session, note)) return false;
  const sessionId = session.id;
  const isNewlyLocal = note.kind === "take back" && !isTakenBack(session);
  if (isNewlyLocal) await keepLocalToTakeBack(ctx.db, [sessionId], ctx.now());
  await heedWithdrawal(ctx.db, destination, sessionId, note, ctx.now());
  if (note.cancelled) await undoKeepingLocal(ctx.db, sessionId, ctx.now());
  else if (note.done && note.kind === "take back") await forgetBeforeTakeBack(ctx.db, sessionId, ctx.now());
  if (isNewlyLocal)
    ctx.log({
      code: "session.taken-back",
      sessionId,
      message: "Taken back from another browser, and local from now on",
    });
  if (note.kind === "replace" && note.done)
    ctx.log({
      code: "session.replaced",
      sessionId,
      message: "Another browser has dealt with it on the server; verifying",
    });
  return true;
}

/**
 * Keeps a session local if another install has taken back one that it came from, which need not be recorded here.
 * Resolves with whether it did. The user's own word on the session goes first.
 */
export async function heedNotesOnOrigins(ctx: DeliveryContext, session: Session, turn: Turn): Promise<boolean> {
  const ancestors = session.keepLocal === undefined ? await ancestryOf(ctx.db, session) : [];
  const takenBack = ancestors
    .map(({ id }) => id)
    .filter((id) => turn.noteOn(id)?.kind === "take back" && !turn.noteOn(id)?.cancelled);
  if (takenBack.length > 0) await keepLocalToTakeBack(ctx.db, takenBack, ctx.now());
  return takenBack.length > 0;
}

/** Lists the sessions whose notes are news, for the auditor. Resolves with whether there are any. */
export async function noteWithdrawals(
  { db }: DeliveryContext,
  destination: string,
  notes: Lease["withdrawn"],
): Promise<boolean> {
  if (!notes) return false;
  const sessions = await getSessions(db, Object.keys(notes).filter(isSessionId));
  // A session may be recorded only after its note was read.
  const hash = digest(canonical([destination, notes, sessions.map(({ id }) => id)]));
  if ((await getMeta(db, "withdrawn"))?.hash === hash) return false;
  const unheeded = sessions.filter((session) => isNews(session, notes[session.id])).map(({ id }) => id);
  await setMeta(db, "withdrawn", { hash, unheeded });
  return unheeded.length > 0;
}
