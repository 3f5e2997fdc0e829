// A withdrawal takes a session back from the memory server, or replaces it there. This file works out what one would
// remove, and what a withdrawal recorded in the lease file means for a session.

import { foreignRowKey, type Link } from "../../delivery/model/link";
import { receiptOf } from "../../delivery/model/message-state";
import type { ServerRow } from "../../destinations/destination";
import { isWithheldByUser, type LocalReason, localReason, whyWithheldByUser } from "../../privacy/local";
import type { Config } from "../../settings/settings";
import { isSameJson } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import { isTakenBack, type Session, titleOf } from "../../transcript/session";
import type { Withdrawal, WithdrawalJob } from "../../transcript/withdrawal";

/** Whether this install has yet to apply a withdrawal that the lease file records. */
export const isUnappliedWithdrawal = (
  { withdrawal, withdrawing }: Session,
  withdrawalRecord: Withdrawal | undefined,
): withdrawalRecord is Withdrawal =>
  withdrawalRecord !== undefined &&
  withdrawalRecord.id !== withdrawing?.id &&
  !isSameJson(withdrawalRecord, withdrawal);

/** Whether a new withdrawal must wait. A replacement that has reached its sending step may be superseded. */
export const isWithdrawalRunning = ({ withdrawing }: Session, destination: string | undefined): boolean =>
  !!withdrawing &&
  withdrawing.destination === destination &&
  withdrawing.step !== "stopped" &&
  withdrawing.step !== "sending";

export function refuseIfWithdrawing(session: Session, destination: string): void {
  if (isWithdrawalRunning(session, destination))
    throw new Error(`“${titleOf(session)}” is already being taken back or replaced.`);
}

/** A withdrawal can be cancelled until it starts removing. */
export const canCancel = ({ step, ending }: WithdrawalJob): boolean =>
  (step === "asked" || step === "announced") && !ending;

const REPLACED_ELSEWHERE = "another browser is replacing this session";

/** Why a withdrawal stops this install from reading or writing the session on the server. Undefined if it does not. */
export function withdrawalBlockerOf(
  { withdrawing }: Session,
  withdrawalRecord: Withdrawal | undefined,
): string | undefined {
  if (!withdrawalRecord || withdrawalRecord.done) return undefined;
  const isOurs = withdrawalRecord.id === withdrawing?.id;
  if (withdrawalRecord.kind === "take back") return "this session is being taken back";
  if (!isOurs) return REPLACED_ELSEWHERE;
  return withdrawing.step === "sending" ? undefined : "this session is being replaced";
}

/** Replacing a session that was taken back means that the user wants it sent after all. */
export const asReplaced = (session: Session): Session =>
  isTakenBack(session) ? { ...session, withdrawal: undefined, keepLocal: false } : session;

/**
 * A replacement resends whatever the server had, even old or imported messages, unless the user has since made them
 * private.
 */
export function isSentAgain(message: Message, session: Session, config: Config): boolean {
  if (message.unfinished || message.digests.length === 0) return false;
  return receiptOf(message, config)
    ? !isWithheldByUser(message, session, config)
    : !localReason(message, session, config);
}

/** The reasons for which a row exists only on the server. */
const SERVER_ONLY_REASONS = [
  "written by something else",
  "not in this browser: pruned here, or recorded by another",
  "another version than ours",
  "damaged, so some of it may be neither listed nor copied",
] as const;

export const DAMAGED = SERVER_ONLY_REASONS[3];

export interface LostRow {
  rowId: string;
  excerpt: string;
  why: (typeof SERVER_ONLY_REASONS)[number] | "a second copy" | LocalReason;
}

export const isOnlyOnServer = ({ why }: LostRow): boolean => SERVER_ONLY_REASONS.some((reason) => reason === why);

/**
 * The server rows that a withdrawal would lose: those that Keptlog cannot send again, and for a replacement also those
 * that it would not.
 */
export function findLostRows(
  kind: Withdrawal["kind"],
  rows: readonly ServerRow[],
  messages: readonly Message[],
  { session, link, config }: { session: Session; link: Link; config: Config },
): LostRow[] {
  const byId = new Map(messages.map((message) => [message.id, message]));
  const byPartKey = new Map<string, Message>();
  const [current, seen] = [new Set<string>(), new Set<string>()];
  for (const message of messages) {
    for (const { mark: partKey, digest } of message.receipts[link.destination]?.parts ?? []) {
      byPartKey.set(partKey, message);
      if (message.digests.includes(digest)) current.add(partKey);
    }
  }
  const unclaimed = new Set(link.unclaimed.map(({ mark: partKey }) => partKey));
  const isOtherVersion = (partKey: string): boolean =>
    unclaimed.has(partKey) || (byPartKey.has(partKey) && !current.has(partKey));

  function whyOf({ rowId, messageId, marks: partKeys }: ServerRow): LostRow["why"] | undefined {
    const message = messageId ? byId.get(messageId) : byPartKey.get(foreignRowKey(rowId));
    if (!message) return messageId ? SERVER_ONLY_REASONS[1] : SERVER_ONLY_REASONS[0];
    if (message.unfinished || (messageId && partKeys.some(isOtherVersion))) return SERVER_ONLY_REASONS[2];
    if (kind === "take back") return undefined;
    if (!isSentAgain(message, session, config))
      return whyWithheldByUser(message, session, config) ?? localReason(message, session, config);
    const isSecond = !!messageId && partKeys.every((partKey) => seen.has(partKey));
    for (const partKey of partKeys) seen.add(partKey);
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
  /** The first characters of the value, and its length. */
  hint: string;
  /** The other sessions whose text refers to this entry. Those that Keptlog has recorded have a `sessionId`. */
  usedBy: { name: string; sessionId?: SessionId }[];
  /** The titles of the memories that refer to this entry. */
  inMemories: string[];
}

/** What the user is shown about one session before confirming a withdrawal. */
export interface WithdrawalReview {
  sessionId: SessionId;
  title: string;
  /** The number of rows that the server has. */
  rows: number;
  lostRows: LostRow[];
  agreed: WithdrawalJob["agreed"];
  vault: VaultEntry[];
  /** The number of running extractions, which may still create memories. */
  running: number;
  /** What a replacement would send. Each commit is one extraction. */
  sending: { messages: number; commits: number; bytes: number };
  /** The secrets in the server's rows that the current rules would mask. */
  secrets: { count: number; stillSent: number; staysInHistory: boolean; memories: string[] };
}

/** A memory that the user can choose to forget along with the withdrawn sessions. */
export interface RelatedMemory {
  uri: string;
  text: string;
  hash: string;
  why: "holds a secret" | "came from it alone" | "changed by it";
  /** One of the withdrawn sessions that the memory is related to. */
  sessionId: SessionId;
}

export type Consent = Pick<WithdrawalJob, "agreed" | "vault" | "memories"> & { sessionId: SessionId };

/** Whether any install is in the middle of withdrawing the session. */
export const isBeingRemoved = ({ withdrawing, withdrawal }: Session): boolean =>
  (!!withdrawing && withdrawing.step !== "stopped") || (!!withdrawal && !withdrawal.done);
