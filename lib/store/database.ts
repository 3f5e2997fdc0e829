import { Dexie, type ObservabilitySet, type Table } from "dexie";
import type { Commit } from "../alignment/commit";
import type { Link } from "../alignment/link";
import type { Change, Memory } from "../alignment/memory";
import type { OutboxRow } from "../alignment/outbox-row";
import type { Recall, Tally } from "../alignment/recall";
import type { EngineStatus } from "../connection/health";
import type { LogRow } from "../log/codes";
import type { MessageKey, SessionId } from "../transcript/ids";
import type { Body, Chunk, ChunkKey, Gap, Incident, Message, Session } from "../transcript/records";
import type { Ledger, Total } from "../usage/ledger";
import type { BacklogRow } from "./backlog";
import type { CopiedFile } from "./copies";
import type { Cursor } from "./cursors";
import type { Tombstone } from "./draft/tombstone";
import type { Bin, Pack, PackKey, Stripe } from "./packs";
import type { Span, StaleRow } from "./stale";
import type { TotalKey } from "./totals";

/** The tables as they are today. `open.ts` has their indexes. */
export interface Database extends Dexie {
  sessions: Table<Session, SessionId>;
  messages: Table<Message, MessageKey>;
  /** A message's raw record lies apart from its row, so that lists and counts never load it. */
  bodies: Table<Body, MessageKey>;
  chunks: Table<Chunk, ChunkKey>;
  incidents: Table<Incident, string>;
  gaps: Table<Gap, [number, string]>;
  engines: Table<EngineStatus, string>;
  backlog: Table<BacklogRow, SessionId>;
  cursors: Table<Cursor, string>;
  outbox: Table<OutboxRow, number, Omit<OutboxRow, "id">>;
  links: Table<Link, [string, SessionId]>;
  commits: Table<Commit, [string, SessionId, string, number]>;
  memories: Table<Memory, [string, string]>;
  changes: Table<Change, [string, string, string]>;
  recalls: Table<Recall, MessageKey>;
  tallies: Table<Tally, string>;
  copies: Table<CopiedFile, [SessionId, string, string]>;
  tombstones: Table<Tombstone, SessionId>;
  stale: Table<StaleRow, number, Span>;
  packs: Table<Pack, PackKey>;
  bins: Table<Bin, number>;
  stripes: Table<Stripe, [number, number]>;
  ledgers: Table<Ledger, SessionId>;
  totals: Table<Total, TotalKey>;
  logs: Table<LogRow, number, Omit<LogRow, "id">>;
  meta: Table<{ key: string; value: unknown }, string>;
}

export const BY_POSITION = "[sessionId+order+id]";
export const PENDING = "[sessionId+pendingOrder+id]";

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
