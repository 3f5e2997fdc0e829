// OpenCode 2's sessions and messages. Only what we rely on is required, and unknown fields are kept.
import * as v from "valibot";
import { IdSchema, SessionIdSchema, TimeSchema } from "../../../transcript/ids";

export const FORMAT = "opencode-2";

export const SessionInfoSchema = v.looseObject({
  id: SessionIdSchema,
  title: v.nullish(v.string()),
  parentID: v.nullish(SessionIdSchema),
  time: v.looseObject({ created: TimeSchema, updated: v.nullish(TimeSchema) }),
  revert: v.nullish(v.looseObject({ messageID: v.string() })),
});

export const PartSchema = v.looseObject({ type: v.string() });

/** A whole message, or its `info`, which is what remains after its parts are taken out. */
export const MessageSchema = v.looseObject({
  // Limited, because part ids are derived from it and must be valid ids too.
  id: v.pipe(IdSchema, v.maxLength(200)),
  type: v.string(),
  time: v.looseObject({ created: TimeSchema, completed: v.nullish(TimeSchema) }),
});

export type SessionInfo = v.InferOutput<typeof SessionInfoSchema>;
export type MessageInfo = v.InferOutput<typeof MessageSchema>;
export type PartData = v.InferOutput<typeof PartSchema>;

/**
 * Only an answer has a content list whose items are its parts. The parts of other messages are derived from their
 * fields, and get these types.
 */
export const DERIVED_PART = {
  prompt: "message.text",
  file: "message.file",
  recalled: "message.recalled",
  compaction: "message.compaction",
  body: "message.body",
} as const;
