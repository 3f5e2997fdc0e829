import type { GenericSchema } from "valibot";
import type { Block } from "./blocks";
import type { Details, MessageFacts, SessionFacts } from "./facts";
import type { Raw, SourcePart } from "./raw";

/** How far a part has come. A copy that has come less far than ours is an old one. */
export const PROGRESS = { begun: 0, running: 1, finished: 2 } as const;
export type Progress = (typeof PROGRESS)[keyof typeof PROGRESS];

/** Gives a JSON value with the secrets in its strings hidden. */
export type Hide = (value: unknown) => unknown;

/**
 * All that is known of one format's shapes. Every method is pure, and is given only what the format's own `schemas`
 * have passed, so an interpreter states its own types for the three kinds of record.
 */
export interface Interpreter<SessionInfo extends Raw = Raw, Info extends Raw = Raw, Data extends Raw = Raw> {
  schemas: {
    session: GenericSchema<unknown, SessionInfo>;
    message: GenericSchema<unknown, Info>;
    part: GenericSchema<unknown, Data>;
  };

  session(info: SessionInfo): SessionFacts;
  message(info: Info): MessageFacts;
  /**
   * One block for each part, in order, and none for bookkeeping. What a program put around the user's words in one part
   * gets a further block. `info` is null until it has been seen.
   */
  blocks(info: Info | null, parts: readonly SourcePart<Data>[]): Block[];
  /** Its usage is that of all its steps. `session` can tell which version of the agent wrote it. */
  details(info: Info, parts: readonly SourcePart<Data>[], session?: Raw | null): Details;
  /** What the agent gives the model of a message that is in its context. The blocks are those that still stand. */
  forModel(about: MessageFacts, blocks: readonly Block[]): Block[];

  progress(data: Data): Progress;
  /** The text so far, if the part is of a kind that deltas add to. An agent that streams nothing lacks these three. */
  streamedText?(data: Data): string | undefined;
  withStreamedText?(data: Data, text: string): Data;
  /** An unfinished part with no text, to hold deltas whose part was never announced. */
  blankPart?(id: string): Data;

  /** For an export. Each keeps what the agent needs to take the record back, and leaves out bytes that cannot be searched for secrets. */
  mask: {
    session(info: SessionInfo, hide: Hide): SessionInfo;
    message(info: Info, hide: Hide): Info;
    part(data: Data, hide: Hide): Data;
  };
}
