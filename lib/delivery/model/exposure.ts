// Tracks content of a session that is on the memory server and should not be.
import { isPrivate, isProgramSession } from "../../privacy/local";
import type { Config } from "../../settings/settings";
import { lastConnection } from "../../settings/settings";
import type { Message } from "../../transcript/message";
import type { SentWrongly, Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Leftover } from "../../transcript/withdrawal";
import type { Link } from "./link";

export function noteSentWrongly(session: Session, reason: SentWrongly): void {
  const { reasons = [], since = session.savedAt } = session.sentWrongly ?? {};
  if (!reasons.includes(reason)) session.sentWrongly = { reasons: [...reasons, reason], since };
}

/**
 * Updates the session's exposure fields for the current rules. `messages` are those whose state was just recomputed.
 */
export function noteExposure(session: Session, messages: readonly Message[], config: Config): void {
  const isKeptHere = !!(session.foreignRows ?? session.memoryWrite) && isPrivate(session, config);
  if (!isKeptHere || session.foreignRows?.destination !== lastConnection(config)?.destination)
    session.foreignRows = undefined;
  const times = [session.foreignRows?.since, session.memoryWrite?.since].filter((time) => time !== undefined);
  session.exposedSince = isKeptHere && times.length > 0 ? Math.max(...times) : undefined;

  // During a restore, receipts are written before the connection that they belong to.
  if (!lastConnection(config)) return;
  if (session.counts.committed === 0) return void (session.sentWrongly = undefined);
  const isUnasked = ({ state, choice }: Message): boolean =>
    state === "committed" && !choice?.includes("copied by a fork");
  if (messages.some((message) => isUnasked(message) && isCopy(message, session))) noteSentWrongly(session, "copy");
  if (isProgramSession(session, config)) noteSentWrongly(session, "program");
}

/** Whether something other than this install has put rows of the session on the server. */
export const hasOtherWriter = (session: Session, link: Link | undefined): boolean =>
  !!session.foreignRows || !!link?.strangers.length || !!link?.twin;

/**
 * The names of the memory sessions in which other writers stored this session: an imported duplicate, or a plugin's
 * subagents.
 */
export const otherWritersNames = ({ foreignRows }: Session, link: Link | undefined): string[] => [
  ...new Set([foreignRows?.names ?? [], link?.twin ?? []].flat()),
];

const SENT_WRONGLY: Record<SentWrongly, string> = {
  copy: "a copy of another session's messages",
  program: "a session that a program started",
  "added text": "text that a program wrote, as your words",
  folder: "a private project, under another spelling of its folder",
};

/** Ends the sentence "The memory server was sent…". */
export const describeSentWrongly = ({ sentWrongly }: Session): string =>
  sentWrongly?.reasons.map((reason) => SENT_WRONGLY[reason]).join(", and ") ?? "";

/** The secrets that the server still returns after a removal. These need the user's attention. */
export const leftoverSecrets = ({ removalCheck }: Session): Leftover[] =>
  removalCheck?.result?.left.filter(({ kind }) => kind === "secret") ?? [];
