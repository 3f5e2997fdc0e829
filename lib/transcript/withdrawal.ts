// The records that a session keeps of being taken back from a memory server, or replaced there.

import type { Position, SessionId } from "./ids";

/** The record in the memory server's lease file which tells every install that a session was taken back or replaced. */
export interface Withdrawal {
  /** A random id, new for each withdrawal. */
  id: string;
  kind: "take back" | "replace";
  done?: boolean;
  /** The withdrawal was cancelled before anything was removed. */
  cancelled?: boolean;
}

/** A withdrawal that this install is carrying out. The steps are in `lib/withdrawal/withdraw.ts`. */
export interface WithdrawalJob extends Omit<Withdrawal, "done"> {
  destination: string;
  at: number;
  /** "stopped" means that the server gained rows which the user had not reviewed. */
  step: "asked" | "announced" | "removing" | "sending" | "stopped";
  /** The job will end early, once the lease file records that. */
  ending?: "stop" | "cancel";
  /** The server has confirmed that the session is gone. */
  isGone?: boolean;
  /** A hash of the rows that the user agreed to lose. */
  agreed: string;
  /**
   * The vault entries and memories that the user agreed to remove. A memory is removed only if its text still has that
   * hash.
   */
  vault: { owner: string; field: string }[];
  memories: { uri: string; hash: string }[];
  /** The number of memory sessions that the session had on the server. */
  generations?: number;
  /** The names of the memory sessions in which other writers stored this session. */
  otherNames?: string[];
  /** For a replacement, the last message to send again. */
  through?: Position;
  /** Set while a delete request may still take effect. The value only identifies the request: it is not a deadline. */
  unanswered?: number;
  failure?: string;
}

/** Content of a session that the server still returns after a take-back or a replacement. */
export interface Leftover {
  /** "secret" should have been removed. "kept" was not chosen for removal, or another session needs it. */
  kind: "secret" | "rows" | "kept";
  /** Where the content is. It never quotes the content. */
  where: string;
  memoryUri?: string;
  sessionId?: SessionId;
}

/** The search of the server that follows a take-back or a replacement. */
export interface RemovalCheck {
  destination: string;
  /** When the next check is due. Absent once everything that should have gone is gone. */
  at?: number;
  result?: { at: number; since: number; left: Leftover[] };
  failure?: string;
}
