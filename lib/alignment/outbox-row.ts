import type { Config } from "../settings/settings";
import { digest } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import type { LeftOut } from "../transcript/markers";
import type { Message } from "../transcript/records";

/** A part that was sent, with the digest of the content that its mark stood for at the time. */
export interface SentPart {
  messageId: string;
  mark: string;
  digest: string;
  leftOut?: LeftOut;
}

export interface OutboxRow {
  id: number;
  destination: string;
  sessionId: SessionId;
  /** None once the row has been taken back, and stays only for its attempt. */
  messageIds: string[];
  /** Names it in the log. An earlier release gave none. */
  batch?: string;
  /** The time of its newest message. */
  newest: number;
  /** Stored before each append. Until about `openUntil`, what it sent may still land. */
  attempt?: {
    openUntil: number;
    parts: SentPart[];
    /** Those of the batch's earlier appends, which the server has taken. */
    earlier?: SentPart[];
    /** Whether a commit may still land, where that is known. If one may, the attempt is waited out even once it is proven. */
    lateCommit?: boolean;
  };
  /** How many messages to try at once. Halved while the server rejects them. */
  take?: number;
  /** Indexed by `retryAt`. With a `count` of 0, nothing has failed, and `cause` is what it waits for. */
  failure?: { cause: string; count: number; rejections: number; retryAt: number; since?: number; jammed?: boolean };
}

/** After its first message, so that it keeps its name when it is queued again. */
export const batchName = ([first]: readonly Message[]): string =>
  digest(`${first?.sessionId} ${first?.id}`).slice(0, 8);

const REJECTIONS_BEFORE_BLOCKED = 3;

/** The message that the server keeps rejecting, once it has been singled out. */
export const blockedBy = (row: OutboxRow): string | undefined =>
  row.take === 1 && (row.failure?.rejections ?? 0) >= REJECTIONS_BEFORE_BLOCKED ? row.messageIds[0] : undefined;

/** When to try a row again, and how much of it. */
export type Retry = Pick<OutboxRow, "failure" | "take">;

/** Whether the user lets anything leave for a destination now. */
export const maySendTo = (destination: string, { settings, connection, brokenRules }: Config): boolean =>
  !settings.paused && !brokenRules?.length && connection?.destination === destination;
