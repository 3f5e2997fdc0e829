import type { Advice } from "../connection/health";
import type { SessionId } from "../transcript/ids";

/** The action that fixes a problem. It is shown as a button. */
export type Remedy =
  | {
      kind: "settings";
      section: "start" | "engines" | "companion" | "memory" | "privacy" | "data" | "diagnostics";
      label: string;
    }
  | { kind: "allow"; url: string }
  | { kind: "session"; sessionId: SessionId; messageId?: string }
  /** Opens the session in the agent's own web interface. */
  | { kind: "agent"; url: string }
  | { kind: "read again" | "extract again"; sessionId: SessionId }
  | { kind: "memory"; uri: string }
  | { kind: "resume" | "stop deleting" };

export interface Verdict extends Advice {
  /** "info" means that not everything is reaching memory, although nothing has gone wrong. */
  level: "error" | "warn" | "info" | "ok";
  /** A few words for the top bar. Without them, the bar says only how severe the problem is. */
  label?: string;
  /** What the `keptlog` command says instead. Required if the sentence quotes a session, a memory, a rule or a path. */
  unquoted?: string;
  remedy?: Remedy;
}

const RANK = { error: 0, warn: 1, info: 2, ok: 3 };

export const worstFirst = (a: Verdict, b: Verdict): number => RANK[a.level] - RANK[b.level];

/** The value of the public `data-verdict` attribute. */
export const verdictAttribute = ({ level }: Verdict): "ok" | "warn" | "error" => (level === "info" ? "warn" : level);

export const openSession = (sessionId: SessionId, messageId?: string): Remedy => ({
  kind: "session",
  sessionId,
  messageId,
});

export const openSettings = (
  section: Extract<Remedy, { kind: "settings" }>["section"],
  label = "Open settings",
): Remedy => ({
  kind: "settings",
  section,
  label,
});
