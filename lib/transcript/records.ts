import type { Block } from "./blocks";
import { type Counts, type MessageState, noCounts } from "./counts";
import type { Details, MessageFacts, Rewind, SessionFacts } from "./facts";
import { byPosition, isUpTo, type MemoryId, type MessageKey, type Position, type SessionId } from "./ids";
import type { LeftOut } from "./markers";
import type { Raw, SourcePart } from "./raw";
import type { Alarm, Ask, Retrying, Since } from "./run";

export type FlushReason =
  "tab closed" | "idle" | "error" | "compaction" | "full batch" | "start-up" | "asked" | "repair" | "settings changed";

/** A complete read of a session from an engine. */
export interface Reading {
  format: string;
  at: number;
  /** The session's time of update that it covers. */
  updated: number;
  /** The order that the next read must go back to. */
  through: number;
  /** How many messages we held that the engine had not removed. */
  count: number;
  /** How many the engine gave, the last time that all of the session was read. */
  counted?: { messages: number; at: number };
  /** Its address. A backup leaves it out. */
  engine?: string;
  /** Its listing has shown a change since. */
  outdated?: boolean;
}

/** The note that a memory server holds on a session which some install took back or replaced. */
export interface Withdrawal {
  /** Random, and new for each time. */
  id: string;
  kind: "take back" | "replace";
  done?: boolean;
  /** It was given up before anything was removed. */
  cancelled?: boolean;
}

/** A withdrawal that this install has been asked to carry out. `lib/memories/withdraw.ts` has its steps. */
export interface WithdrawalJob extends Omit<Withdrawal, "done"> {
  destination: string;
  at: number;
  /** "stopped" if the server came to hold something that the user had not seen. */
  step: "asked" | "announced" | "removing" | "sending" | "stopped";
  /** It is to end unfinished, once its note says so. */
  ending?: "stop" | "cancel";
  /** The session has been seen to be gone from the server. */
  isGone?: boolean;
  /** A hash of the rows that the user agreed to lose. */
  agreed: string;
  /** What else the user agreed to remove. A memory goes only if its text still has that hash. */
  vault: { owner: string; field: string }[];
  memories: { uri: string; hash: string }[];
  /** How many memory sessions there were. */
  generations?: number;
  /** The names under which other writers hold the session. */
  otherNames?: string[];
  /** The last of the messages that are sent again. */
  through?: Position;
  /** Set while a request to delete may still land. It differs for each, and is not a time to wait for. */
  unanswered?: number;
  failure?: string;
}

/** Something of a session that the server still gives out after a take-back or a replacement. */
export interface Leftover {
  /** A secret should have gone. What is "kept" was not chosen to go, or is needed by another session. */
  kind: "secret" | "rows" | "kept";
  /** Where it is. This never quotes it. */
  where: string;
  memoryUri?: string;
  sessionId?: SessionId;
}

/** The search of the server that follows a take-back or a replacement. */
export interface RemovalCheck {
  destination: string;
  /** When it is next due. Absent once nothing is left that should have gone. */
  at?: number;
  result?: { at: number; since: number; left: Leftover[] };
  failure?: string;
}

/** The start of a session that is a copy of another's messages. `lib/store/forks/` finds it. */
export interface CopiedHistory {
  /** The last copied message, unless being older than the session shows that. */
  through?: Position;
  /** The last one that a recorded session holds too, and counts in usage. */
  heldThrough?: Position;
  /** The earlier sessions that have been found to hold some of it. */
  heldBy?: SessionId[];
  /** It is known where the copy began, or the user has said that it does not matter. */
  isTraced?: boolean;
  /** A turn of the session's own has been seen after a copy whose end only its origin's text shows. */
  hasEnded?: boolean;
  /** Indexed. For a copy of another agent's session, the `textHash` of each of its prompts. */
  promptHashes?: string[];
}

