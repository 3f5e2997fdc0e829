// A backup is gzipped JSON Lines: a header, the lines defined here, and an end marker. It contains no keys or
// passwords.

import * as v from "valibot";
import { field } from "../../connection/fields";
import type { Commit } from "../../delivery/model/commit";
import { WithdrawalSchema } from "../../delivery/model/lease";
import type { Link } from "../../delivery/model/link";
import { LEVELS, LOG_CODES, LOG_SOURCES, type LogCode, type LogRow } from "../../log/codes";
import { type Config, SettingsSchema } from "../../settings/settings";
import { FALLBACK_FORMAT, SOURCES, sourceOf } from "../../sources/registry";
import { IdSchema, MemoryIdSchema, SessionIdSchema, TimeSchema } from "../../transcript/ids";
import type { Incident, StreamGap } from "../../transcript/incident";
import type { Interpreter } from "../../transcript/interpreter";
import type { Message, Receipt, StoredMessage } from "../../transcript/message";
import type { Raw } from "../../transcript/raw";
import type { Session } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import { ChangeSchema, MemorySchema, RecallSchema, SavedServerFileSchema } from "./backup-memories";

export const BACKUP_FORMAT = "keptlog-backup";
/**
 * Raise this when the previous release could not read what is written, and keep every older version readable. The files
 * of an automatic backup may then differ in version, so `assembleBackup` must convert the lines of the older ones.
 */
export const BACKUP_VERSION = 5;

const [text, number, flag] = [v.string(), v.number(), v.optional(v.boolean())];
const texts = v.array(text);
const time = TimeSchema;
const memory = v.object({ id: MemoryIdSchema, uri: text });
const place = { destination: text, sessionId: SessionIdSchema, memory };

const ConnectionSchema = v.object({
  url: v.pipe(text, v.url()),
  account: text,
  user: text,
  destination: text,
  serverId: v.optional(text),
  sendFrom: time,
});

const ConfigSchema: v.GenericSchema<unknown, Config> = v.object({
  installedAt: time,
  settings: SettingsSchema,
  connection: v.nullable(ConnectionSchema),
  former: v.optional(v.array(ConnectionSchema)),
  projects: v.optional(
    v.array(
      v.object({
        id: text,
        root: v.optional(text),
        folders: texts,
        located: flag,
        origin: v.optional(text),
        origins: v.optional(texts),
        gone: flag,
      }),
    ),
  ),
});

export const HeaderSchema = v.object({
  format: v.literal(BACKUP_FORMAT),
  version: v.pipe(number, v.integer(), v.minValue(1)),
  createdAt: time,
  config: ConfigSchema,
  /** Since when the companion had been recording, if it was on. */
  companionFrom: v.optional(time),
});

export type BackupHeader = v.InferOutput<typeof HeaderSchema>;

const IncidentSchema: v.GenericSchema<unknown, Incident> = v.object({
  id: text,
  sessionId: SessionIdSchema,
  messageId: text,
  at: time,
  kind: v.picklist(["error", "aborted", "retry", "permission", "question", "unknown"]),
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
  twin: v.optional(text),
  born: v.optional(text),
  barren: v.optional(number),
  matchUpTo: v.optional(time),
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
  mismatchSince: v.optional(time),
});

const CommitSchema: v.GenericSchema<unknown, Commit> = v.object({
  ...place,
  archive: number,
  at: time,
  messages: number,
  messageIds: texts,
  lacksPrompt: flag,
  batch: v.optional(text),
  failedAt: v.nullish(time),
  extraction: v.variant("state", [
    v.object({ state: v.literal("running") }),
    v.object({ state: v.literal("failed"), reason: text }),
    v.object({
      state: v.literal("done"),
      off: flag,
      skipped: v.optional(v.array(v.object({ kind: text, reason: text }))),
      at: v.optional(time),
      memories: v.array(
        v.object({ change: v.picklist(["added", "updated", "deleted"]), uri: text, text, before: v.optional(text) }),
      ),
    }),
  ]),
  checkAt: v.optional(time),
  untraced: v.optional(v.literal(1)),
});

const TombstoneSchema: v.GenericSchema<unknown, Tombstone> = v.object({
  id: SessionIdSchema,
  through: time,
  messageIds: texts,
  updated: time,
  onServer: v.boolean(),
  keepLocal: v.boolean(),
  directory: v.optional(text),
  movedFrom: v.optional(texts),
  originWrapper: v.optional(text),
  pruned: flag,
  signs: v.optional(texts),
  keyedTurns: v.optional(
    v.object({ key: text, turns: v.array(v.object({ id: v.optional(text), prompt: text, answer: v.optional(text) })) }),
  ),
  origins: v.optional(v.array(SessionIdSchema)),
  isTraced: flag,
  midTurn: flag,
});

const GapSchema: v.GenericSchema<unknown, StreamGap> = v.object({ engine: text, from: time, to: time });

const LogSchema: v.GenericSchema<unknown, Omit<LogRow, "id">> = v.object({
  // A later release with the same backup version may have more codes.
  code: v.fallback(
    v.custom<LogCode>((code) => typeof code === "string" && Object.hasOwn(LOG_CODES, code)),
    "log.unknown",
  ),
  level: v.picklist(LEVELS),
  source: v.picklist(LOG_SOURCES),
  message: text,
  time,
  firstTime: time,
  count: number,
  sessionId: v.optional(SessionIdSchema),
  messageId: v.optional(text),
  details: v.optional(v.record(text, v.unknown())),
  fold: v.optional(text),
});

const formatName = v.custom<string>((name) => SOURCES.some((source) => source.format === name));

