import type { SessionId } from "../transcript/ids";
import type { Overview } from "./overview";
import type { Cure, Verdict } from "./problem";
import { fullName, nameOf } from "./session-names";

/**
 * They are public, as `data-need`. While one that `stalls` lasts, something is not being recorded or delivered, so the
 * verdict stays bad even once it is dismissed.
 */
export const NEED_KINDS = {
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

export type NeedKind = keyof typeof NEED_KINDS;

export interface Need extends Verdict {
  kind: NeedKind;
  /** Stays the same while its cause lasts, and differs for the next. */
  key: string;
  sessionId?: SessionId;
  /** The session's name, or else what it is about. */
  subject: string;
  /** Follows the subject. */
  what: string;
  since: number;
  cure: Cure;
}

type Facts = Pick<Need, "what" | "since" | "cure"> & { id?: string };

/** `id` tells it from others of its kind and subject. It defaults to the time. */
export function need(kind: NeedKind, subject: string, { id, ...facts }: Facts, sessionId?: SessionId): Need {
  const key = `${kind} ${sessionId ?? ""} ${id ?? facts.since}`;
  return {
    ...facts,
    kind,
    key,
    sessionId,
    subject,
    level: NEED_KINDS[kind].level,
    sentence: `${subject}: ${facts.what}`,
  };
}

export function needOfSession({ sessions }: Overview, sessionId: SessionId, kind: NeedKind, facts: Facts): Need {
  const session = sessions.get(sessionId);
  return need(kind, session ? fullName(nameOf(session, sessions)) : "A deleted session", facts, sessionId);
}
