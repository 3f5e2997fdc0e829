// The schemas of the memory-related rows in a backup.
import * as v from "valibot";
import type { Memory, MemoryChangeRow } from "../../memories/model/memory";
import type { Recall } from "../../memories/model/recall";
import { IdSchema, MemoryIdSchema, SessionIdSchema, TimeSchema as time } from "../../transcript/ids";
import type { SavedServerFile } from "../../withdrawal/model/saved-file";

const text = v.string();

export const MemorySchema: v.GenericSchema<unknown, Memory> = v.object({
  destination: text,
  uri: text,
  text,
  trailer: text,
  changedAt: time,
  stamp: v.optional(text),
  listedAt: v.optional(time),
  forgottenAt: v.optional(time),
  returned: v.optional(v.object({ at: time, of: text })),
});

export const ChangeSchema: v.GenericSchema<unknown, MemoryChangeRow> = v.object({
  destination: text,
  uri: text,
  id: text,
  at: time,
  change: v.picklist(["added", "updated", "deleted", "corrected", "forgotten", "put back"]),
  text,
  before: v.optional(text),
  origin: v.optional(
    v.object({
      sessionId: SessionIdSchema,
      memoryId: MemoryIdSchema,
      archive: v.number(),
      turns: v.array(v.object({ number: v.number(), messageId: IdSchema })),
    }),
  ),
});

export const RecallSchema: v.GenericSchema<unknown, Recall> = v.object({
  sessionId: SessionIdSchema,
  messageId: IdSchema,
  at: time,
  given: v.array(v.object({ uri: text, title: text })),
  counted: v.array(text),
  text: v.optional(text),
});

export const SavedServerFileSchema: v.GenericSchema<unknown, SavedServerFile> = v.object({
  sessionId: SessionIdSchema,
  withdrawal: text,
  path: text,
  rowIds: v.array(text),
  at: time,
  text,
});
