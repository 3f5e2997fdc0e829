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
  if (message.choice) return message.choice === "skip" ? "skipped by you" : undefined;
  if (session.keepLocal) return "session kept local";
  if (isExcluded(session.directory, config)) return "excluded project";
  if (session.deletedAt) return "deleted in the engine";
  if (isReverted(message, session)) return "reverted";
  if (message.removedAt) return "removed in the engine";
  if (session.parentId && !config.settings.sendSubagents) return "subagent";
  if (message.info?.summary === true) return "compaction summary";
  if (isForkCopy(message, session)) return "copied by a fork";
  if (session.overflows.some((overflow) => overflow.repeat === message.id)) return "repeated after an overflow";
  if (message.imported) return "imported";
  if (message.created < config.installedAt) return "from before install";
  return message.created < (config.connection?.sendFrom ?? 0) ? "from before connecting" : undefined;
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

export function countsOf(message: Message, session: Session): Counts {
  return {
    ...noCounts(),
    [message.state]: 1,
    failed: message.failure ? 1 : 0,
    pendingBytes: message.state === "pending" ? message.sendableBytes : 0,
    bytes: message.bytes,
    cost: isForkCopy(message, session) ? 0 : Math.round((message.info?.cost ?? 0) * 1e6),
  };
}
