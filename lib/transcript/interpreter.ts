import type { GenericSchema } from "valibot";
import type { Block } from "./blocks";
import type { MessageDetails, MessageFacts, SessionFacts } from "./facts";
import type { Raw, SourcePart } from "./raw";

/** The stages of a part. An incoming version at an earlier stage than the stored one is out of date. */
export const PROGRESS = { begun: 0, running: 1, finished: 2 } as const;
export type Progress = (typeof PROGRESS)[keyof typeof PROGRESS];

/** Returns a JSON value with the secrets in its strings masked. */
export type MaskJson = (value: unknown) => unknown;

/**
 * Converts one format's raw records to Keptlog's types. Every method is pure. Records are validated with `schemas`
 * before a method sees them, so an interpreter declares its own types for them.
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
   * Returns one block for each part, in order, and none for bookkeeping parts. Text that a program put around the
   * user's words becomes an extra block. `info` is null if only the parts have arrived.
   */
  blocks(info: Info | null, parts: readonly SourcePart<Data>[]): Block[];
  /** Usage is summed over all steps of the message. `session` can show which version of the agent wrote it. */
  details(info: Info, parts: readonly SourcePart<Data>[], session?: Raw | null): MessageDetails;
  /** The blocks that the agent sends to its model for a message in its context. `blocks` excludes removed ones. */
  forModel(about: MessageFacts, blocks: readonly Block[]): Block[];

  progress(data: Data): Progress;
  /**
   * The text so far, if the part is of a kind that is streamed. An agent that does not stream omits these three
   * methods.
   */
  streamedText?(data: Data): string | undefined;
  withStreamedText?(data: Data, text: string): Data;
  /** An empty, unfinished part, to collect deltas that arrive for a part that was never announced. */
  blankPart?(id: string): Data;

  /**
   * Masks secrets for an export. The result must stay importable by the agent. Binary data is dropped, because it
   * cannot be searched for secrets.
   */
  mask: {
    session(info: SessionInfo, hide: MaskJson): SessionInfo;
    message(info: Info, hide: MaskJson): Info;
    part(data: Data, hide: MaskJson): Data;
  };
}
