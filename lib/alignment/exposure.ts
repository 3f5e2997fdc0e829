// What is on the memory server of a session, and should not be.
import { isPrivate, isProgramSession } from "../privacy/local";
import type { Config } from "../settings/settings";
import { lastConnection } from "../settings/settings";
import type { Leftover, Message, SentWrongly, Session } from "../transcript/records";
import { isCopy } from "../transcript/records";
import type { Link } from "./link";

export function noteSentWrongly(session: Session, reason: SentWrongly): void {
  const { reasons = [], since = session.savedAt } = session.sentWrongly ?? {};
  if (!reasons.includes(reason)) session.sentWrongly = { reasons: [...reasons, reason], since };
}

/** Brings a session's row into line with the rules. `messages` are those whose state has just been worked out. */
export function noteExposure(session: Session, messages: readonly Message[], config: Config): void {
  const isKeptHere = !!(session.foreignRows ?? session.memoryWrite) && isPrivate(session, config);
  if (!isKeptHere || session.foreignRows?.destination !== lastConnection(config)?.destination)
    session.foreignRows = undefined;
  const times = [session.foreignRows?.since, session.memoryWrite?.since].filter((time) => time !== undefined);
  session.exposedSince = isKeptHere && times.length > 0 ? Math.max(...times) : undefined;

  // While a backup is restored, its receipts come before the server that they are of.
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

/** The memory sessions in which other writers are known to hold it: the importer's copy, and the plugin's subagents. */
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

/** Those that need the user. */
export const unwantedLeftovers = ({ removalCheck }: Session): Leftover[] =>
  removalCheck?.result?.left.filter(({ kind }) => kind === "secret") ?? [];
