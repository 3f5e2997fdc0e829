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
  permission: { level: "warn", stalls: false, unquoted: "An agent is waiting for a permission." },
  question: { level: "warn", stalls: false, unquoted: "An agent is waiting for an answer." },
  retrying: { level: "warn", stalls: false, unquoted: "An agent keeps retrying a request to its model." },
  "run-failed": { level: "error", stalls: false, unquoted: "An agent's run has failed." },
  unreadable: { level: "error", stalls: true, unquoted: "A session cannot be read, so it is not being recorded." },
  unrecordable: { level: "warn", stalls: false, unquoted: "A session is not recorded in full." },
  pairing: { level: "warn", stalls: false, unquoted: "The pairing with OpenCode expires soon." },
  blocked: {
    level: "error",
    stalls: true,
    unquoted: "The memory server rejects a message, which holds up its session.",
  },
  mismatch: { level: "error", stalls: true, unquoted: "The memory server's copy of a session differs from Keptlog's." },
  exposed: { level: "error", stalls: false, unquoted: "Another program has sent a private session to memory." },
  "sent-wrongly": {
    level: "warn",
    stalls: false,
    unquoted: "The memory server holds something that should not have been sent.",
  },
  "secret-left": { level: "warn", stalls: false, unquoted: "A secret is still on the memory server after a removal." },
  "in-doubt": { level: "warn", stalls: true, unquoted: "A session waits for your word on whether it may be sent." },
  "extraction-failed": {
    level: "error",
    stalls: false,
    unquoted: "The memory server could not extract memories from a session.",
  },
  "extraction-off": { level: "warn", stalls: false, unquoted: "The memory server is set to extract nothing." },
  "vault-word": { level: "warn", stalls: false, unquoted: "The memory server took an ordinary word for a secret." },
  "withdrawal-stopped": {
    level: "warn",
    stalls: true,
    unquoted: "Taking back or replacing a session needs your decision.",
  },
  "memory-returned": { level: "warn", stalls: false, unquoted: "A memory that you forgot is back." },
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
    unquoted: ALERT_KINDS[kind].unquoted,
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
