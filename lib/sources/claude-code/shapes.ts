// The stored form of Claude Code's lines. A message has the fields of its first line, and a part for each content
// block.

import * as v from "valibot";
import { COMMON_MESSAGE_FIELDS } from "../jsonl/records";

export const FORMAT = "claude-code";

/**
 * `line` is the message's first line without its content. `usage`, `stop_reason` and version 1's `costUSD` come from its
 * last line. `interruption` is the line that records the user stopping it, and `error` is the text of a failed request.
 * `progress` has the model and the usage that the parent's file gives for a subagent's answer.
 */
export const InfoSchema = v.looseObject(COMMON_MESSAGE_FIELDS);

/**
 * Either a content `block` with the `uuid` and `timestamp` of its line, or a whole `line` of another type. A tool call
 * later gains its `outcome`, and a subagent's `agentId`. A recall is `early` if it came before its prompt.
 */
export const PartSchema = v.looseObject({});

export type Info = v.InferOutput<typeof InfoSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;
