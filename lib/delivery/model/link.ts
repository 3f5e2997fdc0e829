// A link connects a recorded session to its session on a memory server, and records what was read from there.

import type { MemorySession } from "../../destinations/destination";
import { MEMORY_SERVER } from "../../destinations/registry";
import { agentWith } from "../../sources/agents";
import type { MemoryId, SessionId } from "../../transcript/ids";
import type { Session } from "../../transcript/session";

export interface Verification {
  at: number;
  /** The number of messages that the engine has. Null if the engine was not read. */
  atEngine: number | null;
  archived: number;
  /** The ids of messages that had a receipt, but are in no archive. */
  missing: string[];
  doubled: string[];
  /** Rows that no Keptlog install wrote, or that name a message which we never recorded. */
  foreign: { id: string; excerpt: string }[];
}

export interface ArchivedPart {
  messageId: string;
  mark: string;
  memoryId: MemoryId;
  archive: number;
}

/** Connects a recorded session to its memory session on one destination. */
export interface Link {
  destination: string;
  sessionId: SessionId;
  memory: MemorySession;
  /** Earlier memory sessions, which were abandoned because the server corrupted their live file. */
  earlier: MemorySession[];
  /** The number of the last archive that was read. */
  archives: number;
  /** Archived parts that match no stored message yet. */
  unclaimed: ArchivedPart[];
  /** The ids of foreign rows, which another program wrote. They block delivery until the user accepts them. */
  strangers: string[];
  /**
   * The imported duplicate: a memory session in which the server's own importer stored this conversation. It blocks
   * delivery until the user accepts it.
   */
  twin?: string;
  /** The ids of the foreign rows, doubled messages and imported duplicate that the user has accepted. */
  accepted: string[];
  /** Accepted foreign rows must still be matched with the messages created up to this time. */
  matchUpTo?: number;
  /** The creation time of `memory`, as the server last reported it. */
  born?: string;
  /** The number of consecutive memory sessions that the server corrupted before their first archive. */
  barren?: number;
  verified?: Verification;
  /** Indexed. The server's content differs from ours in a way that the user has not accepted. */
  mismatch?: 1;
  mismatchSince?: number;
}

const MAX_CONSECUTIVE_FAILURES = 3;

/** Why no more of the session is sent until the user decides what to do. Undefined if nothing blocks it. */
export function linkBlockerOf({
  strangers: foreignRowIds,
  twin: duplicate,
  accepted,
  verified,
  barren: consecutiveFailures = 0,
}: Link): "strangers" | "twin" | "lost" | "barren" | undefined {
  const isAccepted = new Set(accepted);
  if (foreignRowIds.some((id) => !isAccepted.has(id))) return "strangers";
  if (duplicate && !isAccepted.has(duplicate)) return "twin";
  if (verified?.missing.length) return "lost";
  return consecutiveFailures >= MAX_CONSECUTIVE_FAILURES ? "barren" : undefined;
}

/** A part key is `<part id>#<hash of the content as sent>`. The memory server stores it with each part. */
export const partIdOf = (partKey: string): string => partKey.slice(0, partKey.lastIndexOf("#"));

/** The key that a receipt uses for a foreign row, which has no part keys. */
export const foreignRowKey = (rowId: string): string => `row#${rowId}`;

export function isMismatched(link: Link): boolean {
  const { doubled = [], foreign = [] } = link.verified ?? {};
  return (
    !!linkBlockerOf(link) || [...doubled, ...foreign.map((row) => row.id)].some((id) => !link.accepted.includes(id))
  );
}

/** The name of a session on the memory server. `generation` counts the memory sessions that it has had. */
export const memorySessionName = (session: Session, generation: number): string =>
  MEMORY_SERVER.sessionName(agentWith(session.format).shortName, session, generation);
