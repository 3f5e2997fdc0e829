/** Why a server as a whole cannot be used. Each has its own message and remedy. */
export type Outage = "unreachable" | "auth" | "permission" | "wrong-server";

export type FailureKind =
  | Outage
  /** The server rejected the request's content, and stored nothing. */
  | "rejected"
  /** The server rejected the request because it contains a value that its vault has twice. */
  | "jammed"
  /** The server asked us to retry later, and stored nothing. */
  | "busy"
  /** A timeout or a 5xx response. The request may have taken effect, or still may. */
  | "failed"
  | "not-found";

/** An expected failure of a request. Any other exception is a bug or a storage error. */
export class RequestFailure extends Error {
  readonly kind: FailureKind;
  readonly status: number | undefined;
  readonly retryAfterMs: number;

  constructor(kind: FailureKind, message: string, status?: number, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

export const isOutage = (kind: FailureKind): kind is Outage =>
  kind === "unreachable" || kind === "auth" || kind === "permission" || kind === "wrong-server";

export const isFailureOfKind = (error: unknown, ...kinds: FailureKind[]): error is RequestFailure =>
  error instanceof RequestFailure && kinds.includes(error.kind);

/** Turns one kind of failure into `undefined`. */
export async function undefinedOn<T>(kind: FailureKind, request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isFailureOfKind(error, kind)) return undefined;
    throw error;
  }
}

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message || error.name : String(error);
