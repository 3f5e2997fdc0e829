import { digest } from "./digest";
import { byPosition } from "./ids";
import { type Counts, type Message, type MessageState, noCounts, type Receipt, type Session } from "./records";
import type { Config } from "./settings";

export type LocalReason =
  | "nothing to send"
  | "skipped by you"
  | "session kept local"
  | "excluded project"
  | "deleted in the engine"
  | "reverted"
  | "removed in the engine"
  | "subagent"
  | "compaction summary"
  | "copied by a fork"
  | "repeated after an overflow"
  | "imported"
  | "from before install"
  | "from before connecting";

const slashed = (path: string): string => `${path.replaceAll("\\", "/").replace(/\/$/, "")}/`;

export const isExcluded = (directory: string, { settings }: Config): boolean =>
  directory !== "" && settings.localProjects.some((project) => slashed(directory).startsWith(slashed(project)));

export const isForkCopy = (message: Message, session: Session): boolean =>
  message.created < (session.info?.time.created ?? 0);

export const isReverted = (message: Message, { revertedFrom }: Session): boolean =>
  revertedFrom !== undefined && byPosition(message, revertedFrom) >= 0;

export function localReason(message: Message, session: Session, config: Config): LocalReason | undefined {
  if (message.digests.length === 0 && !message.unfinished) return "nothing to send";
  if (message.choice === "skip") return "skipped by you";
  // An earlier "Send anyway" must not undo keeping the session back now, so it covers only what stood when it was given.
  const overridden = new Set(message.choice);
  return reasonsFor(message, session, config).find((reason) => !overridden.has(reason));
}

/** Every rule that keeps a message local, the weightiest first. */
export function reasonsFor(message: Message, session: Session, config: Config): LocalReason[] {
  const rules: [LocalReason, unknown][] = [
    ["session kept local", session.keepLocal],
    ["excluded project", isExcluded(session.directory, config)],
    ["deleted in the engine", session.deletedAt],
    ["reverted", isReverted(message, session)],
    ["removed in the engine", message.removedAt],
    ["compaction summary", message.info?.summary === true],
    ["copied by a fork", isForkCopy(message, session)],
    ["repeated after an overflow", session.overflows.some((overflow) => overflow.repeat === message.id)],
    ["subagent", session.parentId && !config.settings.sendSubagents],
    ["imported", message.imported],
    ["from before install", message.created < config.installedAt],
    ["from before connecting", message.created < (config.connection?.sendFrom ?? 0)],
  ];
  return rules.flatMap(([reason, applies]) => (applies ? reason : []));
}

export const receiptOf = (message: Message, { connection }: Config): Receipt | undefined =>
  connection ? message.receipts[connection.destination] : undefined;

function isProven(message: Message, config: Config): boolean {
  const receipt = receiptOf(message, config);
  if (!receipt || message.unfinished) return false;
  const covered = new Set(receipt.parts.map((part) => part.digest));
  return message.digests.every((wanted) => covered.has(wanted));
}

export function stateOf(message: Message, session: Session, config: Config): MessageState {
  if (isProven(message, config)) return "committed";
  return localReason(message, session, config) ? "local" : "pending";
}

/** Changes whenever `stateOf` may change for a message that itself has not. */
export function basisOf(session: Session, config: Config): string {
  const { parentId, keepLocal, deletedAt, revertedFrom, overflows, info, directory } = session;
  const subagent = parentId !== undefined && !config.settings.sendSubagents;
  const facts = [subagent, !!keepLocal, deletedAt, revertedFrom, overflows.map((o) => o.repeat), info?.time.created];
  const { installedAt, connection } = config;
  return digest(
    JSON.stringify([facts, isExcluded(directory, config), installedAt, connection?.destination, connection?.sendFrom]),
  );
}

/** Reasons that come only of a message's age or origin, and not of anyone's wish to keep it back. */
export const isIncidental = (reason: LocalReason | undefined): boolean =>
  reason === "from before install" ||
  reason === "from before connecting" ||
  reason === "imported" ||
  reason === "subagent";

export function countsOf(message: Message, session: Session, config: Config): Counts {
  return {
    ...noCounts(),
    [message.state]: 1,
    sendable: message.state === "local" && isIncidental(localReason(message, session, config)) ? 1 : 0,
    present: message.removedAt ? 0 : 1,
    starred: message.starred ? 1 : 0,
    failed: message.failure ? 1 : 0,
    pendingBytes: message.state === "pending" ? message.sendableBytes : 0,
    bytes: message.bytes,
    cost: isForkCopy(message, session) ? 0 : Math.round((message.info?.cost ?? 0) * 1e6),
  };
}
