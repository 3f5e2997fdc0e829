// A backup is gzipped JSON Lines: a header, these lines, and an end. It holds no key and no password.
import * as v from "valibot";
import type { Commit } from "../alignment/commit";
import type { Link } from "../alignment/link";
import { field } from "../connection/fields";
import { LEVELS, LOG_CODES, type LogCode, type LogRow, SOURCES } from "../log/codes";
import { type Config, SettingsSchema } from "../settings/settings";
import { AnyPartSchema, MessageInfoSchema, SessionInfoSchema } from "../sources/opencode-1/shapes";
import { IdSchema, MemoryIdSchema, SessionIdSchema } from "../transcript/ids";
import type { Gap, Mark, Message, Session } from "../transcript/records";
import type { Tombstone } from "./draft/tombstone";

export const BACKUP_FORMAT = "keptlog-backup";
/** Raise it when a release could not read what the next one writes, and keep reading every older one. */
export const BACKUP_VERSION = 1;

const [text, number, flag] = [v.string(), v.number(), v.optional(v.boolean())];
const texts = v.array(text);
const time = v.pipe(number, v.minValue(0), v.maxValue(8.64e15));
const memory = v.object({ id: MemoryIdSchema, uri: text });
const place = { destination: text, sessionId: SessionIdSchema, memory };

const ConfigSchema: v.GenericSchema<unknown, Config> = v.object({
  installedAt: time,
  settings: SettingsSchema,
  connection: v.nullable(
    v.object({ url: v.pipe(text, v.url()), account: text, user: text, destination: text, sendFrom: time }),
  ),
});

export const HeaderSchema = v.object({
  format: v.literal(BACKUP_FORMAT),
  version: v.pipe(number, v.integer(), v.minValue(1)),
  createdAt: time,
  config: ConfigSchema,
});

/** What cannot be worked out again. Not its engine: the one at that address on another computer would call it deleted. */
const SessionSchema = v.object({
  id: SessionIdSchema,
  info: v.nullable(SessionInfoSchema),
  activeAt: time,
  deletedAt: v.optional(time),
  secondRuntime: v.optional(v.literal(true)),
  keepLocal: flag,
  starred: flag,
  lastError: v.optional(text),
  read: v.optional(v.object({ at: time, updated: time, through: time, count: number })),
} satisfies Partial<Record<keyof Session, unknown>>);

const MessageSchema = v.object({
  id: IdSchema,
  created: time,
  info: v.nullable(MessageInfoSchema),
  changedAt: time,
  removedAt: v.optional(time),
  imported: v.optional(v.literal(true)),
  choice: v.optional(v.union([v.literal("skip"), texts])),
  starred: flag,
  interrupted: flag,
  receipts: v.record(
    text,
    v.object({
      memoryId: MemoryIdSchema,
      archive: number,
      at: time,
      parts: v.array(v.object({ mark: text, digest: text })),
    }),
  ),
  state: v.picklist(["pending", "committed", "local"]),
} satisfies Partial<Record<keyof Message, unknown>>);

const MarkSchema: v.GenericSchema<unknown, Mark> = v.object({
  id: text,
  sessionId: SessionIdSchema,
  messageId: text,
  at: time,
  kind: v.picklist(["error", "aborted", "retry", "permission", "question"]),
  text,
  count: number,
  answer: v.optional(text),
});

const LinkSchema: v.GenericSchema<unknown, Link> = v.object({
  ...place,
  earlier: v.array(memory),
  archives: number,
  unclaimed: v.array(v.object({ messageId: text, mark: text, memoryId: MemoryIdSchema, archive: number })),
  strangers: texts,
  accepted: texts,
  verified: v.optional(
    v.object({
      at: time,
      atEngine: v.nullable(number),
      archived: number,
      missing: texts,
      doubled: texts,
      foreign: v.array(v.object({ id: text, excerpt: text })),
    }),
  ),
  mismatch: v.optional(v.literal(1)),
});

const CommitSchema: v.GenericSchema<unknown, Commit> = v.object({
  ...place,
  archive: number,
  at: time,
  messages: number,
  extraction: v.variant("state", [
    v.object({ state: v.literal("running") }),
    v.object({ state: v.literal("failed"), reason: text }),
    v.object({
      state: v.literal("done"),
      memories: v.array(v.object({ change: v.picklist(["added", "updated", "deleted"]), uri: text, text })),
    }),
  ]),
  checkAt: v.optional(time),
});

const TombstoneSchema: v.GenericSchema<unknown, Tombstone> = v.object({
  id: SessionIdSchema,
  through: time,
  messageIds: texts,
  updated: time,
  onServer: v.boolean(),
  keepLocal: v.boolean(),
});

const GapSchema: v.GenericSchema<unknown, Gap> = v.object({ engine: text, from: time, to: time });

const LogSchema: v.GenericSchema<unknown, Omit<LogRow, "id">> = v.object({
  // A later release with the same format may know more codes.
  code: v.fallback(
    v.custom<LogCode>((code) => typeof code === "string" && Object.hasOwn(LOG_CODES, code)),
    "log.unknown",
  ),
  level: v.picklist(LEVELS),
  source: v.picklist(SOURCES),
  message: text,
  time,
  firstTime: time,
  count: number,
  sessionId: v.optional(SessionIdSchema),
  messageId: v.optional(text),
  details: v.optional(v.record(text, v.unknown())),
  fold: v.optional(text),
});

const line = <K extends string, E extends v.ObjectEntries>(kind: K, entries: E) =>
  v.object({ kind: v.literal(kind), ...entries });

/** A session's line comes first, then its messages, and then its `delivery`, which counts on their receipts. */
export const LineSchema = v.variant("kind", [
  line("tombstone", { tombstone: TombstoneSchema }),
  line("session", { session: SessionSchema, marks: v.array(MarkSchema) }),
  line("message", {
    sessionId: SessionIdSchema,
    message: MessageSchema,
    parts: v.array(v.object({ data: AnyPartSchema, removed: flag, gapped: flag, untyped: flag })),
  }),
  line("delivery", {
    sessionId: SessionIdSchema,
    links: v.array(LinkSchema),
    commits: v.array(CommitSchema),
    flushing: v.boolean(),
  }),
  line("gap", { gap: GapSchema }),
  line("log", { log: LogSchema }),
  line("end", { lines: number }),
]);

export type Header = v.InferOutput<typeof HeaderSchema>;
export type Line = v.InferOutput<typeof LineSchema>;
export type LineOf<K extends Line["kind"]> = Extract<Line, { kind: K }>;

const only = <T extends object>(schema: { entries: object }, row: T): T =>
  Object.assign(Object.create(null), ...Object.keys(schema.entries).map((key) => ({ [key]: field(row, key) })));

export const sessionToKeep = (session: Session): LineOf<"session">["session"] => only(SessionSchema, session);
export const messageToKeep = (message: Message): LineOf<"message">["message"] => only(MessageSchema, message);
