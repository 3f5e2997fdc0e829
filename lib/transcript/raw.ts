// Records in their agent's own shape, as a source hands them over and as they are stored.

import type { MessageFacts, SessionFacts } from "./facts";
import type { Position, SessionId } from "./ids";

/** JSON that only the interpreter of its format looks into. */
export type Raw = object;

export interface SourceSession {
  id: SessionId;
  /** The name of the shape that `info` has. */
  format: string;
  info: Raw;
  about: SessionFacts;
}

/** The smallest piece of a message that an agent writes, streams or removes by itself. */
export interface SourcePart<Data extends Raw = Raw> {
  /** Unique in its session, and the same however the part reached us. Memory servers hold it. */
  id: string;
  data: Data;
}

/** A message less its parts. */
export interface MessageHead extends Position {
  format: string;
  info: Raw;
  about: MessageFacts;
}

export interface SourceMessage extends MessageHead {
  parts: SourcePart[];
  /** It was a piece of that message until the agent took the session over from another format. */
  splitFrom?: string;
}
