import type { Dexie, Table } from "dexie";
import type { EngineStatus } from "../../connection/health";
import type { BackupTask } from "../../data/model/automatic-backup";
import type { Commit } from "../../delivery/model/commit";
import type { Link } from "../../delivery/model/link";
import type { OutboxRow } from "../../delivery/model/outbox-row";
import type { LogRow } from "../../log/codes";
import type { Memory, MemoryChangeRow } from "../../memories/model/memory";
import type { Recall, RecallCount } from "../../memories/model/recall";
import type { FileCursor } from "../../recording/model/file-cursor";
import type { BacklogRow } from "../../recording/model/history";
import type { IndexBlock, IndexBlockKey, PostingsPage, Segment } from "../../search/model/index-rows";
import type { StaleRow, StaleSpan } from "../../search/model/spans";
import type { MessageKey, SessionId } from "../../transcript/ids";
import type { Incident, StreamGap } from "../../transcript/incident";
import type { Chunk, ChunkKey, Message, MessageBody } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Ledger, Total, TotalKey } from "../../usage/ledger";
import type { SavedServerFile } from "../../withdrawal/model/saved-file";
import type { BlockKey, BlockList, BodyBlock, MessageBlock } from "../blocks/rows";

/** The current tables. `lib/store/migrations/versions.ts` declares their indexes. */
export interface Database extends Dexie {
  sessions: Table<Session, SessionId>;
  /** Only the messages that have not settled. The others are in blocks: see `blocks/rows.ts`. */
  messages: Table<Message, MessageKey>;
  /** Raw records are stored separately from `messages`, so that lists and counts never load them. */
  bodies: Table<MessageBody, MessageKey>;
  chunks: Table<Chunk, ChunkKey>;
  blockLists: Table<BlockList, SessionId>;
  messageBlocks: Table<MessageBlock, BlockKey>;
  bodyBlocks: Table<BodyBlock, BlockKey>;
  incidents: Table<Incident, string>;
  gaps: Table<StreamGap, [number, string]>;
  engines: Table<EngineStatus, string>;
  backlog: Table<BacklogRow, SessionId>;
  cursors: Table<FileCursor, string>;
  outbox: Table<OutboxRow, number, Omit<OutboxRow, "id">>;
  links: Table<Link, [string, SessionId]>;
  commits: Table<Commit, [string, SessionId, string, number]>;
  memories: Table<Memory, [string, string]>;
  changes: Table<MemoryChangeRow, [string, string, string]>;
  recalls: Table<Recall, MessageKey>;
  tallies: Table<RecallCount, string>;
  copies: Table<SavedServerFile, [SessionId, string, string]>;
  tombstones: Table<Tombstone, SessionId>;
  stale: Table<StaleRow, number, StaleSpan>;
  blocks: Table<IndexBlock, IndexBlockKey>;
  segments: Table<Segment, string>;
  postings: Table<PostingsPage, [string, number]>;
  ledgers: Table<Ledger, SessionId>;
  totals: Table<Total, TotalKey>;
  backupQueue: Table<BackupTask, [BackupTask["id"], BackupTask["event"]]>;
  logs: Table<LogRow, number, Omit<LogRow, "id">>;
  meta: Table<{ key: string; value: unknown }, string>;
}

/** The tables that a transaction needs to read or write messages. */
export const messageTables = (db: Database): Table[] => [
  db.messages,
  db.bodies,
  db.chunks,
  db.blockLists,
  db.messageBlocks,
  db.bodyBlocks,
];

export const BY_POSITION = "[sessionId+order+id]";
export const PENDING = "[sessionId+pendingOrder+id]";

/** The bounds of every compound key that starts with `prefix`. */
export const startingWith = (...prefix: string[]): [unknown[], unknown[]] => [prefix, [...prefix, []]];
