// What is stored of Claude Code's lines. A message has the fields of its first line, and a part for each block.

import * as v from "valibot";
import { HEAD } from "../journal-records";

export const FORMAT = "claude-code";

/**
 * `line` is its first, less the content. `usage` and `stop_reason` are those of its last. `interruption` is the line
 * that tells that the user stopped it, and `error` is the text of a failed request.
 */
export const InfoSchema = v.looseObject(HEAD);

/**
 * A `block` of a message, with the `uuid` and `timestamp` of its line; or a whole `line` of another type.
 * A call gains the `outcome` that answers it, and a subagent's `agentId`. A recall is `early` if it came before its prompt.
 */
export const PartSchema = v.looseObject({});

export type Info = v.InferOutput<typeof InfoSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;
