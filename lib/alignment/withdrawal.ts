// What a session would lose if it were taken back or replaced, and what a note on the server means for it.

import type { HeldRow } from "../destinations/destination";
import { isWithheld, type LocalReason, localReason, withheldFor } from "../privacy/local";
import type { Config } from "../settings/settings";
import { same } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import {
  isTakenBack,
  type Message,
  type Session,
  titleOf,
  type Withdrawal,
  type WithdrawalJob,
} from "../transcript/records";
import { type Link, markOfStranger } from "./link";
import { receiptOf } from "./message-state";

/** Whether this install has yet to act on a note. */
export const isNews = ({ withdrawal, withdrawing }: Session, note: Withdrawal | undefined): note is Withdrawal =>
  note !== undefined && note.id !== withdrawing?.id && !same(note, withdrawal);

/** A replacement that is being sent can give way to a new wish. Before that, the work must end first. */
export const isUnderWay = ({ withdrawing }: Session, destination: string | undefined): boolean =>
  !!withdrawing &&
  withdrawing.destination === destination &&
  withdrawing.step !== "stopped" &&
  withdrawing.step !== "sending";

export function refuseIfUnderWay(session: Session, destination: string): void {
  if (isUnderWay(session, destination))
    throw new Error(`“${titleOf(session)}” is already being taken back or replaced.`);
}

/** Nothing has been removed yet. */
export const canCancel = ({ step, ending }: WithdrawalJob): boolean =>
  (step === "asked" || step === "announced") && !ending;

const REPLACED_ELSEWHERE = "another browser is replacing this session";

/** Why a note keeps this install from reading or writing the session on the server, if it does. */
export function heldBy({ withdrawing }: Session, note: Withdrawal | undefined): string | undefined {
  if (!note || note.done) return undefined;
  const isOurs = note.id === withdrawing?.id;
  if (note.kind === "take back") return "this session is being taken back";
  if (!isOurs) return REPLACED_ELSEWHERE;
  return withdrawing.step === "sending" ? undefined : "this session is being replaced";
}

/** Replacing a session that was taken back is the user's word to send it after all. */
export const asReplaced = (session: Session): Session =>
  isTakenBack(session) ? { ...session, withdrawal: undefined, keepLocal: false } : session;

/** What the server had goes again whatever its age or origin, unless the user has since kept it back. */
export function isSentAgain(message: Message, session: Session, config: Config): boolean {
  if (message.unfinished || message.digests.length === 0) return false;
  return receiptOf(message, config) ? !isWithheld(message, session, config) : !localReason(message, session, config);
}

/** The server has the only copy of such a row. */
const SOLE = [
  "written by something else",
  "not in this browser: pruned here, or recorded by another",
  "another version than ours",
  "damaged, so some of it may be neither listed nor copied",
] as const;

export const DAMAGED = SOLE[3];

export interface LeftBehind {
  rowId: string;
  excerpt: string;
  why: (typeof SOLE)[number] | "a second copy" | LocalReason;
}

export const isSole = ({ why }: LeftBehind): boolean => SOLE.some((sole) => sole === why);

/** The rows that Keptlog could not send again, and for a replacement also those that it would not. */
export function leftBehind(
  kind: Withdrawal["kind"],
  rows: readonly HeldRow[],
  messages: readonly Message[],
  { session, link, config }: { session: Session; link: Link; config: Config },
): LeftBehind[] {
  const byId = new Map(messages.map((message) => [message.id, message]));
  const byMark = new Map<string, Message>();
  const [current, seen] = [new Set<string>(), new Set<string>()];
  for (const message of messages) {
    for (const { mark, digest } of message.receipts[link.destination]?.parts ?? []) {
      byMark.set(mark, message);
      if (message.digests.includes(digest)) current.add(mark);
    }
  }
  const unclaimed = new Set(link.unclaimed.map(({ mark }) => mark));
  const isOtherVersion = (mark: string): boolean => unclaimed.has(mark) || (byMark.has(mark) && !current.has(mark));

  function whyOf({ rowId, messageId, marks }: HeldRow): LeftBehind["why"] | undefined {
    const message = messageId ? byId.get(messageId) : byMark.get(markOfStranger(rowId));
    if (!message) return messageId ? SOLE[1] : SOLE[0];
    if (message.unfinished || (messageId && marks.some(isOtherVersion))) return SOLE[2];
    if (kind === "take back") return undefined;
    if (!isSentAgain(message, session, config))
      return withheldFor(message, session, config) ?? localReason(message, session, config);
    const isSecond = !!messageId && marks.every((mark) => seen.has(mark));
    for (const mark of marks) seen.add(mark);
    return isSecond ? "a second copy" : undefined;
  }
  return rows.flatMap((row) => {
    const why = whyOf(row);
    return why ? { rowId: row.rowId, excerpt: row.excerpt, why } : [];
  });
}

export interface VaultEntry {
  owner: string;
  field: string;
  /** How its value begins, and how long it is. */
  hint: string;
  /** The other sessions that would show a placeholder for it. Those that are recorded here have an id. */
  usedBy: { name: string; sessionId?: SessionId }[];
  /** The titles of the memories that point at it. */
  inMemories: string[];
}

/** What the user sees of one session before agreeing. */
export interface Review {
  sessionId: SessionId;
  title: string;
  /** How many the server holds. */
  rows: number;
  leftBehind: LeftBehind[];
  agreed: WithdrawalJob["agreed"];
  vault: VaultEntry[];
  /** Extractions that may yet make memories. */
  running: number;
  /** What a replacement would send. Each commit is one extraction. */
  sending: { messages: number; commits: number; bytes: number };
  /** Those in the server's rows that today's rules keep back. */
  secrets: { count: number; stillSent: number; staysInHistory: boolean; memories: string[] };
}

/** A memory that the user may have forgotten along with some sessions. */
export interface Offered {
  uri: string;
  text: string;
  hash: string;
  why: "holds a secret" | "came from it alone" | "changed by it";
  /** One of those sessions. */
  sessionId: SessionId;
}

export type Consent = Pick<WithdrawalJob, "agreed" | "vault" | "memories"> & { sessionId: SessionId };

/** By this install, or by another. */
export const isBeingRemoved = ({ withdrawing, withdrawal }: Session): boolean =>
  (!!withdrawing && withdrawing.step !== "stopped") || (!!withdrawal && !withdrawal.done);
