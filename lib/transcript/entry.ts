// One message while a transaction works on it.
import type { Interpreter } from "./interpreter";
import type { Chunk, ChunkKey, Message, RawMessage, StoredMessage } from "./records";

export interface Entry extends StoredMessage {
  /** That of its format. */
  interpreter: Interpreter;
  /** Stored streamed text. Loaded unless the transaction only appends to it. */
  chunks: Chunk[];
  /** How much must be written: nothing, the message's row, or its body too. */
  changed: "no" | "row" | "body";
  /** When its engine last wrote it, if it has only now been read. */
  quietSince?: number;
  /** Whether it was committed in the backup that it has just come from. */
  wasCommitted?: boolean;
  /** Keys of chunks that are no longer needed. */
  spent: ChunkKey[];
}

/** A transaction that changes only the row leaves the body unread. */
export const newEntry = (
  message: Message,
  interpreter: Interpreter,
  { info, parts }: RawMessage = { info: null, parts: [] },
  chunks: Chunk[] = [],
): Entry => ({
  message,
  interpreter,
  info,
  parts,
  chunks,
  changed: "no",
  spent: [],
});

export function touch(entry: Entry): void {
  if (entry.changed === "no") entry.changed = "row";
}
