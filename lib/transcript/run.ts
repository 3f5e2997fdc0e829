// How a session's run stands, beyond being busy: what the agent waits for, and what went wrong.
import type { Session } from "./records";

/** What an agent has asked of its user. */
export interface Ask {
  /** Unique across sessions. */
  requestId: string;
  about: "permission" | "question";
  text: string;
  messageId?: string;
}

export interface Retry {
  attempt: number;
  reason: string;
  nextAt?: number;
}

/** What an engine says of a session that it is working on. */
export interface Activity {
  /** Undefined if the engine failed to say. */
  asks: Ask[] | undefined;
  retry?: Retry;
}

/** Kept until a step of the run succeeds, since a provider can break off again and again. */
export interface Retrying extends Retry {
  messageId: string;
  /** Its latest attempt has begun to answer. */
  isStreaming?: boolean;
}

/** How much of a reason or a question is kept on a session's row. */
export const KEPT = 2000;

export type Since<T> = T & { since: number };

/** A run that failed, or one that could not be recorded. The next answer ends it, as does dismissing it. */
export interface Alarm {
  kind: "failed" | "unrecordable";
  text: string;
  messageId?: string;
}

/** A subagent's failure reaches its parent as a failed tool call, which the agent deals with itself. */
export const alarmOf = ({ alarm, parentId }: Session): Since<Alarm> | undefined =>
  parentId && alarm?.kind === "failed" ? undefined : alarm;

/** When the latest thing began that may need the user. */
export function troubleTime(session: Session): number | undefined {
  const troubles = [alarmOf(session), session.retry, session.readRetry?.cause, ...(session.asks ?? [])];
  const times = troubles.flatMap((trouble) => trouble?.since ?? []);
  return times.length > 0 && !session.deletedAt ? Math.max(...times) : undefined;
}

/** A word for what a busy session is doing, unless it is simply at work. */
export function pauseOf({ busyOn, asks, retry }: Session): "waiting for you" | "retrying" | undefined {
  if (!busyOn) return undefined;
  if (asks) return "waiting for you";
  return retry && !retry.isStreaming ? "retrying" : undefined;
}

/** As last heard. Only its engine can say that this is over. */
export const waitsOrRetries = ({ asks, retry }: Session): boolean => !!(asks ?? retry);

export function endRun(session: Session): void {
  session.busyOn = session.asks = session.retry = undefined;
}
