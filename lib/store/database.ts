import { Dexie, type DexieOptions, type ObservabilitySet, type Table } from "dexie";
import type { Commit } from "../alignment/commit";
import type { Link } from "../alignment/link";
import type { OutboxRow } from "../alignment/outbox-row";
import type { EngineStatus } from "../connection/health";
import type { LogRow } from "../log/codes";
import type { SessionInfo } from "../sources/opencode-1/shapes";
import type { SessionId } from "../transcript/ids";
import type { Body, Chunk, Gap, Mark, Message, Session } from "../transcript/records";
import type { Tombstone } from "./draft/tombstone";

/** A session that the user has asked to import from an engine's history. */
export interface BacklogRow {
  id: SessionId;
  engine: string;
  info: SessionInfo;
}

export interface Database extends Dexie {
  sessions: Table<Session, SessionId>;
  messages: Table<Message, string>;
  /** A message's parts lie apart from its row, so that lists and counts never load them. */
  bodies: Table<Body, string>;
  chunks: Table<Chunk, [string, string, number]>;
  marks: Table<Mark, string>;
  gaps: Table<Gap, [number, string]>;
  engines: Table<EngineStatus, string>;
  backlog: Table<BacklogRow, SessionId>;
  outbox: Table<OutboxRow, number, Omit<OutboxRow, "id">>;
  links: Table<Link, [string, SessionId]>;
  commits: Table<Commit, [string, SessionId, string, number]>;
  tombstones: Table<Tombstone, SessionId>;
  logs: Table<LogRow, number, Omit<LogRow, "id">>;
  meta: Table<{ key: string; value: unknown }, string>;
}

export const BY_POSITION = "[sessionId+created+id]";
export const PENDING = "[sessionId+pendingAt+id]";

export function openDatabase(name = "keptlog", options: DexieOptions = {}): Database {
  // Strict durability: an attempt must be on disk before its request leaves.
  const db = new Dexie(name, { cache: "disabled", chromeTransactionDurability: "strict", ...options });
  db.version(1).stores({
    sessions: "id, parentId, activeAt, busyOn, unreadSince, wish.at, unflushedAt, savedAt",
    messages: `id, ${BY_POSITION}, ${PENDING}, pendingAt, unfinished`,
    bodies: "messageId",
    chunks: "[messageId+partId+n]",
    marks: "id, sessionId",
    gaps: "[to+engine]",
    engines: "url",
    backlog: "id",
    outbox: "++id, sessionId, newest",
    links: "[destination+sessionId], mismatch",
    commits: "[destination+sessionId+memory.id+archive], at, checkAt",
    tombstones: "id",
    logs: "++id",
    meta: "key",
  });
  return db as Database;
}

/** Begins to open it while a page renders. A failure shows at the first query. */
export const openSoon = (db: Database): void => void db.open().catch(() => {});

/** The bounds of every compound key that starts with `prefix`. */
export const startingWith = (...prefix: string[]): [unknown[], unknown[]] => [prefix, [...prefix, []]];

const STORAGE_ERRORS =
  /^(QuotaExceeded|Unknown|Abort|DatabaseClosed|OpenFailed|InvalidState|NotReadable|Bulk|Modify)Error$/;

/** Whether the disk or the browser failed, and not our code. */
export const isStorageError = (error: unknown): boolean => error instanceof Error && STORAGE_ERRORS.test(error.name);

/** Calls `listener` after each transaction, in any page or worker, that wrote to one of these tables. */
export function onWrite(db: Database, tables: string[], listener: () => void, signal: AbortSignal): void {
  const hear = (written: ObservabilitySet): void => {
    if (tables.some((table) => `idb://${db.name}/${table}/` in written)) listener();
  };
  Dexie.on("storagemutated", hear);
  signal.addEventListener("abort", () => Dexie.on.storagemutated.unsubscribe(hear));
}