/** A session's first prompt of its own, or else its first copied one. */
export interface Opening extends Position, Pick<Message, "created" | "after" | "preview" | "textHash" | "wrapper"> {
  isTyped?: boolean;
}

/** How far an earlier release had delivered a session. What today's reading adds to those turns is not sent. */
export interface DeliveredEarlier {
  /** The time of the last delivered message. */
  through: number;
  /** If that is a prompt: its id, and when the earlier release last looked for its answer. */
  prompt?: { id: string; readAt: number };
}

/** Why some of a session should not be on the memory server. */
export type SentWrongly = "copy" | "program" | "added text" | "folder";

export interface Session {
  id: SessionId;
  /** The shape of `info`. Its messages each name their own. */
  format?: string;
  /** Null, like `about`, while only its messages have been seen. */
  info: Raw | null;
  about: SessionFacts | null;
  /** Indexed. */
  parentId?: SessionId;
  directory: string;
  /** The other folders that it has been in, or a session that it came from. */
  movedFrom?: string[];
  /** Indexed. The sessions that it came from, as a subagent or a fork. Absent until they have been looked for. */
  origins?: SessionId[];
  copy?: CopiedHistory;
  /** Indexed by `textHash`. */
  opening?: Opening;
  /** The wrapper of the first prompt of a session that it came from. If a program wrote that, this is the program's too. */
  originWrapper?: string;
  /** The unknown wrappers around its prompts, and its `originWrapper`. */
  wrappers?: string[];
  deliveredEarlier?: DeliveredEarlier;
  /** While it is private: the memory sessions in which the server holds rows of it that this install did not send. */
  foreignRows?: Since<{ destination: string; names: string[] }>;
  /** The latest call with which its model wrote to memory itself. */
  memoryWrite?: Since<{ messageId: string }>;
  /** Indexed. Since when it is private, and one of those two has put some of it on the server. */
  exposedSince?: number;
  /** Indexed by `at`. */
  removalCheck?: RemovalCheck;
  /** What `keepLocal` was before a take-back set it, for as long as that can be cancelled. */
  beforeTakeBack?: { keepLocal?: boolean; at: number };
  /** Indexed by `since`. */
  sentWrongly?: Since<{ reasons: SentWrongly[] }>;
  activeAt: number;
  /** The address that showed it last. Only a hint: engines can share a database. */
  engine?: string;
  /** When the stream last told of the session itself. A read begun earlier may be stale. */
  liveAt: number;
  /** Indexed. The engine that says that it is working on this session, or the companion. */
  busyOn?: string;
  /** These two outlast a break in the stream, until a read tells how the run stands. */
  asks?: Since<Ask>[];
  retry?: Since<Retrying>;
  alarm?: Since<Alarm>;
  /** Indexed. See `troubleTime`. */
  troubledAt?: number;
  deletedAt?: number;
  /** The formats of the engines that have deleted their copy. See `copies.ts`. */
  deletedIn?: string[];
  /** Why the engine will not give out its messages. */
  unrecordable?: string;
  /** The most messages that one read had to leave out. */
  skipped?: number;
  keepLocal?: boolean;
  /** The last that it is known to have had. */
  withdrawal?: Withdrawal;
  /** Indexed by `at`. */
  withdrawing?: WithdrawalJob;
  /** A copy of what the server held of it has rows that exist nowhere else. */
  soleCopy?: boolean;
  /** The rules for local projects that stood when the user had it sent, though its project was not known. */
  waived?: string[];
  starred?: boolean;
  last?: Position & { created: number };
  lastAnswer?: Position;
  /** An error that no answer has followed. */
  lastError?: string;
  /** A hash of the last error that was logged. */
  loggedError?: string;
  models: string[];
  /** How many of its messages were deleted or pruned here. Present exactly when it has a tombstone. */
  forgotten?: number;
  /** The latest read, and the latest in each other format. */
  read?: Reading;
  otherReads?: Reading[];
  /** Indexed. Since when the engine may hold something that we lack. */
  unreadSince?: number;
  /** Only a read that begins after this ends the doubt. */
  unreadAt?: number;
  /** With a `cause`, the engine was there, and the session could not be read from it. */
  readRetry?: { failures: number; at: number; cause?: Since<{ text: string }> };
  revertedFrom?: Position;
  /** The revert of the copy in another format than `info`'s, with that copy's time of update. An upgrade forgets it. */
  otherRevert?: { format: string; id: string; updated: number; from?: Position };
  /** Compactions caused by an overflow, each with the prompt that the engine then repeated. */
  overflows: { at: Position; repeat?: string }[];
  /** A hash of everything outside a message that decides its state. */
  basis: string;
  counts: Counts;
  /** Indexed by `at`. A patient wish waits for the running turn to end. */
  wish?: { reason: FlushReason; at: number; patient: boolean };
  /** Indexed. The last change that left something pending, until a flush takes it up. */
  unflushedAt?: number;
  /** Indexed. When this row or any of its parts were last written. */
  savedAt: number;
}

