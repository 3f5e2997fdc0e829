// Applies the take-backs and replacements that other installs have recorded in the lease file.

import type { Destination } from "../destinations/destination";
import { getMeta, setMeta } from "../store/core/meta";
import { ancestorsOf, getSessions } from "../store/core/sessions";
import { clearBeforeTakeBack, keepLocalToTakeBack, undoKeepingLocal } from "../store/withdrawal/keep-local";
import { applyWithdrawal } from "../store/withdrawal/withdrawals";
import { canonicalJson, hash64 } from "../transcript/hash";
import { isSessionId, type SessionId } from "../transcript/ids";
import { isTakenBack, type Session } from "../transcript/session";
import type { Withdrawal } from "../transcript/withdrawal";
import { isUnappliedWithdrawal } from "../withdrawal/model/withdrawal";
import type { DeliveryContext } from "./context";
import { type Lease, readLease, withdrawalInLease } from "./model/lease";
import type { HeldLock } from "./server-lock";

/** For callers that do not have the server lock, and so have no copy of the lease file. */
export const readWithdrawal = async (server: Destination, id: SessionId): Promise<Withdrawal | undefined> =>
  withdrawalInLease(readLease(await server.leaseFile.read()), id);

/** Resolves with whether the withdrawal was new to this install. The caller must have the session's lock. */
export async function applyNewWithdrawal(
  ctx: DeliveryContext,
  destination: string,
  session: Session,
  withdrawal: Withdrawal | undefined,
): Promise<boolean> {
  if (!isUnappliedWithdrawal(session, withdrawal)) return false;
  const sessionId = session.id;
  const isNewlyLocal = withdrawal.kind === "take back" && !isTakenBack(session);
  if (isNewlyLocal) await keepLocalToTakeBack(ctx.db, [sessionId], ctx.now());
  await applyWithdrawal(ctx.db, destination, sessionId, withdrawal, ctx.now());
  if (withdrawal.cancelled) await undoKeepingLocal(ctx.db, sessionId, ctx.now());
  else if (withdrawal.done && withdrawal.kind === "take back") await clearBeforeTakeBack(ctx.db, sessionId, ctx.now());
  if (isNewlyLocal)
    ctx.log({
      code: "session.taken-back",
      sessionId,
      message: "Taken back from another browser, and private from now on",
    });
  if (withdrawal.kind === "replace" && withdrawal.done)
    ctx.log({
      code: "session.replaced",
      sessionId,
      message: "Another browser has dealt with it on the server; verifying",
    });
  return true;
}

/**
 * Keeps a session local if another install has taken back one of its origins, which may not be recorded here. Resolves
 * with whether it did. The user's own choice for the session takes precedence.
 */
export async function applyTakeBacksOfOrigins(
  ctx: DeliveryContext,
  session: Session,
  heldLock: HeldLock,
): Promise<boolean> {
  const ancestors = session.keepLocal === undefined ? await ancestorsOf(ctx.db, session) : [];
  const takenBack = ancestors
    .map(({ id }) => id)
    .filter((id) => heldLock.withdrawalOf(id)?.kind === "take back" && !heldLock.withdrawalOf(id)?.cancelled);
  if (takenBack.length > 0) await keepLocalToTakeBack(ctx.db, takenBack, ctx.now());
  return takenBack.length > 0;
}

/** Stores the list of sessions with a withdrawal to apply, for the auditor. Resolves with whether there are any. */
export async function listNewWithdrawals(
  { db }: DeliveryContext,
  destination: string,
  withdrawals: Lease["withdrawn"],
): Promise<boolean> {
  if (!withdrawals) return false;
  const sessions = await getSessions(db, Object.keys(withdrawals).filter(isSessionId));
  // The ids are part of the hash, because a session may be recorded only after its withdrawal was first read.
  const hash = hash64(canonicalJson([destination, withdrawals, sessions.map(({ id }) => id)]));
  if ((await getMeta(db, "withdrawn"))?.hash === hash) return false;
  const unheeded = sessions
    .filter((session) => isUnappliedWithdrawal(session, withdrawals[session.id]))
    .map(({ id }) => id);
  await setMeta(db, "withdrawn", { hash, unheeded });
  return unheeded.length > 0;
}
