// The state of an agent's run in a session: what the agent is waiting for, and what went wrong.
import type { Session } from "./records";

/** A question or permission request that an agent has put to its user. */
export interface AgentRequest {
  /** Unique across sessions. */
  requestId: string;
  about: "permission" | "question";
  text: string;
  messageId?: string;
}

export interface ProviderRetry {
  attempt: number;
  reason: string;
  nextAt?: number;
}

/** What an engine reports about a session that it is working on. */
export interface Activity {
  /** Undefined if the request for them failed. */
  asks: AgentRequest[] | undefined;
  retry?: ProviderRetry;
}

/** A retry in progress. It is kept until a step of the run succeeds, because a provider can fail repeatedly. */
export interface Retrying extends ProviderRetry {
  messageId: string;
  /** The latest attempt has started to stream an answer. */
  isStreaming?: boolean;
}

/** The number of characters of an error or a question that are kept on a session's row. */
export const MAX_REASON_LENGTH = 2000;

export type Since<T> = T & { since: number };

/** A run that failed or could not be recorded. It is cleared by the next answer, or when the user dismisses it. */
export interface RunFailure {
  kind: "failed" | "unrecordable";
  text: string;
  messageId?: string;
}

/** Ignores a subagent's failed run, because its parent receives that as a failed tool call and handles it. */
export const runFailureOf = ({ alarm, parentId }: Session): Since<RunFailure> | undefined =>
  parentId && alarm?.kind === "failed" ? undefined : alarm;

/** When the session's most recent problem began, of those that may need the user's attention. */
export function latestProblemTime(session: Session): number | undefined {
  const problems = [runFailureOf(session), session.retry, session.readRetry?.cause, ...(session.asks ?? [])];
  const times = problems.flatMap((problem) => problem?.since ?? []);
  return times.length > 0 && !session.deletedAt ? Math.max(...times) : undefined;
}

/** Why a busy session is not making progress. Undefined if it is working normally. */
export function describePause({ busyOn, asks, retry }: Session): "waiting for you" | "retrying" | undefined {
  if (!busyOn) return undefined;
  if (asks) return "waiting for you";
  return retry && !retry.isStreaming ? "retrying" : undefined;
}

/** The last known state. Only the session's engine can report that it has ended. */
export const isWaitingOrRetrying = ({ asks, retry }: Session): boolean => !!(asks ?? retry);

export function endRun(session: Session): void {
  session.busyOn = session.asks = session.retry = undefined;
}
