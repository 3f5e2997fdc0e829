// The stored state of an agent's run in a session: what the agent is waiting for, and what went wrong.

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
