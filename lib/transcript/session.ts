import { type Counts, zeroCounts } from "./counts";
import type { Rewind, SessionFacts } from "./facts";
import { byPosition, isUpTo, type Position, type SessionId } from "./ids";
import type { Message } from "./message";
import { effectiveCreatedAt } from "./message";
import type { Raw } from "./raw";
import type { AgentRequest, Retrying, RunFailure, Since } from "./run-state";
import type { RemovalCheck, Withdrawal, WithdrawalJob } from "./withdrawal";

export type FlushReason =
  "tab closed" | "idle" | "error" | "compaction" | "full batch" | "start-up" | "asked" | "repair" | "settings changed";

/** A complete read of a session from an engine. */
export interface CompletedRead {
  format: string;
  at: number;
  /** The session's `updated` time when it was read. */
  updated: number;
  /** The next read must go back as far as this `order`. */
  through: number;
  /** The number of stored messages that the engine had not removed. */
  count: number;
  /** The number of messages that the engine returned when the whole session was last read. */
  counted?: { messages: number; at: number };
  /** The engine's address. Not included in backups. */
  engine?: string;
  /** The engine's session list has shown a change since this read. */
  outdated?: boolean;
}

/**
 * Describes the messages at the start of a session that were copied from another session. `lib/store/forks/` finds
 * them.
 */
export interface CopiedHistory {
  /** The last copied message. Not needed if the copies are older than the session, which already identifies them. */
  through?: Position;
  /** The last copied message whose original is in a recorded session, where its usage is counted. */
  heldThrough?: Position;
  /** The sessions that were found to contain some of the originals. */
  heldBy?: SessionId[];
  /** The origin of the copy is known, or the user has said that it does not matter. */
  isTraced?: boolean;
  /** The copy can only be matched by text, and a turn that is not copied has been seen after it. */
  hasEnded?: boolean;
  /** Indexed. For a session imported from another agent, the `textHash` of each imported prompt. */
  promptHashes?: string[];
}

/** A session's first prompt that is not a copy, or else its first copied prompt. */
export interface FirstPrompt extends Position, Pick<Message, "created" | "after" | "preview" | "textHash" | "wrapper"> {
  isTyped?: boolean;
}

/**
 * How far an earlier release had delivered a session. Text that this release newly finds in those turns is not sent.
 */
export interface DeliveredEarlier {
  /** The time of the last delivered message. */
  through: number;
  /** If the last delivered message is a prompt: its id, and when the earlier release last looked for its answer. */
  prompt?: { id: string; readAt: number };
}

/** Why some of a session should not be on the memory server. */
export type SentWrongly = "copy" | "program" | "added text" | "folder";

/** What the agent reports about the session. Recording and import write these. */
interface AgentFields {
  /** The format of `info`. Each message records its own format. */
  format?: string;
  /** The agent's raw record. Null, like `about`, while only the session's messages have been seen. */
  info: Raw | null;
  about: SessionFacts | null;
  /** Indexed. */
  parentId?: SessionId;
  directory: string;
  activeAt: number;
  last?: Position & { created: number };
  lastAnswer?: Position;
  /** The order of the latest marker with which the agent recorded the end of a run. */
  runEndOrder?: number;
  deletedAt?: number;
  /** The formats of the engines that have deleted the session. See `engine-formats.ts`. */
  deletedIn?: string[];
  /**
   * A revert in an engine of another format than `info`'s, with the session's `updated` time there. OpenCode drops the
   * revert when it converts a session, so it is kept here.
   */
  otherRevert?: { format: string; id: string; updated: number; from?: Position };
}

/** The state of the agent's run. `lib/store/recording/runs.ts` writes these. */
interface RunFields {
  /** Indexed. While the agent is working on the session: its engine's address, or `COMPANION`. */
  busyOn?: string;
  /**
   * The agent's open questions. These and `retry` survive a break in the stream, until a read gives the run's state.
   */
  asks?: Since<AgentRequest>[];
  retry?: Since<Retrying>;
  alarm?: Since<RunFailure>;
  /** The last error, unless an answer has followed it. */
  lastError?: string;
  /** A hash of the last error that was logged. */
  loggedError?: string;
  /** The id of the last answer that was logged as interrupted. */
  loggedInterruption?: string;
  /** Why the engine will not return the session's messages. */
  unrecordable?: string;
  /** The largest number of malformed or oversized messages that one read had to skip. */
  skipped?: number;
}

