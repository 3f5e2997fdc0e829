import type { Block } from "./blocks";
import { type Counts, type MessageState, zeroCounts } from "./counts";
import type { MessageDetails, MessageFacts, Rewind, SessionFacts } from "./facts";
import { byPosition, isUpTo, type MemoryId, type MessageKey, type Position, type SessionId } from "./ids";
import type { LeftOut } from "./markers";
import type { Raw, SourcePart } from "./raw";
import type { AgentRequest, Retrying, RunFailure, Since } from "./run";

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

/** The record in the memory server's lease file which tells every install that a session was taken back or replaced. */
export interface Withdrawal {
  /** A random id, new for each withdrawal. */
  id: string;
  kind: "take back" | "replace";
  done?: boolean;
  /** The withdrawal was cancelled before anything was removed. */
  cancelled?: boolean;
}

/** A withdrawal that this install is carrying out. The steps are in `lib/withdrawal/withdraw.ts`. */
export interface WithdrawalJob extends Omit<Withdrawal, "done"> {
  destination: string;
  at: number;
  /** "stopped" means that the server gained rows which the user had not reviewed. */
  step: "asked" | "announced" | "removing" | "sending" | "stopped";
  /** The job will end early, once the lease file records that. */
  ending?: "stop" | "cancel";
  /** The server has confirmed that the session is gone. */
  isGone?: boolean;
  /** A hash of the rows that the user agreed to lose. */
  agreed: string;
  /**
   * The vault entries and memories that the user agreed to remove. A memory is removed only if its text still has that
   * hash.
   */
  vault: { owner: string; field: string }[];
  memories: { uri: string; hash: string }[];
  /** The number of memory sessions that the session had on the server. */
  generations?: number;
  /** The names of the memory sessions in which other writers stored this session. */
  otherNames?: string[];
  /** For a replacement, the last message to send again. */
  through?: Position;
  /** Set while a delete request may still take effect. The value only identifies the request: it is not a deadline. */
  unanswered?: number;
  failure?: string;
}

/** Content of a session that the server still returns after a take-back or a replacement. */
export interface Leftover {
  /** "secret" should have been removed. "kept" was not chosen for removal, or another session needs it. */
  kind: "secret" | "rows" | "kept";
  /** Where the content is. It never quotes the content. */
  where: string;
  memoryUri?: string;
  sessionId?: SessionId;
}

