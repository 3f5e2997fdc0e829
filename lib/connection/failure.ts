/** Why a server as a whole cannot be used. Each has its own message and cure. */
export type Outage = "unreachable" | "auth" | "permission" | "wrong-server";

export type FailureKind =
  | Outage
  /** The server turned the request down as it stands, and stored nothing. */
  | "rejected"
  /** The same, for a value that its vault holds twice. */
  | "jammed"
  /** The server asks us to come back later, and stored nothing. */
  | "busy"
  /** A time-out or a 5xx. The request may have taken effect, or may yet. */
  | "failed"
  | "not-found";

/** An expected failure of a request. Anything else that is thrown is our own fault, or the disk's. */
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

export const failedAs = (error: unknown, ...kinds: FailureKind[]): error is RequestFailure =>
  error instanceof RequestFailure && kinds.includes(error.kind);

/** Turns one kind of failure into `undefined`. */
export async function unless<T>(kind: FailureKind, request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedAs(error, kind)) return undefined;
    throw error;
  }
}

export const describe = (error: unknown): string =>
  error instanceof Error ? error.message || error.name : String(error);
