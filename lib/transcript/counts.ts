// The message counts that are stored for each session, and for the database as a whole.

export type MessageState = "pending" | "committed" | "local";

export interface Counts extends Record<MessageState, number> {
  /**
   * Messages that are local only because they are old or imported. They are sent if the user asks to send the session.
   */
  sendable: number;
  /** Messages that the agent has not removed. */
  present: number;
  starred: number;
  failed: number;
  pendingBytes: number;
  bytes: number;
  /** In millionths of a dollar, so that adding and subtracting is exact. */
  cost: number;
}

const COUNTS = [
  "pending",
  "committed",
  "local",
  "sendable",
  "present",
  "starred",
  "failed",
  "pendingBytes",
  "bytes",
  "cost",
] as const;

export const zeroCounts = (): Counts => ({
  pending: 0,
  committed: 0,
  local: 0,
  sendable: 0,
  present: 0,
  starred: 0,
  failed: 0,
  pendingBytes: 0,
  bytes: 0,
  cost: 0,
});

export function addCounts(to: Counts, counts: Counts, sign: 1 | -1): void {
  for (const key of COUNTS) to[key] += sign * counts[key];
}

export const sameCounts = (a: Counts, b: Counts): boolean => COUNTS.every((key) => a[key] === b[key]);

export const recordedCount = (counts: Counts): number => counts.pending + counts.committed + counts.local;
