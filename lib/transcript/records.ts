// What is stored about sessions and messages. A field marked "indexed" is absent unless it applies, so
// that its index lists exactly the rows that need attention.
import type { MessageInfo, PartData, SessionInfo } from "../sources/opencode-1/shapes";
import { byPosition, type MemoryId, type Position, type SessionId } from "./ids";

export type MessageState = "pending" | "committed" | "local";

export type FlushReason =
  "tab closed" | "idle" | "error" | "compaction" | "full batch" | "start-up" | "asked" | "repair";

export interface Counts extends Record<MessageState, number> {
  /** Local only for their age or origin, and so sent when the user asks for the session. */
  sendable: number;
  /** Not removed in the engine. */
  present: number;
  starred: number;
  failed: number;
  pendingBytes: number;
  bytes: number;
  /** In millionths of a dollar, so that adding and subtracting is exact. */
  cost: number;
}

export interface Session {
  id: SessionId;
  /** Null while only its messages have been seen. */
  info: SessionInfo | null;
  /** Indexed. */
  parentId?: SessionId;
  directory: string;
  activeAt: number;
  /** The address that showed it last. Only a hint: engines can share a database. */
  engine?: string;
  /** When the stream last told of the session itself. A read begun earlier may be stale. */
  liveAt: number;
  /** Indexed. The engine that says that it is working on this session. */
  busyOn?: string;
  retrying?: boolean;
  deletedAt?: number;
  secondRuntime?: true;
  keepLocal?: boolean;
  starred?: boolean;
  last?: Position;
  lastAnswer?: Position;
  /** An error that no answer has followed. */
  lastError?: string;
  models: string[];
  /** How many of its messages were deleted or pruned here. Present exactly when it has a tombstone. */
  forgotten?: number;
  /** The last complete read: the `time.updated` that it covers, how far back the next must go, and how many messages the engine had. */
  read?: { at: number; updated: number; through: number; count: number };
  /** Indexed. Since when the engine may hold something that we lack. */
  unreadSince?: number;
  /** Only a read that begins after this ends the doubt. */
  unreadAt?: number;
  readRetry?: { failures: number; at: number };
  revertedFrom?: Position;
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
  parts: { mark: string; digest: string }[];
}

export interface Message extends Position {
  sessionId: SessionId;
  /** Null while only its parts have been seen. `created` is then the time that we saw them. */
  info: MessageInfo | null;
  liveAt: number;
  changedAt: number;
  /** Rises with each change of this row or its parts, other than of its state. */
  version: number;
  removedAt?: number;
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
  bytes: number;
  /** The first line of a prompt. */
  preview?: string;
  failure?: string;
  compaction?: { overflow: boolean; tailStartId?: string };
  /** By destination. */
  receipts: Record<string, Receipt>;
  state: MessageState;
  /** Indexed. Equal to `created` while the state is pending. */
  pendingAt?: number;
  /** What this row adds to its session's counts. */
  counted?: Counts;
}

export interface Part {
  data: PartData;
  removed?: boolean;
  /** Some of its streamed text may have passed while we were not listening. */
  gapped?: boolean;
  /** Only its deltas were seen, so it may be reasoning. */
  untyped?: boolean;
}

export interface Body {
  messageId: string;
  parts: Part[];
}

export interface Chunk {
  messageId: string;
  partId: string;
  n: number;
  text: string;
}

/** What the engine shows once and forgets. */
export interface Mark {
  id: string;
  sessionId: SessionId;
  /** The message that it follows, or "" in a session that had none. */
  messageId: string;
  at: number;
  kind: "error" | "aborted" | "retry" | "permission" | "question";
  text: string;
  count: number;
  answer?: string;
}

/** A time when we were not listening to an engine. */
export interface Gap {
  engine: string;
  from: number;
  to: number;
}

const COUNTS = [
  "pending",
  "committed",
  "local",
  "sendable",
  "present",
  "starred",
  "failed",
  "pendingBytes",
  "bytes",
  "cost",
] as const;

export const noCounts = (): Counts => ({
  pending: 0,
  committed: 0,
  local: 0,
  sendable: 0,
  present: 0,
  starred: 0,
  failed: 0,
  pendingBytes: 0,
  bytes: 0,
  cost: 0,
});

export function addCounts(to: Counts, counts: Counts, sign: 1 | -1): void {
  for (const key of COUNTS) to[key] += sign * counts[key];
}

export const sameCounts = (a: Counts, b: Counts): boolean => COUNTS.every((key) => a[key] === b[key]);

export const recorded = (counts: Counts): number => counts.pending + counts.committed + counts.local;

export const titleOf = (session: Session): string => session.info?.title || "Untitled session";

export function newSession(id: SessionId): Session {
  return {
    id,
    info: null,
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

export function newMessage(id: string, sessionId: SessionId, now: number): Message {
  const content = { streams: [], digests: [], sendableBytes: 0, bytes: 0 };
  return {
    id,
    sessionId,
    created: now,
    info: null,
    liveAt: 0,
    changedAt: now,
    version: 0,
    ...content,
    receipts: {},
    state: "pending",
  };
}

export const isForkCopy = (message: Message, session: Session): boolean =>
  message.created < (session.info?.time.created ?? 0);

export const isReverted = (message: Message, { revertedFrom }: Session): boolean =>
  revertedFrom !== undefined && byPosition(message, revertedFrom) >= 0;

export const isStarred = (session: Session): boolean => !!session.starred || session.counts.starred > 0;
