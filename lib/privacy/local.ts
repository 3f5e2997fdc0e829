// Which messages stay in this browser, and why.

import type { Config } from "../settings/settings";
import { isForkCopy, isReverted, type Message, type Session } from "../transcript/records";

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

/** A session is local if any folder that it has been in is. */
export const isExcluded = ({ directory, movedFrom = [] }: Session, { settings }: Config): boolean =>
  [directory, ...movedFrom].some(
    (place) => place !== "" && settings.localProjects.some((project) => slashed(place).startsWith(slashed(project))),
  );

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
    ["excluded project", isExcluded(session, config)],
    ["deleted in the engine", session.deletedAt ?? session.deletedIn?.includes(message.format)],
    ["reverted", isReverted(message, session)],
    ["removed in the engine", message.removedAt],
    ["compaction summary", message.about?.summary],
    ["copied by a fork", isForkCopy(message, session)],
    ["repeated after an overflow", session.overflows.some((overflow) => overflow.repeat === message.id)],
    ["subagent", session.parentId && !config.settings.sendSubagents],
    ["imported", message.imported],
    ["from before install", message.created < config.installedAt],
    ["from before connecting", message.created < (config.connection?.sendFrom ?? 0)],
  ];
  return rules.flatMap(([reason, applies]) => (applies ? reason : []));
}

/** Reasons that come only of a message's age or origin, and not of anyone's wish to keep it back. */
export const isIncidental = (reason: LocalReason | undefined): boolean =>
  reason === "from before install" ||
  reason === "from before connecting" ||
  reason === "imported" ||
  reason === "subagent";
