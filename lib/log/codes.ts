import type { SessionId } from "../transcript/ids";

export const LEVELS = ["debug", "info", "warn", "error"] as const;
export const LOG_SOURCES = ["engine", "recorder", "storage", "memory"] as const;
export type Level = (typeof LEVELS)[number];
export type LogSource = (typeof LOG_SOURCES)[number];

interface LogCodeInfo {
  level: Level;
  source: LogSource;
  /** The code is a step in a session's delivery, and is shown by the "Alignment" filter. */
  alignment?: true;
  /** What the user can do about it. */
  remedy?: string;
}

const VAULT = "The settings offer the cure, under Memory server.";
const VERIFY = "Open the session and press Verify.";

/**
 * Every log code. They are public, so add freely but never rename one. Each needs a scenario in `test/remedies`, and a
 * row in `docs/reference/log-codes.md` in this order. A warning or an error also needs a `remedy`.
 */
export const LOG_CODES = {
  "engine.connected": { level: "info", source: "engine" },
  "engine.disconnected": { level: "debug", source: "engine" },
  "engine.unreachable": { level: "warn", source: "engine", remedy: "Start OpenCode. Version 1 needs --port." },
  "engine.failing": { level: "error", source: "engine", remedy: "See OpenCode's own log, and restart it." },
  "engine.auth": {
    level: "error",
    source: "engine",
    remedy: "In the settings, pair OpenCode 2 again, or enter OpenCode's user name and password.",
  },
  "engine.permission": {
    level: "error",
    source: "engine",
    remedy: "Save the address again in the settings, and allow access.",
  },
  "engine.wrong-server": { level: "error", source: "engine", remedy: "Correct the address in the settings." },
  "engine.paired": { level: "info", source: "engine" },
  "engine.not-renewed": { level: "warn", source: "engine", remedy: "It is tried again. If it goes on, pair again." },
  "engine.untested": { level: "info", source: "engine" },
  "engine.gap": { level: "info", source: "engine" },
  "engine.error": { level: "error", source: "engine", remedy: "See OpenCode's own log." },
  "companion.connected": { level: "info", source: "engine" },
  "companion.down": {
    level: "warn",
    source: "engine",
    remedy: "It is started again, and misses nothing. If it goes on, install it as the settings show.",
  },
  "companion.no-socket": {
    level: "warn",
    source: "engine",
    remedy: "Check that you can write to the folder that it names, and restart the browser.",
  },
  "provider.error": {
    level: "error",
    source: "engine",
    remedy: "What was said is kept. Check the model and its key in the agent, then prompt again.",
  },
  "provider.retry": { level: "warn", source: "engine", remedy: "The agent retries by itself." },
  "tool.failed": {
    level: "warn",
    source: "engine",
    remedy: "The agent was told of it. Open the message to see all of the call.",
  },
  "agent.asked": { level: "info", source: "engine" },
  "session.aborted": { level: "info", source: "engine" },
  "session.seen": { level: "info", source: "recorder", alignment: true },
  "session.deleted": { level: "info", source: "recorder", alignment: true },
  "session.not-recordable": {
    level: "warn",
    source: "recorder",
    remedy: "Use the TUI, the web UI or the /session routes.",
  },
  "message.interrupted": {
    level: "warn",
    source: "recorder",
    remedy: "The text that streamed is kept and will be delivered.",
  },
  "stream.malformed": {
    level: "warn",
    source: "recorder",
    remedy: "The sessions are read again. Report it if it repeats.",
  },
  "stream.too-large": { level: "warn", source: "recorder", remedy: "Attach smaller files." },
  "stream.unknown-event": { level: "debug", source: "recorder" },
  "read.failed": {
    level: "warn",
    source: "recorder",
    remedy: "It is tried again. Check that project's OpenCode config and plugins, then restart OpenCode.",
  },
  "journal.rewritten": { level: "info", source: "recorder" },
  "journal.skipped": {
    level: "warn",
    source: "recorder",
    remedy: "The rest of the file is kept. Report it if it repeats.",
  },
  "journal.unread": {
    level: "warn",
    source: "recorder",
    remedy: "It is tried again. Check that the file is whole, and that you may read it.",
  },
  "history.started": { level: "info", source: "recorder" },
  "history.finished": { level: "info", source: "recorder" },
  "internal.error": {
    level: "error",
    source: "recorder",
    remedy: "It is tried again. Report it, with Copy diagnostics.",
  },
  "storage.failed": { level: "error", source: "storage", remedy: "Free some disk space. What is stored is safe." },
  "storage.recovered": { level: "info", source: "storage" },
  "session.removed": { level: "info", source: "storage" },
  "retention.pruned": { level: "info", source: "storage" },
  "backup.restored": { level: "info", source: "storage" },
  "backup.failed": {
    level: "warn",
    source: "storage",
    remedy: "Free some disk space, and check that you can write to the backup's folder.",
  },
  "log.unknown": { level: "info", source: "storage" },
  "memory.connected": { level: "info", source: "memory" },
  "memory.unreachable": {
    level: "warn",
    source: "memory",
    remedy: "Start openviking-server. Messages wait as pending.",
  },
  "memory.failing": {
    level: "error",
    source: "memory",
    remedy: "See the server's own log, and restart it. Messages wait as pending.",
  },
  "memory.auth": {
    level: "error",
    source: "memory",
    remedy: "Enter a user key in the settings. Messages wait as pending.",
  },
  "memory.permission": { level: "error", source: "memory", remedy: "Connect again in the settings, and allow access." },
  "memory.wrong-server": { level: "error", source: "memory", remedy: "Correct the address in the settings." },
  "memory.other-user": { level: "error", source: "memory", remedy: "Connect again in the settings." },
  "memory.replaced": { level: "warn", source: "memory", remedy: "Nothing is sent again until you ask for it." },
  "rule.broken": { level: "error", source: "memory", remedy: "Correct it in the settings, under What is sent." },
  "vault.healed": { level: "info", source: "memory" },
  "vault.word": { level: "warn", source: "memory", remedy: VAULT },
  "vault.jammed": { level: "warn", source: "memory", remedy: VAULT },
  "vault.unread": { level: "warn", source: "memory", remedy: "It is tried again." },
  "session.linked": { level: "info", source: "memory", alignment: true },
  "session.adopted": { level: "info", source: "memory", alignment: true },
  "session.foreign": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "Turn off the plugin's autoCapture as the session shows, then press Continue from here.",
  },
  "session.exposed": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "Open the session, turn off the plugin's capture as it shows, and take the session back.",
  },
  "session.twin": {
    level: "warn",
    source: "memory",
    alignment: true,
    remedy: "Open the session, and choose whether to send it as well.",
  },
  "session.torn": {
    level: "warn",
    source: "memory",
    alignment: true,
    remedy: "Nothing is lost, and there is nothing to do.",
  },
  "session.barren": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "Check the server's log and disk, then open the session and press Retry.",
  },
  "flush.queued": { level: "info", source: "memory", alignment: true },
  "delivery.sent": { level: "info", source: "memory", alignment: true },
  "delivery.committed": { level: "info", source: "memory", alignment: true },
  "delivery.failed": { level: "warn", source: "memory", remedy: "It is tried again." },
  "delivery.unproven": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "It is sent again. Check the server's log and disk.",
  },
  "delivery.blocked": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "Open the session, then retry or skip the message.",
  },
  "extraction.done": { level: "info", source: "memory", alignment: true },
  "extraction.failed": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "The messages are archived. Check the server's model settings, then open the session and press Try again.",
  },
  "extraction.off": {
    level: "warn",
    source: "memory",
    alignment: true,
    remedy: "Set memory.extraction_enabled in the server's ov.conf.",
  },
  "extraction.unknown": { level: "warn", source: "memory", alignment: true, remedy: "It is asked again." },
  "verify.ok": { level: "info", source: "memory", alignment: true },
  "verify.mismatch": {
    level: "error",
    source: "memory",
    alignment: true,
    remedy: "Open the session, which offers the choices.",
  },
  "verify.failed": { level: "warn", source: "memory", alignment: true, remedy: VERIFY },
  "session.taken-back": { level: "info", source: "memory", alignment: true },
  "session.replaced": { level: "info", source: "memory", alignment: true },
  "withdrawal.failed": { level: "warn", source: "memory", alignment: true, remedy: "It is tried again." },
  "withdrawal.stopped": {
    level: "warn",
    source: "memory",
    alignment: true,
    remedy: "Open the session, and look again.",
  },
  "withdrawal.incomplete": {
    level: "warn",
    source: "memory",
    alignment: true,
    remedy: "Open the session, which names each place and what removes it.",
  },
  "memories.corrected": { level: "info", source: "memory" },
  "memories.forgotten": { level: "info", source: "memory" },
  "memories.restored": { level: "info", source: "memory" },
  "memories.returned": { level: "warn", source: "memory", remedy: "Open it under Memories, and forget or keep it." },
  "memories.kept": {
    level: "warn",
    source: "memory",
    remedy: "Open it under Memories, and forget it if you still want to.",
  },
  "memories.unread": {
    level: "warn",
    source: "memory",
    remedy: "It is tried again. The last copy is shown meanwhile.",
  },
  "recall.unknown": {
    level: "warn",
    source: "recorder",
    remedy: "It is asked again. Check the plugin in OpenCode's log.",
  },
  "recall.given": { level: "info", source: "memory" },
  "recall.answered": { level: "info", source: "memory" },
  "recall.refused": { level: "info", source: "memory" },
} as const satisfies Record<string, LogCodeInfo>;

export type LogCode = keyof typeof LOG_CODES;

export const logCodeInfo = (code: LogCode): LogCodeInfo => LOG_CODES[code];

export interface LogEntry {
  code: LogCode;
  message: string;
  sessionId?: SessionId;
  messageId?: string;
  /** The entries for the steps of one delivery have the same `batch` here. */
  details?: Record<string, unknown>;
  /**
   * Entries with the same code, session and `fold` are merged as repeats. By default their message and details must be
   * equal.
   */
  fold?: string;
  /** When the event happened. Defaults to now. */
  time?: number;
  /** A command's whole output. Only its last lines are stored, in `details`. */
  output?: string;
}

export interface LogRow extends Omit<LogEntry, "output"> {
  id: number;
  time: number;
  firstTime: number;
  count: number;
  level: Level;
  source: LogSource;
}
