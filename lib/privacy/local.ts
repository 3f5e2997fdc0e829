// Decides whether a message may leave this browser, and if not, why. `whyNotSendable` is the last check before sending,
// and the preview uses it too. `sendable.ts` decides which content of the message is sent.

import { type Config, lastConnection } from "../settings/settings";
import { hasUnknownOrigin } from "../transcript/forks";
import type { Message } from "../transcript/message";
import { effectiveCreatedAt } from "../transcript/message";
import { isCopy, isReverted, isTakenBack, type Session } from "../transcript/session";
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

/** A reason is stored in a message's `choice`, so it keeps its name. These are shown in other words. */
const REASON_WORDING: Partial<Record<string, string>> = {
  "session kept local": "private session",
  "excluded project": "private project",
  "deleted in the engine": "deleted in the agent",
  "removed in the engine": "removed in the agent",
} satisfies Partial<Record<LocalReason, string>>;

export const describeReason = (reason: string): string => REASON_WORDING[reason] ?? reason;

/** The reasons why it may be unknown whether a rule covers a message. It then stays pending, and is not sent. */
export type UnresolvedPrivacy =
  | "a privacy rule cannot run"
  | "checking what an earlier release stored"
  | "waiting for the agent"
  | "it begins with a copy of a session that has not been found"
  | "its project is not known yet";

export function whyPrivacyIsUnresolved(session: Session, config: Config): UnresolvedPrivacy | undefined {
  if (config.brokenRules?.length) return "a privacy rule cannot run";
  if (config.reclassifiedTo !== undefined) return "checking what an earlier release stored";
  // Until the session has been described, it may be a subagent or a fork of a session that is kept local.
  if (!session.about || !session.origins) return "waiting for the agent";
  if (hasUnknownOrigin(session)) return "it begins with a copy of a session that has not been found";
  const mayBeCovered = config.settings.localProjects.some((rule) => !session.waived?.includes(rule));
  return mayBeCovered && !isProjectKnown(session, config) ? "its project is not known yet" : undefined;
}

/** Whether the user has said that they type the prompts in this wrapper. Undefined until they have been asked. */
export const isTypedWrapper = (name: string | undefined, { settings }: Config): boolean | undefined =>
  settings.wrappers.find((wrapper) => wrapper.name === name)?.isTyped;

/** The wrapper that the user must be asked about before this message, and later ones, can be sent. */
export function undecidedWrapperOf(message: Message, session: Session, config: Config): string | undefined {
  const names = [message.wrapper, session.opening?.wrapper, session.originWrapper];
  return names.find((name) => name !== undefined && isTypedWrapper(name, config) === undefined);
}

/** A session whose first prompt a program wrote counts as that program's. */
export const isProgramSession = ({ about, opening, originWrapper }: Session, config: Config): boolean =>
  !!about?.byProgram || [opening?.wrapper, originWrapper].some((name) => isTypedWrapper(name, config) === false);

/** Whether the whole session must stay local, because of a rule or the user's choice. */
export const isPrivate = (session: Session, config: Config): boolean =>
  !!session.keepLocal || isTakenBack(session) || !!exclusionOf(session, config) || isProgramSession(session, config);

/** Whether the pages call the session private. A program's session stays local too, but is called "not sent". */
export const isShownAsPrivate = (session: Session, config: Config): boolean =>
  isPrivate(session, config) && !isProgramSession(session, config);

/** Undefined exactly when the message may leave. */
export const whyNotSendable = (message: Message, session: Session, config: Config): string | undefined =>
  localReason(message, session, config) ??
  whyPrivacyIsUnresolved(session, config) ??
  undecidedWrapperOf(message, session, config);

export function localReason(message: Message, session: Session, config: Config): LocalReason | undefined {
  if (message.digests.length === 0 && !message.unfinished) return "nothing to send";
  return activeLocalReasons(message, session, config)[0];
}

function activeLocalReasons(message: Message, session: Session, config: Config): LocalReason[] {
  if (isTakenBack(session)) return ["taken back"];
  if (isProgramSession(session, config)) return ["started by a program"];
  if (message.choice === "skip") return ["skipped by you"];
  // "Send anyway" overrides only the reasons that applied when it was chosen, and not ones that were added later.
  const overridden = new Set(message.choice);
  return allLocalReasons(message, session, config).filter((reason) => !overridden.has(reason));
}

/** Every reason that keeps a message local, most important first. */
export function allLocalReasons(message: Message, session: Session, config: Config): LocalReason[] {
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

/** Whether a reason follows only from a message's age or origin, and not from a decision to keep it private. */
export const isAutomaticReason = (reason: LocalReason | undefined): boolean =>
  reason === "from before install" ||
  reason === "from before connecting" ||
  reason === "imported" ||
  reason === "found after its turn was sent" ||
  reason === "subagent";

/** The reason why the user has kept the message local, or taken it back, if they have. */
export const whyWithheldByUser = (message: Message, session: Session, config: Config): LocalReason | undefined =>
  activeLocalReasons(message, session, config).find(
    (reason) => !isAutomaticReason(reason) && reason !== "deleted in the engine",
  );

/** If a server loses such a message, it does not count as missing. */
export const isWithheldByUser = (message: Message, session: Session, config: Config): boolean =>
  whyWithheldByUser(message, session, config) !== undefined;
