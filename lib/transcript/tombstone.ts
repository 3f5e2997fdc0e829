import type { OriginTurns } from "./forks";
import type { SessionId } from "./ids";

export interface Tombstone {
  id: SessionId;
  /** Messages created at or before this time are not stored again. */
  through: number;
  /** The ids of the removed messages. Their parts and deltas have no timestamp, so they are recognised by id. */
  messageIds: string[];
  /** The session's `updated` time in the engine when we last checked. A later one may mean new messages. */
  updated: number;
  /** The session was deleted on the memory server too, so old receipts are invalid. */
  onServer: boolean;
  /** The user had kept the session local, or a program had started it. This still applies if the session continues. */
  keepLocal: boolean;
  /** The unknown wrapper around the first prompt of the session, or of a session that it came from. */
  originWrapper?: string;
  /** The session's folder, whose privacy rules apply to forks that are made later. */
  directory?: string;
  /** The session's earlier folders, whose privacy rules apply too. */
  movedFrom?: string[];
  /** The retention limits removed the session, not the user. An import brings it back, and its copies are kept. */
  pruned?: boolean;
  /**
   * Indexed. Keys that identify the session's forks: each message's `copyKey`, and a hash of the title if it was kept
   * local.
   */
  signs?: string[];
  /**
   * Salted turn hashes, which identify copies that have new ids and times. Absent if the session was removed before
   * format 7.
   */
  keyedTurns?: Required<OriginTurns>;
  /** Indexed. The sessions that it came from. */
  origins?: SessionId[];
  /** The session began with a copy whose origin was known. */
  isTraced?: boolean;
  /** The agent was still working when the session was removed, so the rest of that turn is not stored either. */
  midTurn?: boolean;
}
