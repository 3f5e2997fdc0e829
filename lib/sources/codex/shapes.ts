// What is stored of Codex's lines. A message is a prompt, or one response of the model with the calls that it made.
// Codex says most things twice, for the screen and for the model. The copy for the screen is kept, where there is one.

import * as v from "valibot";
import { HEAD } from "../journal-records";

export const FORMAT = "codex";

/**
 * A prompt has its `line`, less the content. An answer has its `model` and `provider`, the line that gives its `usage`,
 * and the `ending` of a turn that failed or was stopped. `summary` marks what a compaction left.
 */
export const InfoSchema = v.looseObject({ ...HEAD, ordinal: v.optional(v.number()), turnId: v.optional(v.string()) });

/**
 * One piece of a prompt's `content`; or a line that is `said`; or any of a tool's `call`, its `output`, and the `item`
 * that shows what it did. A script is `covered` once an item has come of it. A recall is `early` if it came before its prompt.
 */
export const PartSchema = v.looseObject({});

export type Info = v.InferOutput<typeof InfoSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;

/** An editor puts its context above this. */
export const REQUEST = "## My request for Codex:";
