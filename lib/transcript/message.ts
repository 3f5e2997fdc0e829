// A stored message: its row, its body, and the text that is still streaming into it.

import type { Block } from "./blocks";
import type { Counts, MessageState } from "./counts";
import type { MessageDetails, MessageFacts } from "./facts";
import type { MemoryId, MessageKey, Position, SessionId } from "./ids";
import type { LeftOut } from "./placeholders";
import type { Part, Raw } from "./raw";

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
  textTokens: number;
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

/** What a memory plugin added to a prompt without putting it in the transcript. */
export interface ReportedRecall {
  messageId: string;
  text: string;
  /** The URIs of the memories that the text came from. */
  sources: string[];
}

export function newMessage([sessionId, id]: MessageKey, format: string, now: number): Message {
  const content = { streams: [], digests: [], sendableBytes: 0, textTokens: 0, bytes: 0 };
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

/** A turn is a prompt, and all that follows it up to the next. */
export const beginsTurn = ({ about, compaction }: Message): boolean => about?.role === "user" && !compaction;

/** Whether the message is shown and counted. */
export const isVisible = ({ about }: Pick<Message, "about">): boolean => !about?.silent;

export const keyOf = ({ sessionId, id }: Message): MessageKey => [sessionId, id];
