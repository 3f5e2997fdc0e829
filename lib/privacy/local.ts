// Whether a message may leave this browser, and if not, why. The preview, the queue and the sender all ask `holdOf`.

import { type Config, lastConnection } from "../settings/settings";
import { hasUnknownOrigin } from "../transcript/forks";
import { effectiveCreatedAt, isCopy, isReverted, isTakenBack, type Message, type Session } from "../transcript/records";
import { type Exclusion, exclusionOf, isProjectKnown } from "./projects";

export type LocalReason =
  | "nothing to send"
  | "taken back"
  | "started by a program"
  | "written by a program"
  | "skipped by you"
  | "session kept local"
  | Exclusion
  | "deleted in the engine"
  | "reverted"
  | "removed in the engine"
  | "subagent"
  | "compaction summary"
  | "copied by a fork"
  | "repeated after an overflow"
  | "found after its turn was sent"
  | "imported"
  | "from before install"
  | "from before connecting";

/** While it is unknown whether a rule covers a message, it stays pending, and here. */
export type Doubt =
  | "a privacy rule cannot run"
  | "checking what an earlier release stored"
  | "waiting for the engine"
  | "it begins with a copy of a session that has not been found"
  | "its project is not known yet";

export function doubtAbout(session: Session, config: Config): Doubt | undefined {
  if (config.brokenRules?.length) return "a privacy rule cannot run";
  if (config.reclassifiedTo !== undefined) return "checking what an earlier release stored";
  // It may be a subagent, or a fork of a session that is kept local.
  if (!session.about || !session.origins) return "waiting for the engine";
  if (hasUnknownOrigin(session)) return "it begins with a copy of a session that has not been found";
  const mayBeCovered = config.settings.localProjects.some((rule) => !session.waived?.includes(rule));
  return mayBeCovered && !isProjectKnown(session, config) ? "its project is not known yet" : undefined;
}

/** Whether the user has said that they type the prompts in this wrapper. Undefined until they have been asked. */
export const isTypedWrapper = (name: string | undefined, { settings }: Config): boolean | undefined =>
  settings.wrappers.find((wrapper) => wrapper.name === name)?.isTyped;

/** The wrapper on which the user's word is needed before this message, and those after it, can leave. */
export function wrapperInQuestion(message: Message, session: Session, config: Config): string | undefined {
  const names = [message.wrapper, session.opening?.wrapper, session.originWrapper];
  return names.find((name) => name !== undefined && isTypedWrapper(name, config) === undefined);
}

/** A session whose first prompt is a program's is that program's. */
export const isProgramSession = ({ about, opening, originWrapper }: Session, config: Config): boolean =>
  !!about?.byProgram || [opening?.wrapper, originWrapper].some((name) => isTypedWrapper(name, config) === false);

/** Whether all of a session is to stay here, by a rule or by the user's word. */
export const isPrivate = (session: Session, config: Config): boolean =>
  !!session.keepLocal || isTakenBack(session) || !!exclusionOf(session, config) || isProgramSession(session, config);

/** Undefined exactly when the message may leave. */
export const holdOf = (message: Message, session: Session, config: Config): string | undefined =>
  localReason(message, session, config) ?? doubtAbout(session, config) ?? wrapperInQuestion(message, session, config);

export function localReason(message: Message, session: Session, config: Config): LocalReason | undefined {
  if (message.digests.length === 0 && !message.unfinished) return "nothing to send";
  return standingReasons(message, session, config)[0];
}

function standingReasons(message: Message, session: Session, config: Config): LocalReason[] {
  if (isTakenBack(session)) return ["taken back"];
  if (isProgramSession(session, config)) return ["started by a program"];
  if (message.choice === "skip") return ["skipped by you"];
  // An earlier "Send anyway" must not undo keeping the session back now, so it covers only what stood when it was given.
  const overridden = new Set(message.choice);
  return reasonsFor(message, session, config).filter((reason) => !overridden.has(reason));
}

/** Every rule that keeps a message local, the weightiest first. */
export function reasonsFor(message: Message, session: Session, config: Config): LocalReason[] {
  const exclusion = exclusionOf(session, config);
  const rules: [LocalReason, unknown][] = [
    ["session kept local", session.keepLocal],
    [exclusion ?? "excluded project", exclusion],
    ["deleted in the engine", session.deletedAt ?? session.deletedIn?.includes(message.format)],
    ["reverted", isReverted(message, session)],
    ["removed in the engine", message.removedAt],
    ["compaction summary", message.about?.summary],
    ["copied by a fork", isCopy(message, session)],
    ["written by a program", isTypedWrapper(message.wrapper, config) === false],
    ["repeated after an overflow", session.overflows.some((overflow) => overflow.repeat === message.id)],
    ["subagent", session.parentId && !config.settings.sendSubagents],
    ["found after its turn was sent", message.foundLate],
    ["imported", message.imported],
    ["from before install", effectiveCreatedAt(message) < config.installedAt],
    ["from before connecting", effectiveCreatedAt(message) < (lastConnection(config)?.sendFrom ?? 0)],
  ];
  return rules.flatMap(([reason, applies]) => (applies ? reason : []));
}

/** Reasons that come only of a message's age or origin, and not of anyone's wish to keep it back. */
export const isIncidental = (reason: LocalReason | undefined): boolean =>
  reason === "from before install" ||
  reason === "from before connecting" ||
  reason === "imported" ||
  reason === "found after its turn was sent" ||
  reason === "subagent";

/** Why the user has since kept it back, or taken it back, if they have. */
export const withheldFor = (message: Message, session: Session, config: Config): LocalReason | undefined =>
  standingReasons(message, session, config).find(
    (reason) => !isIncidental(reason) && reason !== "deleted in the engine",
  );

/** A server that loses such a message is not missing it. */
export const isWithheld = (message: Message, session: Session, config: Config): boolean =>
  withheldFor(message, session, config) !== undefined;