/** Streamed text of an unfinished part: `chunks` rows of the chunk table, then `tail`. */
export interface Stream {
  partId: string;
  /** Two addresses can lead to one engine, so only the first to stream a part is heard. */
  via: string;
  chunks: number;
  tail: string;
  length: number;
}

export interface Receipt {
  memoryId: MemoryId;
  archive: number;
  at: number;
  /** Each part read back: the mark that the server holds, and the digest of what it stands for. */
  parts: { mark: string; digest: string; leftOut?: LeftOut }[];
}

export interface Message extends Position {
  sessionId: SessionId;
  /** The shape of its body. It never changes. */
  format: string;
  /** Null while only its parts have been seen. `created` and `order` are then the time that we saw them. */
  about: MessageFacts | null;
  created: number;
  /** It was said after this time, though `created` is earlier, since the clock had been set back. */
  after?: number;
  liveAt: number;
  changedAt: number;
  /** Rises with each change of this row or its parts, other than of its state. */
  version: number;
  removedAt?: number;
  /** It was removed by an engine of another format, so the copy that its own engine still has does not bring it back. */
  removedElsewhere?: true;
  imported?: true;
  /** The user's word: skip it, or send it in spite of these reasons to keep it local. */
  choice?: "skip" | string[];
  starred?: boolean;
  streams: Stream[];
  /** Indexed. The message is still being written, as far as we know. */
  unfinished?: 1;
  /** It never finished and was settled as it stands. New activity undoes that. */
  interrupted?: boolean;
  /** One per sendable part, of its unmasked content. These never leave the browser. */
  digests: string[];
  sendableBytes: number;
  /** About how many tokens of text extraction would read. Absent until an earlier release's row has been read again. */
  textTokens?: number;
  bytes: number;
  /** Indexed. What a copy of this prompt, or of this note of the agent's, has in common with it. */
  copyKey?: string;
  /** A hash of how its text begins. */
  textHash?: string;
  /** What all of this prompt is wrapped in, if that leaves open whether a person or a program wrote it. */
  wrapper?: string;
  /** It ends in tool calls that ran, whose results the model has yet to answer. */
  awaitsModel?: true;
  /** An earlier release delivered its turn without it. */
  foundLate?: true;
  /** The first line of a prompt. */
  preview?: string;
  failure?: string;
  compaction?: { overflow: boolean; tailStartId?: string };
  /** By destination. */
  receipts: Record<string, Receipt>;
  state: MessageState;
  /** Indexed. Equal to `created` and `order` while the state is pending. */
  pendingAt?: number;
  pendingOrder?: number;
  /** What this row adds to its session's counts. */
  counted?: Counts;
}

