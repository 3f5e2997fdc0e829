// The explanation that is shown beside a message's state.

import type { MemoryStatus } from "../../connection/health";
import { dateTime } from "../../format/units";
import { describeReason, isTypedWrapper, localReason, whyPrivacyIsUnresolved } from "../../privacy/local";
import type { Config } from "../../settings/settings";
import { isFileBased } from "../../sources/agents";
import type { Message } from "../../transcript/message";
import { describePause } from "../../transcript/run";
import type { Session } from "../../transcript/session";
import type { WrapperQuestion } from "../../transcript/wrappers";
import { type Commit, describeExtraction } from "./commit";
import { type Link, linkBlockerOf } from "./link";
import { receiptOf } from "./message-state";
import { blockingMessageId, type OutboxRow } from "./outbox-row";

/** Everything that affects one session's delivery. */
export interface DeliveryStatus {
  session: Session;
  config: Config;
  memory: MemoryStatus;
  link?: Link;
  outbox: OutboxRow[];
  commits: Commit[];
  /** A flush of some session is due, but it is not yet known whether a privacy rule covers that session. */
  inDoubt: boolean;
  /** The open questions about prompt wrappers that block a flush of some session. */
  questions: WrapperQuestion[];
}

/** The id of the message that the connected server keeps rejecting. */
export const rejectedMessageId = ({ outbox: [first], config }: DeliveryStatus): string | undefined =>
  first && first.destination === config.connection?.destination ? blockingMessageId(first) : undefined;

/** The question about a prompt wrapper that the user must answer before this session can be sent. */
export const pendingWrapperQuestion = ({ questions, session, config }: DeliveryStatus): WrapperQuestion | undefined =>
  questions.find(
    ({ wrapper }) =>
      session.counts.pending > 0 &&
      session.wrappers?.includes(wrapper) &&
      isTypedWrapper(wrapper, config) === undefined,
  );

const LINK_BLOCKER_TEXT = {
  strangers: "blocked by another writer",
  twin: "waits for your word: the server's own importer has sent this session",
  lost: "blocked by messages that the server has lost",
  barren: "blocked: the server spoils each new memory session",
};

/**
 * Why none of a session's pending messages can be sent, however often it is flushed. Undefined if nothing blocks them.
 */
function whyDeliveryIsBlocked(deliveryStatus: DeliveryStatus): string | undefined {
  const { config, memory, link, outbox, session } = deliveryStatus;
  if (!config.connection) return "no memory server connected";
  if (config.settings.paused) return "delivery is paused";
  const unresolved = whyPrivacyIsUnresolved(session, config);
  if (unresolved) return unresolved;
  if (memory.state === "down")
    return memory.problem === "auth" ? "the server refuses the key" : "waiting for the memory server";
  const blocker = link && linkBlockerOf(link);
  if (blocker) return LINK_BLOCKER_TEXT[blocker];
  const question = outbox.length === 0 && pendingWrapperQuestion(deliveryStatus);
  if (question) return `waits for your word on prompts in ${question.wrapper}`;
  if (outbox[0]?.failure?.jammed) return "blocked by the server's vault";
  return rejectedMessageId(deliveryStatus) && "blocked by a rejected message";
}

/** Explains why a session's messages are still pending. `queued` says whether they are in the outbox. */
export function whyPending(deliveryStatus: DeliveryStatus, queued: boolean): string {
  const { memory, outbox, session } = deliveryStatus;
  const blockedReason = whyDeliveryIsBlocked(deliveryStatus);
  if (blockedReason) return blockedReason;
  const failure = outbox[0]?.failure;
  const unread = isFileBased(session) ? "waiting for the rest of its transcript" : "waiting for the agent";
  if (!queued) return session.wish && session.unreadSince ? unread : "waiting for a flush";
  if (memory.awaitsTurn) return "another browser is delivering";
  if (failure?.count === 0) return failure.cause;
  return failure?.retryAt ? `retrying at ${new Date(failure.retryAt).toLocaleTimeString()}` : "sending";
}

export interface UnflushedSession {
  session: Session;
  reason: string;
  /** The session has an unfinished answer, which the user can choose to send as it is. */
  isCutOff?: boolean;
}

/** Explains why a requested flush has not completed. Undefined if its messages are being sent or have arrived. */
export function whyUnflushed(deliveryStatus: DeliveryStatus, isUnfinished: boolean): UnflushedSession | undefined {
  const { session, outbox, memory } = deliveryStatus;
  if (session.counts.pending === 0 || (!session.wish && outbox.length === 0)) return undefined;
  const isWaiting =
    !!outbox[0]?.failure || (outbox.length > 0 ? memory.awaitsTurn : session.wish && session.unreadSince);
  if (whyDeliveryIsBlocked(deliveryStatus) || (isWaiting && !isUnfinished))
    return { session, reason: whyPending(deliveryStatus, outbox.length > 0) };
  const isMidTurn = !isUnfinished && !!session.wish?.patient && outbox.length === 0;
  if (session.busyOn || (isMidTurn && isFileBased(session)))
    return { session, reason: `its run is ${describePause(session) ?? "still going"}, and is sent when it ends` };
  const reason = "an answer was left unfinished, and waits in case its rest comes";
  return isUnfinished ? { session, reason, isCutOff: true } : undefined;
}

function whyLocal(message: Message, { session, config }: DeliveryStatus): string {
  const reason = describeReason(localReason(message, session, config) ?? "");
  if (reason === "taken back" && !session.withdrawal?.done) return "being taken back, and perhaps still on the server";
  return session.foreignRows ? `${reason}, but another writer has sent this session` : reason;
}

export function explainState(message: Message, deliveryStatus: DeliveryStatus): string {
  const { session, config, commits, outbox, link } = deliveryStatus;
  if (message.state === "local") return whyLocal(message, deliveryStatus);
  if (message.state === "committed") {
    const receipt = receiptOf(message, config);
    if (receipt && !config.connection) return `as proven on ${dateTime(receipt.at)}`;
    const commit = commits.find(
      ({ memory, archive }) => memory.id === receipt?.memoryId && archive === receipt.archive,
    );
    if (!commit) return "archived";
    return describeExtraction(commit.extraction) + (commit.lacksPrompt ? ", from a commit with no prompt" : "");
  }
  if (message.unfinished)
    return session.busyOn ? (describePause(session) ?? "streaming") : "unfinished, and waits in case its rest comes";
  if (rejectedMessageId(deliveryStatus) === message.id && !outbox[0]?.failure?.jammed) return "the server rejects it";
  if (config.connection && link?.verified?.missing.includes(message.id)) return "missing on the server";
  return whyPending(
    deliveryStatus,
    outbox.some((row) => row.messageIds.includes(message.id)),
  );
}
