// Records in their agent's own format, as a source provides them and as they are stored.

import type { MessageFacts, SessionFacts } from "./facts";
import type { Position, SessionId } from "./ids";

/** JSON that only the interpreter of its format may look into. */
export type Raw = object;

export interface SourceSession {
  id: SessionId;
  /** The name of the format of `info`, such as "opencode-2". */
  format: string;
  info: Raw;
  about: SessionFacts;
}

/** The smallest piece of a message that an agent writes, streams or removes by itself. */
export interface SourcePart<Data extends Raw = Raw> {
  /**
   * Unique within the session, and the same whether the part was streamed, read or imported. Memory servers store it.
   */
  id: string;
  data: Data;
}

/** A message without its parts. */
export interface MessageHead extends Position {
  format: string;
  info: Raw;
  about: MessageFacts;
}

export interface SourceMessage extends MessageHead {
  parts: SourcePart[];
  /** The id of the message that this one was part of, before the agent converted the session from another format. */
  splitFrom?: string;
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
