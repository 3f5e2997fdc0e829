import type { Config } from "../settings/settings";
import type { SessionId } from "../transcript/ids";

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

/** When to try a row again, and how much of it. */
export type Retry = Pick<OutboxRow, "failure" | "take">;

/** Whether the user lets anything leave for a destination now. */
export const maySendTo = (destination: string, { settings, connection }: Config): boolean =>
  !settings.paused && connection?.destination === destination;
