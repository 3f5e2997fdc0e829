import {
  isAutomaticReason,
  isProgramSession,
  localReason,
  whyNotSendable,
  whyPrivacyIsUnresolved,
} from "../../privacy/local";
import { exclusionOf } from "../../privacy/projects";
import { type Config, lastConnection } from "../../settings/settings";
import { type Counts, type MessageState, zeroCounts } from "../../transcript/counts";
import { hash64 } from "../../transcript/hash";
import type { Message, Receipt } from "../../transcript/message";
import { isVisible } from "../../transcript/message";
import { isCopy, isTakenBack, type Session } from "../../transcript/session";

export function receiptOf(message: Message, config: Config): Receipt | undefined {
  const connection = lastConnection(config);
  return connection && message.receipts[connection.destination];
}

export function hasFullReceipt(message: Message, config: Config): boolean {
  const receipt = receiptOf(message, config);
  if (!receipt || message.unfinished) return false;
  const covered = new Set(receipt.parts.map((part) => part.digest));
  return message.digests.every((wanted) => covered.has(wanted));
}

export function stateOf(message: Message, session: Session, config: Config): MessageState {
  if (hasFullReceipt(message, config)) return "committed";
  return localReason(message, session, config) ? "local" : "pending";
}

/** A hash of everything outside a message that `stateOf` depends on. When it changes, message states are recomputed. */
export function stateHashOf(session: Session, config: Config): string {
  const { parentId, keepLocal, deletedAt, revertedFrom, overflows, about, deletedIn, otherRevert } = session;
  const subagent = parentId !== undefined && !config.settings.sendSubagents;
  const facts = [subagent, !!keepLocal, deletedAt, revertedFrom, overflows.map((o) => o.repeat), about?.created];
  // Included only when present, so that the stored hash of every other session stays valid.
  const ofOtherFormats = deletedIn || otherRevert ? [deletedIn, otherRevert] : [];
  const connection = lastConnection(config);
  return hash64(
    JSON.stringify([
      facts,
      exclusionOf(session, config) ?? false,
      config.installedAt,
      connection?.destination,
      connection?.sendFrom,
      ...ofOtherFormats,
      ...(about?.rewinds ?? []),
      ...(isTakenBack(session) ? ["taken back"] : []),
      ...(isProgramSession(session, config) ? ["program"] : []),
      ...(session.copy?.through ? [session.copy.through] : []),
      ...config.settings.wrappers.filter(({ name }) => session.wrappers?.includes(name)),
    ]),
  );
}

/** Whether the session's stored message states may be out of date. Any edit of the session recomputes them. */
export const needsStateUpdate = (session: Session, config: Config): boolean =>
  session.basis !== stateHashOf(session, config);

export function countsOf(message: Message, session: Session, config: Config): Counts {
  if (!isVisible(message)) return { ...zeroCounts(), bytes: message.bytes };
  return {
    ...zeroCounts(),
    [message.state]: 1,
    sendable: message.state === "local" && isAutomaticReason(localReason(message, session, config)) ? 1 : 0,
    present: message.removedAt ? 0 : 1,
    starred: message.starred ? 1 : 0,
    failed: message.failure ? 1 : 0,
    pendingBytes: message.state === "pending" ? message.sendableBytes : 0,
    bytes: message.bytes,
    cost: isCopy(message, session) ? 0 : Math.round((message.about?.cost ?? 0) * 1e6),
  };
}

/** Whether a queued message should stay queued under the current rules. */
export const belongsInOutbox = (message: Message, session: Session, config: Config): boolean =>
  !message.unfinished && stateOf(message, session, config) === "pending";

/** Whether the message would be sent if its session were flushed now. */
export const isSendableNow = (message: Message, session: Session, config: Config): boolean =>
  !message.unfinished && !hasFullReceipt(message, config) && !whyNotSendable(message, session, config);

/**
 * A value that changes whenever the rules for sending a session's messages change. Message content is not part of it.
 */
export const policyHashOf = (session: Session, config: Config): string =>
  JSON.stringify([
    config.settings,
    stateHashOf(session, config),
    whyPrivacyIsUnresolved(session, config),
    session.counts.local,
  ]);
