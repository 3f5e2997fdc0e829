import { doubtAbout, holdOf, isIncidental, isProgramSession, localReason } from "../privacy/local";
import { exclusionOf } from "../privacy/projects";
import { type Config, lastConnection } from "../settings/settings";
import { type Counts, type MessageState, noCounts } from "../transcript/counts";
import { digest } from "../transcript/digest";
import { isAudible, isCopy, isTakenBack, type Message, type Receipt, type Session } from "../transcript/records";

export function receiptOf(message: Message, config: Config): Receipt | undefined {
  const connection = lastConnection(config);
  return connection && message.receipts[connection.destination];
}

export function isProven(message: Message, config: Config): boolean {
  const receipt = receiptOf(message, config);
  if (!receipt || message.unfinished) return false;
  const covered = new Set(receipt.parts.map((part) => part.digest));
  return message.digests.every((wanted) => covered.has(wanted));
}

export function stateOf(message: Message, session: Session, config: Config): MessageState {
  if (isProven(message, config)) return "committed";
  return localReason(message, session, config) ? "local" : "pending";
}

/** Changes whenever `stateOf` may change for a message that itself has not. */
export function basisOf(session: Session, config: Config): string {
  const { parentId, keepLocal, deletedAt, revertedFrom, overflows, about, deletedIn, otherRevert } = session;
  const subagent = parentId !== undefined && !config.settings.sendSubagents;
  const facts = [subagent, !!keepLocal, deletedAt, revertedFrom, overflows.map((o) => o.repeat), about?.created];
  // Only where there are any, so that an update does not restate every session.
  const ofCopies = deletedIn || otherRevert ? [deletedIn, otherRevert] : [];
  const connection = lastConnection(config);
  return digest(
    JSON.stringify([
      facts,
      exclusionOf(session, config) ?? false,
      config.installedAt,
      connection?.destination,
      connection?.sendFrom,
      ...ofCopies,
      ...(about?.rewinds ?? []),
      ...(isTakenBack(session) ? ["taken back"] : []),
      ...(isProgramSession(session, config) ? ["program"] : []),
      ...(session.copy?.through ? [session.copy.through] : []),
      ...config.settings.wrappers.filter(({ name }) => session.wrappers?.includes(name)),
    ]),
  );
}

/** Whether any edit of the session would change what becomes of its messages. */
export const isStale = (session: Session, config: Config): boolean =>
  session.basis !== basisOf(session, config) || (!!session.about && !session.origins && session.counts.pending > 0);

export function countsOf(message: Message, session: Session, config: Config): Counts {
  if (!isAudible(message)) return { ...noCounts(), bytes: message.bytes };
  return {
    ...noCounts(),
    [message.state]: 1,
    sendable: message.state === "local" && isIncidental(localReason(message, session, config)) ? 1 : 0,
    present: message.removedAt ? 0 : 1,
    starred: message.starred ? 1 : 0,
    failed: message.failure ? 1 : 0,
    pendingBytes: message.state === "pending" ? message.sendableBytes : 0,
    bytes: message.bytes,
    cost: isCopy(message, session) ? 0 : Math.round((message.about?.cost ?? 0) * 1e6),
  };
}

/** Whether a queued message still belongs in the queue, by the rules as they stand now. */
export const awaitsSending = (message: Message, session: Session, config: Config): boolean =>
  !message.unfinished && stateOf(message, session, config) === "pending";

/** Whether it would be sent now. */
export const isToSend = (message: Message, session: Session, config: Config): boolean =>
  !message.unfinished && !isProven(message, config) && !holdOf(message, session, config);

/** Changes whenever what may be sent of a session's messages does, short of a change in their content. */
export const groundsOf = (session: Session, config: Config): string =>
  JSON.stringify([config.settings, basisOf(session, config), doubtAbout(session, config), session.counts.local]);
