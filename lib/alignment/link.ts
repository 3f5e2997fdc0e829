// What is stored about a session's counterpart on a memory server.

import type { MemorySession } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { agentWith } from "../sources/agents";
import type { MemoryId, SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";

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
  /** The memory session in which the server's own importer holds this conversation. It holds the session up likewise. */
  twin?: string;
  /** Foreign rows, doubled messages and a twin that the user has seen and accepted. */
  accepted: string[];
  /** Accepted rows have yet to be matched with the messages made up to this time. */
  matchUpTo?: number;
  /** As the server last gave it for `memory`. */
  born?: string;
  /** How many memory sessions in a row were spoiled before their first archive. */
  barren?: number;
  verified?: Verification;
  /** Indexed. */
  mismatch?: 1;
  mismatchSince?: number;
}

const MOST_BARREN = 3;

/** Why nothing more of the session is sent until the user has decided. */
export function holdUpOf({
  strangers,
  twin,
  accepted,
  verified,
  barren = 0,
}: Link): "strangers" | "twin" | "lost" | "barren" | undefined {
  const isAccepted = new Set(accepted);
  if (strangers.some((id) => !isAccepted.has(id))) return "strangers";
  if (twin && !isAccepted.has(twin)) return "twin";
  if (verified?.missing.length) return "lost";
  return barren >= MOST_BARREN ? "barren" : undefined;
}

/** A mark is `<part id>#<hash>`. */
export const partIdOf = (mark: string): string => mark.slice(0, mark.lastIndexOf("#"));

/** Stands in a receipt for a row that has no marks of its own. */
export const markOfStranger = (rowId: string): string => `row#${rowId}`;

export function isMismatched(link: Link): boolean {
  const { doubled = [], foreign = [] } = link.verified ?? {};
  return !!holdUpOf(link) || [...doubled, ...foreign.map((row) => row.id)].some((id) => !link.accepted.includes(id));
}

/** What a session is called on the memory server. */
export const memoryName = (session: Session, generation: number): string =>
  MEMORY_SERVER.sessionName(agentWith(session.format).shortName, session, generation);