/** What we know of a part, and its agent does not tell. */
export interface PartFlags {
  /** The agent had it once, and has removed it. */
  removed?: boolean;
  /** Some of its streamed text may have passed while we were not listening. */
  gapped?: boolean;
  /** Only its deltas were seen, so it may be reasoning. */
  untyped?: boolean;
}

export type Part = SourcePart & PartFlags;

/** A message in its agent's own shape. */
export interface RawMessage {
  info: Raw | null;
  parts: Part[];
}

export interface Body extends RawMessage {
  sessionId: SessionId;
  messageId: string;
}

/** For whatever keeps or writes the agent's own shapes: backups, and exports for the agent. */
export interface StoredMessage extends RawMessage {
  message: Message;
}

/** For everything else. */
export interface FullMessage {
  message: Message;
  blocks: Block[];
  details?: Details;
  /** The parts whose text we have only from the stream. An engine stores a text at its end, so it lacks these. */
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

/** What the engine shows once and forgets. */
export interface Incident {
  id: string;
  sessionId: SessionId;
  /** The message that it follows, or "" in a session that had none. */
  messageId: string;
  at: number;
  kind: "error" | "aborted" | "retry" | "permission" | "question" | "unknown";
  text: string;
  count: number;
  answer?: string;
}

/** What a memory plugin added to a prompt without putting it in the transcript. */
export interface ToldRecall {
  messageId: string;
  text: string;
  /** The addresses that it came from. */
  sources: string[];
}

/** A time when we were not listening to an engine. */
export interface Gap {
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
    counts: noCounts(),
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

/** For telling whether it was said before something else happened. */
export const madeAt = ({ created, after = 0 }: Pick<Message, "created" | "after">): number => Math.max(created, after);

export function noteWrapper(session: Session, name: string | undefined): void {
  if (name && !session.wrappers?.includes(name)) session.wrappers = [...(session.wrappers ?? []), name];
}

/** Whether the message was said in another session. */
export const isCopy = (message: Position & Pick<Message, "created" | "after">, { about, copy }: Session): boolean =>
  madeAt(message) < (about?.created ?? 0) || isUpTo(message, copy?.through);

export type Reverts = Pick<Session, "revertedFrom" | "otherRevert"> & { about?: Pick<SessionFacts, "rewinds"> | null };

const isWithin = ({ created, about }: Message, { from, to, fromOrdinal = 0 }: Rewind): boolean =>
  created >= from && created < to && (about?.ordinal ?? fromOrdinal) >= fromOrdinal;

export function isReverted(message: Message, { revertedFrom, otherRevert, about }: Reverts): boolean {
  if (about?.rewinds?.some((rewind) => isWithin(message, rewind))) return true;
  const isInOther = otherRevert && (otherRevert.format === message.format || message.created <= otherRevert.updated);
  return [revertedFrom, isInOther && otherRevert.from].some((from) => from && byPosition(message, from) >= 0);
}

/** A turn is a prompt, and all that follows it up to the next. */
export const beginsTurn = ({ about, compaction }: Message): boolean => about?.role === "user" && !compaction;

/** Whether it is shown and counted. */
export const isAudible = ({ about }: Pick<Message, "about">): boolean => !about?.silent;

export const foldersOf = ({ directory, movedFrom = [] }: Session): string[] =>
  [directory, ...movedFrom].filter(Boolean);

export function noteMovedFrom(session: Session, directory: string): void {
  if (directory && !session.movedFrom?.includes(directory))
    session.movedFrom = [...(session.movedFrom ?? []), directory];
}

export const isStarred = (session: Session): boolean => !!session.starred || session.counts.starred > 0;

export const keyOf = ({ sessionId, id }: Message): MessageKey => [sessionId, id];

/** By the id of the message that they follow. */
export function groupByMessage(incidents: readonly Incident[]): Map<string, Incident[]> {
  const groups = new Map<string, Incident[]>();
  for (const incident of incidents)
    groups.set(incident.messageId, [...(groups.get(incident.messageId) ?? []), incident]);
  return groups;
}
