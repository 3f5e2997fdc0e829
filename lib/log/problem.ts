import type { Advice } from "../connection/health";
import type { SessionId } from "../transcript/ids";

/** The one thing that the user can do about a problem. */
export type Cure =
  | { kind: "settings"; section: "engines" | "companion" | "memory" | "privacy" | "data" | "advanced"; label: string }
  | { kind: "allow"; url: string }
  | { kind: "session"; sessionId: SessionId; messageId?: string }
  /** The agent's own web tab. */
  | { kind: "agent"; url: string }
  | { kind: "read again" | "extract again"; sessionId: SessionId }
  | { kind: "memory"; uri: string }
  | { kind: "resume" };

export interface Verdict extends Advice {
  /** "info": not all is reaching memory, though nothing has gone wrong. */
  level: "error" | "warn" | "info" | "ok";
  cure?: Cure;
}

const RANK = { error: 0, warn: 1, info: 2, ok: 3 };

export const worstFirst = (a: Verdict, b: Verdict): number => RANK[a.level] - RANK[b.level];

/** As `data-verdict` has it. */
export const gradeOf = ({ level }: Verdict): "ok" | "warn" | "error" => (level === "info" ? "warn" : level);

export const openSession = (sessionId: SessionId, messageId?: string): Cure => ({
  kind: "session",
  sessionId,
  messageId,
});

export const openSettings = (
  section: Extract<Cure, { kind: "settings" }>["section"],
  label = "Open settings",
): Cure => ({
  kind: "settings",
  section,
  label,
});
