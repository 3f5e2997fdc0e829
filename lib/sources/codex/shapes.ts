// The stored form of Codex's lines. A message is a prompt, or one model response with its tool calls. Codex writes most
// things twice, as an event for the screen and as a response item for the model. The event is kept if there is one.

import * as v from "valibot";
import { COMMON_MESSAGE_FIELDS } from "../jsonl/records";

export const FORMAT = "codex";

/**
 * A prompt has its `line`, without the content. An answer has its `model` and `provider`, its `usage` line, and the
 * `ending` line of a turn that failed or was stopped. `summary` marks a compaction's summary.
 */
export const InfoSchema = v.looseObject({
  ...COMMON_MESSAGE_FIELDS,
  ordinal: v.optional(v.number()),
  turnId: v.optional(v.string()),
});

/**
 * One of: a piece of a prompt's `content`; a line of text (`said`); or a tool's `call`, `output` and `item` (the event
 * that shows what it did). A script is `covered` once it has produced an item. A recall is `early` if it came before
 * its prompt.
 */
export const PartSchema = v.looseObject({});

export type Info = v.InferOutput<typeof InfoSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;

/** An editor puts its context above this heading. */
export const REQUEST_HEADING = "## My request for Codex:";
