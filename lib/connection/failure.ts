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

const STORAGE_ERRORS =
  /^(QuotaExceeded|Unknown|Abort|DatabaseClosed|OpenFailed|InvalidState|NotReadable|Bulk|Modify)Error$/;

/** Whether an error came from the disk or the browser, and not from a bug. */
export const isStorageError = (error: unknown): boolean => error instanceof Error && STORAGE_ERRORS.test(error.name);

/** Dexie may wrap the browser's error in another, and then names it only in the message. */
export const isDiskFull = (error: unknown): boolean =>
  isStorageError(error) && /QuotaExceededError|NO_(?:DEVICE_)?SPACE/.test(String(error));

export function errorMessage(error: unknown): string {
  if (isDiskFull(error)) return "The disk is full, so the browser cannot store anything. Free some disk space.";
  // When a write fails, the other requests of its transaction fail too, and do not say why.
  if (isStorageError(error) && /transaction\b.*abort/i.test(String(error)))
    return "The browser could not store this, probably because the disk is full. Free some disk space.";
  return error instanceof Error ? error.message || error.name : String(error);
}
