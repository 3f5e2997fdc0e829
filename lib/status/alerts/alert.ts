import type { SessionId } from "../../transcript/ids";
import { fullName, sessionNameOf } from "../../transcript/session-names";
import type { Overview } from "../overview";
import type { Remedy, Verdict } from "../problem";

/**
 * Every kind of alert in "Needs you". The names are public, as `data-need`. Each needs a scenario in `test/remedies`,
 * and a row in `docs/reference/status.md` in this order. An alert that `stalls` means that something is not being
 * recorded or delivered, so it affects the verdict even after it is dismissed.
 */
export const ALERT_KINDS = {
  permission: { level: "warn", stalls: false },
  question: { level: "warn", stalls: false },
  retrying: { level: "warn", stalls: false },
  "run-failed": { level: "error", stalls: false },
  unreadable: { level: "error", stalls: true },
  unrecordable: { level: "warn", stalls: false },
  pairing: { level: "warn", stalls: false },
  blocked: { level: "error", stalls: true },
  mismatch: { level: "error", stalls: true },
  exposed: { level: "error", stalls: false },
  "sent-wrongly": { level: "warn", stalls: false },
  "secret-left": { level: "warn", stalls: false },
  "in-doubt": { level: "warn", stalls: true },
  "extraction-failed": { level: "error", stalls: false },
  "extraction-off": { level: "warn", stalls: false },
  "vault-word": { level: "warn", stalls: false },
  "withdrawal-stopped": { level: "warn", stalls: true },
  "memory-returned": { level: "warn", stalls: false },
} as const;

export type AlertKind = keyof typeof ALERT_KINDS;

export interface Alert extends Verdict {
  kind: AlertKind;
  /** Identifies the alert for dismissal. It stays the same while the cause lasts, and differs when the cause recurs. */
  key: string;
  sessionId?: SessionId;
  /** The session's name, or whatever else the alert is about. */
  subject: string;
  /** The text that follows the subject. */
  what: string;
  since: number;
  remedy: Remedy;
}

type AlertDetails = Pick<Alert, "what" | "since" | "remedy"> & { id?: string };

/** `id` distinguishes the alert from others of the same kind and session. It defaults to `since`. */
export function createAlert(
  kind: AlertKind,
  subject: string,
  { id, ...details }: AlertDetails,
  sessionId?: SessionId,
): Alert {
  const key = `${kind} ${sessionId ?? ""} ${id ?? details.since}`;
  return {
    ...details,
    kind,
    key,
    sessionId,
    subject,
    level: ALERT_KINDS[kind].level,
    sentence: `${subject}: ${details.what}`,
  };
}

export function sessionAlert(
  { sessions }: Overview,
  sessionId: SessionId,
  kind: AlertKind,
  details: AlertDetails,
): Alert {
  const session = sessions.get(sessionId);
  return createAlert(
    kind,
    session ? fullName(sessionNameOf(session, sessions)) : "A deleted session",
    details,
    sessionId,
  );
}
