// The state of an agent's run in a session: what the agent is waiting for, and what went wrong.

import type { RunFailure, Since } from "./run-state";
import type { Session } from "./session";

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
