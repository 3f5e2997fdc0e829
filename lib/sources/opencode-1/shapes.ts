// The engine's sessions, messages and parts. Only what we rely on is required, and unknown fields are kept.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import { IdSchema, SessionIdSchema } from "../../transcript/ids";

const MAX_DATE = 8.64e15;
const time = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_DATE));
const text = v.nullish(v.string());
const count = v.nullish(v.number());
const flag = v.nullish(v.boolean());
const span = v.nullish(v.looseObject({ start: count, end: count, compacted: count }));

export const SessionInfoSchema = v.looseObject({
  id: SessionIdSchema,
  title: text,
  directory: text,
  parentID: v.nullish(SessionIdSchema),
  time: v.looseObject({ created: time, updated: v.nullish(time), archived: count }),
  revert: v.nullish(v.looseObject({ messageID: v.string() })),
});

export const MessageInfoSchema = v.looseObject({
  id: IdSchema,
  sessionID: SessionIdSchema,
  role: v.string(),
  time: v.looseObject({ created: time, completed: v.nullish(time) }),
  parentID: text,
  modelID: text,
  providerID: text,
  cost: count,
  tokens: v.nullish(
    v.looseObject({
      input: count,
      output: count,
      reasoning: count,
      cache: v.nullish(v.looseObject({ read: count, write: count })),
    }),
  ),
});

const PartSchema = v.looseObject({
  id: IdSchema,
  type: v.string(),
  text,
  time: span,
  synthetic: flag,
  ignored: flag,
  tool: text,
  callID: text,
  state: v.nullish(v.looseObject({ status: v.string(), title: text, time: span })),
  overflow: flag,
  tail_start_id: text,
});

/** A part whose known fields have another shape is kept whole, under `raw`. */
export const AnyPartSchema = v.union([
  PartSchema,
  v.pipe(
    v.looseObject({ id: IdSchema }),
    v.transform((raw): v.InferOutput<typeof PartSchema> => ({ id: raw.id, type: "unreadable", raw })),
  ),
]);

export const EngineMessageSchema = v.object({ info: MessageInfoSchema, parts: v.array(AnyPartSchema) });

export type SessionInfo = v.InferOutput<typeof SessionInfoSchema>;
export type MessageInfo = v.InferOutput<typeof MessageInfoSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;
export type EngineMessage = v.InferOutput<typeof EngineMessageSchema>;

export const updatedAt = (info: SessionInfo): number => info.time.updated ?? info.time.created;

/** `summary.diffs` holds whole files, can reach many megabytes, and is not something that was said. */
export function withoutDiffs<T extends SessionInfo | MessageInfo>(info: T): T {
  const { summary } = info;
  const diffs = field(summary, "diffs");
  if (typeof summary !== "object" || !Array.isArray(diffs) || diffs.length === 0) return info;
  return { ...info, summary: { ...summary, diffs: [] } };
}

export interface EngineError {
  name: string;
  message: string;
  aborted: boolean;
}

/** Keeps an error's name and text, and drops the provider's headers and body. */
export function readError(error: unknown): EngineError {
  const name = textField(error, "name") ?? "Error";
  const message = textField(error) ?? textField(error, "data", "message") ?? textField(error, "message") ?? name;
  return { name, message, aborted: name === "MessageAbortedError" };
}