const CompletedReadSchema = v.object({
  format: formatName,
  at: time,
  updated: time,
  through: number,
  count: number,
  counted: v.optional(v.object({ messages: number, at: time })),
});

const PositionSchema = v.object({ order: number, id: IdSchema });

/**
 * The fields that cannot be recomputed. `engine` is left out, because on another computer the engine at that address
 * would report the session as deleted.
 */
const SESSION_FIELDS = {
  id: SessionIdSchema,
  format: formatName,
  activeAt: time,
  deletedAt: v.optional(time),
  unrecordable: v.optional(text),
  keepLocal: flag,
  withdrawal: v.optional(WithdrawalSchema),
  soleCopy: flag,
  starred: flag,
  name: v.optional(text),
  lastError: v.optional(text),
  read: v.optional(CompletedReadSchema),
  otherReads: v.optional(v.array(CompletedReadSchema)),
  deletedIn: v.optional(texts),
  movedFrom: v.optional(texts),
  origins: v.optional(v.array(SessionIdSchema)),
  originWrapper: v.optional(text),
  copy: v.optional(
    v.object({
      through: v.optional(PositionSchema),
      heldThrough: v.optional(PositionSchema),
      heldBy: v.optional(v.array(SessionIdSchema)),
      isTraced: flag,
      hasEnded: flag,
      promptHashes: v.optional(texts),
    }),
  ),
  deliveredEarlier: v.optional(
    v.object({ through: time, prompt: v.optional(v.object({ id: IdSchema, readAt: time })) }),
  ),
  sentWrongly: v.optional(
    v.object({ reasons: v.array(v.picklist(["copy", "program", "added text", "folder"])), since: time }),
  ),
  otherRevert: v.optional(v.object({ format: formatName, id: text, updated: time })),
} satisfies Partial<Record<keyof Session, unknown>>;

const ReceiptSchema: v.GenericSchema<unknown, Receipt> = v.object({
  memoryId: MemoryIdSchema,
  archive: number,
  at: time,
  parts: v.array(
    v.object({ mark: text, digest: text, leftOut: v.optional(v.object({ masked: number, cut: number })) }),
  ),
});

const MESSAGE_FIELDS = {
  id: IdSchema,
  format: formatName,
  order: number,
  created: time,
  after: v.optional(time),
  changedAt: time,
  removedAt: v.optional(time),
  removedElsewhere: v.optional(v.literal(true)),
  imported: v.optional(v.literal(true)),
  foundLate: v.optional(v.literal(true)),
  choice: v.optional(v.union([v.literal("skip"), texts])),
  starred: flag,
  interrupted: flag,
  receipts: v.record(text, ReceiptSchema),
  state: v.picklist(["pending", "committed", "local"]),
} satisfies Partial<Record<keyof Message, unknown>>;

const partSchema = (data: v.GenericSchema<unknown, Raw>) =>
  v.object({ id: IdSchema, data, removed: flag, gapped: flag, untyped: flag });

const line = <K extends string, E extends v.ObjectEntries>(kind: K, entries: E) =>
  v.object({ kind: v.literal(kind), ...entries });

/** A session's line comes first, then its messages, and then its `delivery` line, which relies on their receipts. */
const lineSchema = (raw: Interpreter["schemas"]) =>
  v.variant("kind", [
    line("tombstone", { tombstone: TombstoneSchema }),
    // `marks` holds the session's incidents.
    line("session", {
      session: v.object({ ...SESSION_FIELDS, info: v.nullable(raw.session) }),
      marks: v.array(IncidentSchema),
    }),
    line("message", {
      sessionId: SessionIdSchema,
      message: v.object({ ...MESSAGE_FIELDS, info: v.nullable(raw.message) }),
      parts: v.array(partSchema(raw.part)),
    }),
    line("delivery", {
      sessionId: SessionIdSchema,
      links: v.array(LinkSchema),
      commits: v.array(CommitSchema),
      flushing: v.boolean(),
    }),
    line("recall", { recall: RecallSchema }),
    line("copy", { file: SavedServerFileSchema }),
    line("memory", { memory: MemorySchema }),
    line("change", { change: ChangeSchema }),
    line("mirror", { destination: text, at: time }),
    line("gap", { gap: GapSchema }),
    line("log", { log: LogSchema }),
    line("end", { lines: number }),
  ]);

export type BackupLine = v.InferOutput<ReturnType<typeof lineSchema>>;
export type BackupLineOf<K extends BackupLine["kind"]> = Extract<BackupLine, { kind: K }>;

/** Returns a schema that accepts a line of any agent format that this release knows. */
export function createLineSchema(): v.GenericSchema<unknown, BackupLine> {
  const byFormat = new Map<unknown, v.GenericSchema<unknown, BackupLine>>(
    SOURCES.map(({ format, interpreter }) => [format, lineSchema(interpreter.schemas)]),
  );
  const fallback = lineSchema(sourceOf(FALLBACK_FORMAT).interpreter.schemas);
  return v.lazy(
    (given) => byFormat.get(field(given, "message", "format") ?? field(given, "session", "format")) ?? fallback,
  );
}

const pickFields = <Row extends object, Key extends keyof Row>(
  fields: Record<Key, unknown>,
  row: Row,
): Pick<Row, Key> => Object.assign({}, ...Object.keys(fields).map((key) => ({ [key]: field(row, key) })));

export const sessionForBackup = (session: Session): BackupLineOf<"session">["session"] => ({
  ...pickFields(SESSION_FIELDS, session),
  format: session.format ?? FALLBACK_FORMAT,

  info: session.info,
});

export const messageForBackup = ({ message, info }: StoredMessage): BackupLineOf<"message">["message"] => ({
  ...pickFields(MESSAGE_FIELDS, message),
  info,
});