/** How far the session has been read from its agent. Recording writes these. */
interface ReadFields {
  /** The address of the engine that last reported the session. Only a hint, because engines can share a database. */
  engine?: string;
  /** When the stream last reported a change to the session itself. A read that began earlier may be out of date. */
  liveAt: number;
  /** The latest complete read. `otherReads` has the latest one in each other format. */
  read?: CompletedRead;
  otherReads?: CompletedRead[];
  /** Indexed. Since when the agent may have messages that are not stored yet. */
  unreadSince?: number;
  /** Only a read that begins after this time clears `unreadSince`. */
  unreadAt?: number;
  /** When to retry a failed read. A `cause` means that the engine was reachable, but did not return this session. */
  readRetry?: { failures: number; at: number; cause?: Since<{ text: string }> };
}

/** The sessions and folders that this one came from. `lib/store/forks/` writes most of these. */
interface OriginFields {
  /**
   * Indexed. The sessions that this one came from, as a subagent or a fork. Absent until the session has been
   * described.
   */
  origins?: SessionId[];
  copy?: CopiedHistory;
  /**
   * The wrapper around the first prompt of an origin. If a program wrote that prompt, this session is the program's
   * too.
   */
  originWrapper?: string;
  /**
   * Earlier folders of this session, and the folders of the sessions that it came from. Their privacy rules apply too.
   */
  movedFrom?: string[];
}

/** The user's decisions about the session. Commands write these, and forks inherit `keepLocal`. */
interface UserFields {
  keepLocal?: boolean;
  /**
   * The private-project rules at the time when the user chose to send this session although its project was unknown.
   */
  waived?: string[];
  starred?: boolean;
  /** The title that the user gave the session in Keptlog. It is shown in place of the agent's. */
  name?: string;
  /**
   * The number of messages that were deleted or pruned in Keptlog. Present exactly when the session has a tombstone.
   */
  forgotten?: number;
}

/**
 * The state of delivery to the memory server. `lib/delivery/` writes these. Recording, a restore and a change of
 * settings can also ask for the pending messages to be sent, by setting `wish`.
 */
interface DeliveryFields {
  /** The flush request, indexed by `at`. With `patient`, the flush waits for the running turn to end. */
  wish?: { reason: FlushReason; at: number; patient: boolean };
  /** For a private session: the memory sessions in which the server has rows of it that this install did not send. */
  foreignRows?: Since<{ destination: string; names: string[] }>;
  deliveredEarlier?: DeliveredEarlier;
}

/** The state of a take-back or a replacement. `lib/withdrawal/` writes these. */
interface WithdrawalFields {
  /** The latest removal or replacement of this session on the memory server, by any install of Keptlog. */
  withdrawal?: Withdrawal;
  /** The withdrawal that this install is carrying out. Indexed by `at`. */
  withdrawing?: WithdrawalJob;
  /** The value of `keepLocal` before a take-back set it. Kept for as long as the take-back can be cancelled. */
  beforeTakeBack?: { keepLocal?: boolean; at: number };
  /** The server's files that were saved before a withdrawal contain rows that exist nowhere else. */
  soleCopy?: boolean;
  /** Indexed by `at`. */
  removalCheck?: RemovalCheck;
}

