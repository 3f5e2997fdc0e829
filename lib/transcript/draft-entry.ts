// One message, with its body, while a transaction edits it.
import type { Interpreter } from "./interpreter";
import type { Chunk, ChunkKey, Message, RawMessage, StoredMessage } from "./message";

export interface DraftEntry extends StoredMessage {
  /** The interpreter of the message's format. */
  interpreter: Interpreter;
  /** The stored chunks of streamed text. They are not loaded if the transaction only appends text. */
  chunks: Chunk[];
  /** What must be written back: nothing, the message's row, or both the row and the body. */
  changed: "no" | "row" | "body";
  /**
   * When the agent last wrote the message. Set when we read it some time later, so that the idle delay counts from
   * then.
   */
  quietSince?: number;
  /** During a restore: whether the backup lists the message as committed. */
  wasCommitted?: boolean;
  /** The keys of the chunks to delete. */
  obsoleteChunks: ChunkKey[];
}

/** The body may be omitted by a transaction that changes only the message's row. */
export const newDraftEntry = (
  message: Message,
  interpreter: Interpreter,
  { info, parts }: RawMessage = { info: null, parts: [] },
  chunks: Chunk[] = [],
): DraftEntry => ({
  message,
  interpreter,
  info,
  parts,
  chunks,
  changed: "no",
  obsoleteChunks: [],
});

export function markRowChanged(entry: DraftEntry): void {
  if (entry.changed === "no") entry.changed = "row";
}
