// What is stored about a session's counterpart on a memory server.

import type { MemorySession } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { sourceOf } from "../sources/registry";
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

/** What a session is called on the memory server. */
export const memoryName = (session: Session, generation: number): string =>
  MEMORY_SERVER.sessionName(sourceOf(session.format).shortName, session, generation);