/** What follows from the other fields and from the messages. Only `lib/store/edit/` writes these. */
interface DerivedFields {
  counts: Counts;
  /** The state hash: a hash of everything outside a message that decides its state. See `stateHashOf`. */
  basis: string;
  /** The first prompt. Indexed by `textHash`. */
  opening?: FirstPrompt;
  /** The unknown wrappers around this session's prompts, and its `originWrapper`. */
  wrappers?: string[];
  models: string[];
  /** Compactions caused by an overflow, each with the prompt that the engine then repeated. */
  overflows: { at: Position; repeat?: string }[];
  revertedFrom?: Position;
  /** When the agent last compacted the session. Its model no longer has what it was given before. */
  compactedAt?: number;
  /** When a memory server's own plugin last added a recall to a prompt. */
  pluginRecalledAt?: number;
  /** Indexed. The session whose brief this one was started with. */
  continues?: SessionId;
  /** The latest tool call with which the model itself wrote to the memory server. */
  memoryWrite?: Since<{ messageId: string }>;
  /** Indexed. Set while the session is private and `foreignRows` or `memoryWrite` has put some of it on the server. */
  exposedSince?: number;
  /** Indexed by `since`. */
  sentWrongly?: Since<{ reasons: SentWrongly[] }>;
  /** Indexed. When a message last became pending. Cleared when a flush queues the pending messages. */
  unflushedAt?: number;
  /** Indexed. See `latestProblemTime`. */
  troubledAt?: number;
  /** Indexed. When this row, or any of the session's messages, was last written. */
  savedAt: number;
}

/** A row of the `sessions` table. Its fields are grouped by the code that writes them. */
export interface Session
  extends AgentFields,
    RunFields,
    ReadFields,
    OriginFields,
    UserFields,
    DeliveryFields,
    WithdrawalFields,
    DerivedFields {
  id: SessionId;
}

export const isTakenBack = ({ withdrawal }: Pick<Session, "withdrawal">): boolean => withdrawal?.kind === "take back";

export const MAX_NAME_LENGTH = 200;

/** The title that OpenCode gives a session until its model has written one. */
const PLACEHOLDER_TITLE = /^(?:New|Child) session - [\d-]+T[\d:.]+Z$/;

export const titleOf = ({ name, about, opening }: Session): string =>
  name || about?.title?.replace(PLACEHOLDER_TITLE, "").trim() || opening?.preview || "Untitled session";

/** Whether the session continues from a copy of another one. */
export const isFork = ({ parentId, about, copy }: Session): boolean =>
  !parentId && !!(about?.fork ?? copy?.through ?? copy?.heldThrough);

export function newSession(id: SessionId): Session {
  return {
    id,
    info: null,
    about: null,
    directory: "",
    activeAt: 0,
    liveAt: 0,
    savedAt: 0,
    models: [],
    overflows: [],
    basis: "",
    counts: zeroCounts(),
  };
}

export function noteWrapper(session: Session, name: string | undefined): void {
  if (name && !session.wrappers?.includes(name)) session.wrappers = [...(session.wrappers ?? []), name];
}

/** Whether the message was copied from another session. */
export const isCopy = (message: Position & Pick<Message, "created" | "after">, { about, copy }: Session): boolean =>
  effectiveCreatedAt(message) < (about?.created ?? 0) || isUpTo(message, copy?.through);

export type Reverts = Pick<Session, "revertedFrom" | "otherRevert"> & { about?: Pick<SessionFacts, "rewinds"> | null };

const isInRewind = ({ created, about }: Message, { from, to, fromOrdinal = 0 }: Rewind): boolean =>
  created >= from && created < to && (about?.ordinal ?? fromOrdinal) >= fromOrdinal;

export function isReverted(message: Message, { revertedFrom, otherRevert, about }: Reverts): boolean {
  if (about?.rewinds?.some((rewind) => isInRewind(message, rewind))) return true;
  const isInOther = otherRevert && (otherRevert.format === message.format || message.created <= otherRevert.updated);
  return [revertedFrom, isInOther && otherRevert.from].some((from) => from && byPosition(message, from) >= 0);
}

export const foldersOf = ({ directory, movedFrom = [] }: Session): string[] =>
  [directory, ...movedFrom].filter(Boolean);

export function noteMovedFrom(session: Session, directory: string): void {
  if (directory && !session.movedFrom?.includes(directory))
    session.movedFrom = [...(session.movedFrom ?? []), directory];
}

export const isStarred = (session: Session): boolean => !!session.starred || session.counts.starred > 0;
