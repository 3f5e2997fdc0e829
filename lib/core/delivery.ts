// What is stored about delivery.
import type { MemoryId, SessionId } from "./ids";
import { plural } from "./plural";
import type { Session } from "./records";

/** A part that was sent, with the digest of the content that its mark stood for at the time. */
export interface SentPart {
  messageId: string;
  mark: string;
  digest: string;
}

export interface OutboxRow {
  id: number;
  destination: string;
  sessionId: SessionId;
  messageIds: string[];
  /** The time of its newest message. */
  newest: number;
  /** Stored before each append. Until `openUntil`, what it sent may still land. */
  attempt?: { openUntil: number; parts: SentPart[] };
  /** How many messages to try at once. Halved while the server rejects them. */
  take?: number;
  failure?: { cause: string; count: number; rejections: number; retryAt: number };
}

const REJECTIONS_BEFORE_BLOCKED = 3;

/** The message that the server keeps rejecting, once it has been singled out. */
export const blockedBy = (row: OutboxRow): string | undefined =>
  row.take === 1 && (row.failure?.rejections ?? 0) >= REJECTIONS_BEFORE_BLOCKED ? row.messageIds[0] : undefined;

export interface MemorySession {
  id: MemoryId;
  uri: string;
}

export interface Verification {
  at: number;
  /** Null when the engine was not read. */
  atEngine: number | null;
  archived: number;
  /** Messages that we had a receipt for, and that no archive holds. */
  missing: string[];
  doubled: string[];
  /** Rows that did not come from any Keptlog, or name a message that we never saw. */
  foreign: { id: string; excerpt: string }[];
}

export interface HeldMark {
  messageId: string;
  mark: string;
  memoryId: MemoryId;
  archive: number;
}

/** Ties an engine session to its memory session on one destination. */
export interface Link {
  destination: string;
  sessionId: SessionId;
  memory: MemorySession;
  /** Earlier memory sessions, whose live file was spoiled. */
  earlier: MemorySession[];
  /** The number of the last archive that was read. */
  archives: number;
  /** Marks in its archives that match nothing that we hold yet. */
  unclaimed: HeldMark[];
  /** Ids of rows that something else wrote. They hold the session up until the user accepts them. */
  strangers: string[];
  /** Foreign rows and doubled messages that the user has seen and accepted. */
  accepted: string[];
  verified?: Verification;
  /** Indexed. */
  mismatch?: 1;
}

export const isHeldUp = ({ strangers, accepted }: Link): boolean => strangers.some((id) => !accepted.includes(id));

export function withMismatch(link: Link): Link {
  const { missing = [], doubled = [], foreign = [] } = link.verified ?? {};
  const surplus = [...doubled, ...foreign.map((row) => row.id)].some((id) => !link.accepted.includes(id));
  return { ...link, mismatch: missing.length > 0 || surplus || isHeldUp(link) ? 1 : undefined };
}

/** The official plugin's name for a session, so that its recall finds what we deliver. */
export function memoryName({ id, parentId }: Session, generation: number): string {
  return `oc-${parentId ? `${parentId}__subagent-` : ""}${id}${generation > 1 ? `__g${generation}` : ""}`;
}

export interface MemoryChange {
  change: "added" | "updated" | "deleted";
  uri: string;
  text: string;
}

export type Extraction =
  { state: "running" } | { state: "done"; memories: MemoryChange[] } | { state: "failed"; reason: string };

/** One archive on the server, and what extraction made of it. */
export interface Commit {
  destination: string;
  sessionId: SessionId;
  memory: MemorySession;
  archive: number;
  at: number;
  messages: number;
  extraction: Extraction;
  /** Indexed. When to ask about a running extraction. */
  checkAt?: number;
}

export interface MemoryHit {
  uri: string;
  text: string;
  score: number;
}

export function describeExtraction(extraction: Extraction): string {
  if (extraction.state !== "done") return extraction.state === "running" ? "extracting" : "extraction failed";
  return plural(extraction.memories.length, "memory", "memories");
}