/** The search of the server that follows a take-back or a replacement. */
export interface RemovalCheck {
  destination: string;
  /** When the next check is due. Absent once everything that should have gone is gone. */
  at?: number;
  result?: { at: number; since: number; left: Leftover[] };
  failure?: string;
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

export interface Session {
  id: SessionId;
  /** The format of `info`. Each message records its own format. */
  format?: string;
  /** The agent's raw record. Null, like `about`, while only the session's messages have been seen. */
  info: Raw | null;
  about: SessionFacts | null;
  /** Indexed. */
  parentId?: SessionId;
  directory: string;
  /**
   * Earlier folders of this session, and the folders of the sessions that it came from. Their privacy rules apply too.
   */
  movedFrom?: string[];
  /**
   * Indexed. The sessions that this one came from, as a subagent or a fork. Absent until the session has been
   * described.
   */
  origins?: SessionId[];
  copy?: CopiedHistory;
  /** The first prompt. Indexed by `textHash`. */
  opening?: FirstPrompt;
  /**
   * The wrapper around the first prompt of an origin. If a program wrote that prompt, this session is the program's
   * too.
   */
  originWrapper?: string;
  /** The unknown wrappers around this session's prompts, and its `originWrapper`. */
  wrappers?: string[];
  deliveredEarlier?: DeliveredEarlier;
  /** For a private session: the memory sessions in which the server has rows of it that this install did not send. */
  foreignRows?: Since<{ destination: string; names: string[] }>;
  /** The latest tool call with which the model itself wrote to the memory server. */
  memoryWrite?: Since<{ messageId: string }>;
  /** Indexed. Set while the session is private and `foreignRows` or `memoryWrite` has put some of it on the server. */
  exposedSince?: number;
  /** Indexed by `at`. */
  removalCheck?: RemovalCheck;
  /** The value of `keepLocal` before a take-back set it. Kept for as long as the take-back can be cancelled. */
  beforeTakeBack?: { keepLocal?: boolean; at: number };
  /** Indexed by `since`. */
  sentWrongly?: Since<{ reasons: SentWrongly[] }>;
  activeAt: number;
  /** The address of the engine that last reported the session. Only a hint, because engines can share a database. */
  engine?: string;
  /** When the stream last reported a change to the session itself. A read that began earlier may be out of date. */
  liveAt: number;
  /** Indexed. While the agent is working on the session: its engine's address, or `COMPANION`. */
  busyOn?: string;
  /**
   * The agent's open questions. These and `retry` survive a break in the stream, until a read gives the run's state.
   */
  asks?: Since<AgentRequest>[];
  retry?: Since<Retrying>;
  alarm?: Since<RunFailure>;
  /** Indexed. See `latestProblemTime`. */
  troubledAt?: number;
  deletedAt?: number;
  /** The formats of the engines that have deleted the session. See `engine-formats.ts`. */
  deletedIn?: string[];
  /** Why the engine will not return the session's messages. */
  unrecordable?: string;
  /** The largest number of malformed or oversized messages that one read had to skip. */
  skipped?: number;
  keepLocal?: boolean;
  /** The session's most recent withdrawal, by any install. */
  withdrawal?: Withdrawal;
  /** The withdrawal that this install is carrying out. Indexed by `at`. */
  withdrawing?: WithdrawalJob;
  /** The server's files that were saved before a withdrawal contain rows that exist nowhere else. */
  soleCopy?: boolean;
  /**
   * The private-project rules at the time when the user chose to send this session although its project was unknown.
   */
  waived?: string[];
  starred?: boolean;
  last?: Position & { created: number };
  lastAnswer?: Position;
  /** The last error, unless an answer has followed it. */
  lastError?: string;
  /** A hash of the last error that was logged. */
  loggedError?: string;
  models: string[];
  /**
   * The number of messages that were deleted or pruned in Keptlog. Present exactly when the session has a tombstone.
   */
  forgotten?: number;
  /** The latest complete read. `otherReads` has the latest one in each other format. */
  read?: CompletedRead;
  otherReads?: CompletedRead[];
  /** Indexed. Since when the agent may have messages that are not stored yet. */
  unreadSince?: number;
  /** Only a read that begins after this time clears `unreadSince`. */
  unreadAt?: number;
  /** When to retry a failed read. A `cause` means that the engine was reachable, but did not return this session. */
  readRetry?: { failures: number; at: number; cause?: Since<{ text: string }> };
  revertedFrom?: Position;
  /**
   * A revert in an engine of another format than `info`'s, with the session's `updated` time there. OpenCode drops the
   * revert when it converts a session, so it is kept here.
   */
  otherRevert?: { format: string; id: string; updated: number; from?: Position };
  /** Compactions caused by an overflow, each with the prompt that the engine then repeated. */
  overflows: { at: Position; repeat?: string }[];
  /** The state hash: a hash of everything outside a message that decides its state. See `stateHashOf`. */
  basis: string;
  counts: Counts;
  /** The flush request, indexed by `at`. With `patient`, the flush waits for the running turn to end. */
  wish?: { reason: FlushReason; at: number; patient: boolean };
  /** Indexed. When a message last became pending. Cleared when a flush queues the pending messages. */
  unflushedAt?: number;
  /** Indexed. When this row, or any of the session's messages, was last written. */
  savedAt: number;
}

/** The streamed text of an unfinished part: `chunks` rows of the `chunks` table, followed by `tail`. */
export interface StreamedText {
  partId: string;
  /** The address that streams this part. Two addresses can lead to one engine, so deltas from any other are ignored. */
  via: string;
  chunks: number;
  tail: string;
  length: number;
}

export interface Receipt {
  memoryId: MemoryId;
  archive: number;
  at: number;
  /**
   * Each part that was read back: its part key on the server (`mark`), and the hash of its unmasked content (`digest`).
   */
  parts: { mark: string; digest: string; leftOut?: LeftOut }[];
}

export interface Message extends Position {
  sessionId: SessionId;
  /** The format of the message's body. */
  format: string;
  /** Null while only the message's parts have been seen. `created` and `order` are then the time when we saw them. */
  about: MessageFacts | null;
  created: number;
  /** The message was written after this time, although `created` is earlier, because the clock had been set back. */
  after?: number;
  liveAt: number;
  changedAt: number;
  /** Increases with each change to this row or its parts, except a change of `state`. */
  version: number;
  removedAt?: number;
  /** An engine of another format removed the message, so it stays removed even though its own engine still has it. */
  removedElsewhere?: true;
  imported?: true;
  /** The user's decision: skip the message, or send it in spite of the listed reasons to keep it local. */
  choice?: "skip" | string[];
  starred?: boolean;
  streams: StreamedText[];
  /** Indexed. The message is still being written, as far as we know. */
  unfinished?: 1;
  /** The message never finished, and is treated as final. New activity clears this flag. */
  interrupted?: boolean;
  /** A hash of the unmasked content of each sendable part. These never leave the browser. */
  digests: string[];
  sendableBytes: number;
  /** An estimate of the tokens that the server's extraction would read. */
  textTokens?: number;
  bytes: number;
  /** Indexed. The value that this message shares with its copies. See `copyKeyOf`. */
  copyKey?: string;
  /** A hash of the start of the message's text. */
  textHash?: string;
  /** The tag or opening phrase around a whole prompt that suggests a program wrote it. See `wrapperOf`. */
  wrapper?: string;
  /** The message ends in finished tool calls, and the model has yet to respond to their results. */
  awaitsModel?: true;
  /** An earlier release delivered this message's turn, but did not find this message in it. */
  foundLate?: true;
  /** The first line of a prompt. */
  preview?: string;
  failure?: string;
  compaction?: { overflow: boolean; tailStartId?: string };
  /** Proof of delivery, by destination. */
  receipts: Record<string, Receipt>;
  state: MessageState;
  /** Indexed. Equal to `created` and `order` while the state is pending. */
  pendingAt?: number;
  pendingOrder?: number;
  /** What this message currently contributes to its session's `counts`. */
  counted?: Counts;
}

/** What Keptlog knows about a part beyond the agent's own record. */
export interface PartFlags {
  /** The agent has removed the part. */
  removed?: boolean;
  /** Some of its streamed text may have passed while we were not listening. */
  gapped?: boolean;
  /** Only its deltas were seen, so it may be reasoning. */
  untyped?: boolean;
}

export type Part = SourcePart & PartFlags;

/** A message in its agent's own format. */
export interface RawMessage {
  info: Raw | null;
  parts: Part[];
}

export interface MessageBody extends RawMessage {
  sessionId: SessionId;
  messageId: string;
}

/** A message with its raw record, for backups and for exports in the agent's format. */
export interface StoredMessage extends RawMessage {
  message: Message;
}

/** A message with its interpreted content, for showing, searching and sending. */
export interface FullMessage {
  message: Message;
  blocks: Block[];
  details?: MessageDetails;
  /** The ids of parts whose text came only from the stream. An engine saves a text when it ends, so it lacks these. */
  streamedIds?: string[];
}

export type ChunkKey = [...MessageKey, partId: string, n: number];

export interface Chunk {
  sessionId: SessionId;
  messageId: string;
  partId: string;
  n: number;
  text: string;
}

/** An event that an engine reports once and does not store, such as an error, a retry or a question. */
export interface Incident {
  id: string;
  sessionId: SessionId;
  /** The id of the message that the incident follows, or "" if the session had none. */
  messageId: string;
  at: number;
  kind: "error" | "aborted" | "retry" | "permission" | "question" | "unknown";
  text: string;
  count: number;
  answer?: string;
}

/** What a memory plugin added to a prompt without putting it in the transcript. */
export interface ReportedRecall {
  messageId: string;
  text: string;
  /** The URIs of the memories that the text came from. */
  sources: string[];
}

/** A period when we were not listening to an engine. */
export interface StreamGap {
  engine: string;
  from: number;
  to: number;
}

export const isTakenBack = ({ withdrawal }: Pick<Session, "withdrawal">): boolean => withdrawal?.kind === "take back";

export const titleOf = (session: Session): string => session.about?.title || "Untitled session";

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

export function newMessage([sessionId, id]: MessageKey, format: string, now: number): Message {
  const content = { streams: [], digests: [], sendableBytes: 0, bytes: 0 };
  return {
    id,
    sessionId,
    format,
    order: now,
    created: now,
    about: null,
    liveAt: 0,
    changedAt: now,
    version: 0,
    ...content,
    receipts: {},
    state: "pending",
  };
}

/** The time to use when checking whether a message was written before some other event. */
export const effectiveCreatedAt = ({ created, after = 0 }: Pick<Message, "created" | "after">): number =>
  Math.max(created, after);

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

/** A turn is a prompt, and all that follows it up to the next. */
export const beginsTurn = ({ about, compaction }: Message): boolean => about?.role === "user" && !compaction;

/** Whether the message is shown and counted. */
export const isVisible = ({ about }: Pick<Message, "about">): boolean => !about?.silent;

export const foldersOf = ({ directory, movedFrom = [] }: Session): string[] =>
  [directory, ...movedFrom].filter(Boolean);

export function noteMovedFrom(session: Session, directory: string): void {
  if (directory && !session.movedFrom?.includes(directory))
    session.movedFrom = [...(session.movedFrom ?? []), directory];
}

export const isStarred = (session: Session): boolean => !!session.starred || session.counts.starred > 0;

export const keyOf = ({ sessionId, id }: Message): MessageKey => [sessionId, id];

/** Groups incidents by the id of the message that they follow. */
export function groupByMessage(incidents: readonly Incident[]): Map<string, Incident[]> {
  const groups = new Map<string, Incident[]>();
  for (const incident of incidents)
    groups.set(incident.messageId, [...(groups.get(incident.messageId) ?? []), incident]);
  return groups;
}
