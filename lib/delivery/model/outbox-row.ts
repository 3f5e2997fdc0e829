import type { Config } from "../../settings/settings";
import { hash64 } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import type { LeftOut } from "../../transcript/placeholders";

/** A part that was sent: its part key (`mark`), and the hash of its unmasked content at the time (`digest`). */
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
  /** Empty if the messages were unqueued, and the row remains only because its `attempt` may still take effect. */
  messageIds: string[];
  /** The row's name in the log. */
  batch: string;
  /** The creation time of the row's newest message. */
  newest: number;
  /** Stored before each append request. Until about `openUntil`, the request may still take effect on the server. */
  attempt?: {
    openUntil: number;
    parts: SentPart[];
    /** The parts from this batch's earlier appends, which the server has accepted. */
    earlier?: SentPart[];
    /**
     * Whether a commit request may still take effect, if known. If so, we wait for `openUntil` even after the parts are
     * read back.
     */
    lateCommit?: boolean;
  };
  /** How many messages to try at once. Halved while the server rejects them. */
  take?: number;
  /** Indexed by `retryAt`. A `count` of 0 means that nothing failed, and `cause` says what the row is waiting for. */
  failure?: { cause: string; count: number; rejections: number; retryAt: number; since?: number; jammed?: boolean };
}

/** Derived from the first message, so that a batch keeps its name when it is queued again. */
export const batchName = (sessionId: SessionId, firstMessageId: string | undefined): string =>
  hash64(`${sessionId} ${firstMessageId}`).slice(0, 8);

const REJECTIONS_BEFORE_BLOCKED = 3;

/** The id of the message that the server keeps rejecting, once halving the batch has isolated it. */
export const blockingMessageId = (row: OutboxRow): string | undefined =>
  row.take === 1 && (row.failure?.rejections ?? 0) >= REJECTIONS_BEFORE_BLOCKED ? row.messageIds[0] : undefined;

/** When to try a row again, and how many of its messages to send. */
export type OutboxRetry = Pick<OutboxRow, "failure" | "take">;

/** Whether the settings allow sending anything to this destination now. */
export const maySendTo = (destination: string, { settings, connection, brokenRules }: Config): boolean =>
  !settings.paused && !brokenRules?.length && connection?.destination === destination;
