// Code shared by the interpreters of all file-based agents.

import * as v from "valibot";
import { addedBlockId, type Block, SAFE_IMAGE_URL, type ToolCall } from "../../transcript/blocks";
import { IdSchema, TimeSchema } from "../../transcript/ids";
import type { MaskJson } from "../../transcript/interpreter";
import { unclosedPrivateAt } from "../../transcript/tagged-spans";
import { isLine } from "./reader";

/** The fields that a reader adds to a message, beside the agent's own. */
export const COMMON_MESSAGE_FIELDS = {
  role: v.picklist(["user", "assistant", "other"]),
  created: TimeSchema,
  endedAt: v.optional(TimeSchema),
  replyTo: v.optional(IdSchema),
  /** The message is the first prompt of a session that a script started. */
  fromScript: v.optional(v.boolean()),
};

/** Splits a prompt's text into blocks. A program added the text before `start` and after `end`. */
export function promptBlocks(id: string, text: string, start: number, end: number): Block[] {
  if (start > 0 && !text.slice(start, end).trim()) return [{ type: "text", id, text, added: true }];
  // Splitting inside a private span would expose the rest of it.
  const from = unclosedPrivateAt(text.slice(0, start));
  const [above, typed, below] = [text.slice(0, from).trim(), text.slice(from, end).trim(), text.slice(end).trim()];
  const added = (blockId: string, words: string): Block[] =>
    words ? [{ type: "text", id: blockId, text: words, added: true }] : [];
  return [
    ...added(addedBlockId(id), above),
    { type: "text", id, text: above || below ? typed : text },
    ...added(`${id}.below`, below),
  ];
}

/** The block for a plan that the model wrote, which the agent passes back to it as a prompt. */
export const planBlock = (id: string, text: string): Block => ({
  type: "text",
  id,
  text,
  added: true,
  title: text.match(/^#+ +(?:Plan: *)?(.+)/m)?.[1] ?? "A plan",
});

export const PLAIN_CALL = {
  files: [],
  attachments: [],
  pruned: false,
  edits: [],
  todos: [],
  questions: [],
} satisfies Partial<ToolCall>;

type Ending = Pick<ToolCall, "outcome" | "status" | "failure" | "exitCode">;

export const WAITING: Ending = { outcome: "waiting" };
export const STOPPED: Ending = { outcome: "stopped", status: "error" };
export const SUCCEEDED: Ending = { outcome: "ok", status: "completed", failure: undefined };

export function failedWith(reason: string, exitCode?: number): Ending {
  const failure = exitCode ? `exit ${exitCode}` : reason.trim().slice(0, 2000) || "failed";
  return { outcome: "failed", status: "error", failure, exitCode: exitCode || undefined };
}

/** A transcript file does not record what its agent later drops from the context, so all content counts. */
export const givenToModel = (_: unknown, blocks: readonly Block[]): Block[] =>
  blocks.filter(({ type }) => type !== "note" && type !== "unknown");

/** The fields that identify a line. They are never masked, even if the user's own patterns match them. */
const STRUCTURAL_FIELD = /^(?:type|subtype|kind|role|timestamp|id|uuid|replyTo|promptSource)$|(?:_id|Id|Uuid)$/;
/** Inside these fields, every key belongs to the tool, so nothing is exempt from masking. */
const CONTENT = new Set(["input", "arguments", "answers", "result", "changes"]);

const DATA_URL = /^data:[\w.+/-]*(?:;[^,\s]*)?;base64,/;

/**
 * Masks lines for an export. Binary data is dropped, because it cannot be searched for secrets, unless it is an image.
 */
export function maskLines(value: unknown, hide: MaskJson): unknown {
  if (Array.isArray(value)) return value.map((item) => maskLines(item, hide));
  if (typeof value === "string" && DATA_URL.test(value)) return SAFE_IMAGE_URL.test(value) ? value : "data:,";
  if (!isLine(value)) return hide(value);
  if (value.type === "base64")
    return { ...value, data: SAFE_IMAGE_URL.test(`data:${String(value.media_type)};base64,`) ? value.data : "" };
  return Object.assign(
    {},
    ...Object.entries(value).map(([key, item]) => {
      if (STRUCTURAL_FIELD.test(key) && typeof item === "string") return { [key]: item };
      return CONTENT.has(key) ? hide({ [key]: item }) : { [key]: maskLines(item, hide) };
    }),
  );
}
