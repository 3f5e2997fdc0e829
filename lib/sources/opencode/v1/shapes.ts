// OpenCode 1's sessions, messages and parts. Only what we rely on is required, and unknown fields are kept.
import * as v from "valibot";
import { IdSchema, SessionIdSchema, TimeSchema } from "../../../transcript/ids";

export const FORMAT = "opencode-1";

const time = TimeSchema;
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
