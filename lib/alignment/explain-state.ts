// The reason that is shown beside a message's state.

import type { MemoryStatus } from "../connection/health";
import { dateTime } from "../format/units";
import { doubtAbout, isTypedWrapper, localReason } from "../privacy/local";
import type { Config } from "../settings/settings";
import { isOfJournal } from "../sources/agents";
import type { Message, Session } from "../transcript/records";
import { pauseOf } from "../transcript/run";
import type { WrapperQuestion } from "../transcript/wrappers";
import { type Commit, describeExtraction } from "./commit";
import { holdUpOf, type Link } from "./link";
import { receiptOf } from "./message-state";
import { blockedBy, type OutboxRow } from "./outbox-row";

/** Everything that bears on one session's delivery. */
export interface Standing {
  session: Session;
  config: Config;
  memory: MemoryStatus;
  link?: Link;
  outbox: OutboxRow[];
  commits: Commit[];
  /** Some flush is due, and waits to learn whether a privacy rule covers its session. */
  inDoubt: boolean;
  /** The wrappers that hold up some flush. */
  questions: WrapperQuestion[];
}

/** The message that the connected server keeps rejecting. */
export const blockerOf = ({ outbox: [first], config }: Standing): string | undefined =>
  first && first.destination === config.connection?.destination ? blockedBy(first) : undefined;

/** The wrapper on which the user's word is needed before this session can go on. */
export const questionOf = ({ questions, session, config }: Standing): WrapperQuestion | undefined =>
  questions.find(
    ({ wrapper }) =>
      session.counts.pending > 0 &&
      session.wrappers?.includes(wrapper) &&
      isTypedWrapper(wrapper, config) === undefined,
  );

const HELD_UP = {
  strangers: "blocked by another writer",
  twin: "waits for your word: the server's own importer has sent this session",
  lost: "blocked by messages that the server has lost",
  barren: "blocked: the server spoils each new memory session",
};

/** What keeps all of a session's pending messages from leaving, however often it is flushed. */
function hindranceOf(standing: Standing): string | undefined {
  const { config, memory, link, outbox, session } = standing;
  if (!config.connection) return "no memory server connected";
  if (config.settings.paused) return "delivery is paused";
  const doubt = doubtAbout(session, config);
  if (doubt) return doubt;
  if (memory.state === "down")
    return memory.problem === "auth" ? "the server refuses the key" : "waiting for the memory server";
  const holdUp = link && holdUpOf(link);
  if (holdUp) return HELD_UP[holdUp];
  const question = outbox.length === 0 && questionOf(standing);
  if (question) return `waits for your word on prompts in ${question.wrapper}`;
  if (outbox[0]?.failure?.jammed) return "blocked by the server's vault";
  return blockerOf(standing) && "blocked by a rejected message";
}

/** Why a session's pending messages wait. `queued` says whether those in question are in the outbox. */
export function whyPending(standing: Standing, queued: boolean): string {
  const { memory, outbox, session } = standing;
  const hindrance = hindranceOf(standing);
  if (hindrance) return hindrance;
  const failure = outbox[0]?.failure;
  const unread = isOfJournal(session) ? "waiting for the rest of its transcript" : "waiting for the engine";
  if (!queued) return session.wish && session.unreadSince ? unread : "waiting for a flush";
  if (memory.awaitsTurn) return "another browser is delivering";
  if (failure?.count === 0) return failure.cause;
  return failure?.retryAt ? `retrying at ${new Date(failure.retryAt).toLocaleTimeString()}` : "sending";
}

export interface Unflushed {
  session: Session;
  reason: string;
  /** The user may have its unfinished answer sent as it stands. */
  isCutOff?: boolean;
}

/** Undefined if all that a flush asked for is on its way, or has arrived. */
export function whyUnflushed(standing: Standing, isUnfinished: boolean): Unflushed | undefined {
  const { session, outbox, memory } = standing;
  if (session.counts.pending === 0 || (!session.wish && outbox.length === 0)) return undefined;
  const isHeld = !!outbox[0]?.failure || (outbox.length > 0 ? memory.awaitsTurn : session.wish && session.unreadSince);
  if (hindranceOf(standing) || (isHeld && !isUnfinished))
    return { session, reason: whyPending(standing, outbox.length > 0) };
  const isMidTurn = !isUnfinished && !!session.wish?.patient && outbox.length === 0;
  if (session.busyOn || (isMidTurn && isOfJournal(session)))
    return { session, reason: `its run is ${pauseOf(session) ?? "still going"}, and is sent when it ends` };
  const reason = "an answer was left unfinished, and waits in case its rest comes";
  return isUnfinished ? { session, reason, isCutOff: true } : undefined;
}

function whyLocal(message: Message, { session, config }: Standing): string {
  const reason = localReason(message, session, config) ?? "";
  if (reason === "taken back" && !session.withdrawal?.done) return "being taken back, and perhaps still on the server";
  return session.foreignRows ? `${reason}, but another writer has sent this session` : reason;
}

export function explainState(message: Message, standing: Standing): string {
  const { session, config, commits, outbox, link } = standing;
  if (message.state === "local") return whyLocal(message, standing);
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
    return session.busyOn ? (pauseOf(session) ?? "streaming") : "unfinished, and waits in case its rest comes";
  if (blockerOf(standing) === message.id && !outbox[0]?.failure?.jammed) return "the server rejects it";
  if (config.connection && link?.verified?.missing.includes(message.id)) return "missing on the server";
  return whyPending(
    standing,
    outbox.some((row) => row.messageIds.includes(message.id)),
  );
}
