import { newEngineStatus } from "../../connection/health";
import { type DeliveryStatus, type UnflushedSession, whyUnflushed } from "../../delivery/model/explain-state";
import { lastConnection } from "../../settings/settings";
import { isUnused } from "../../status/engines";
import type { Overview } from "../../status/overview";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";
import { getMeta, readConfig, readMemoryStatus, readTotals } from "../core/meta";
import {
  exposedSessions,
  sessionsSentWrongly,
  sessionsWithdrawing,
  sessionsWithProblems,
  sessionsWithRemovalCheck,
  withParents,
} from "../core/sessions";
import { unfinishedMessages } from "../core/unfinished";
import { commitsOf, failedCommits } from "../delivery/commits";
import { linkOf, mismatchedLinks } from "../delivery/links";
import { oldestRows, outboxOf, postponedRows } from "../delivery/outbox";
import { returnedMemories } from "../memories/memories";

/** The most problems of one kind to load. Further ones appear as these are resolved. */
const MAX_PER_KIND = 100;
const NEWEST_COMMITS = 20;
const MAX_UNFLUSHED = 20;

export function readDeliveryStatus(db: Database, id: SessionId): Promise<DeliveryStatus | undefined> {
  return db.transaction("r", [db.sessions, db.meta, db.outbox, db.links, db.commits], async () => {
    const [session, config, memory, outbox, inDoubt, questions = []] = await Promise.all([
      db.sessions.get(id),
      readConfig(db),
      readMemoryStatus(db),
      outboxOf(db, id),
      getMeta(db, "inDoubt"),
      getMeta(db, "wrapperQuestions"),
    ]);
    const destination = lastConnection(config)?.destination;
    const [link, commits] = destination
      ? await Promise.all([linkOf(db, destination, id), commitsOf(db, destination, id)])
      : [undefined, []];
    return session && { session, config, memory, outbox, link, commits, inDoubt: !!inDoubt, questions };
  });
}

/**
 * Separate from `readOverview`, which the badge calls throughout delivery, because this read is slow then: Chromium
 * keeps the index entries of committed messages for a while, and the read steps over each one.
 */
export async function readOldestPending(db: Database): Promise<number | undefined> {
  const [oldest] = await db.messages.orderBy("pendingAt").limit(1).keys();
  return typeof oldest === "number" ? oldest : undefined;
}

type OfDelivery =
  | "postponed"
  | "mismatched"
  | "failedCommits"
  | "lastExtracted"
  | "vault"
  | "privacyUnresolved"
  | "withdrawing"
  | "returned";
type OfPrivacy = "wrapperQuestions" | "exposed" | "sentWrongly" | "incompletelyRemoved";

async function readPrivacy(db: Database, destination: string | undefined): Promise<Pick<Overview, OfPrivacy>> {
  const limit = destination ? MAX_PER_KIND : 0;
  const [questions = [], exposed, sentWrongly, checked] = await Promise.all([
    getMeta(db, "wrapperQuestions"),
    exposedSessions(db, MAX_PER_KIND),
    sessionsSentWrongly(db, limit),
    sessionsWithRemovalCheck(db, limit),
  ]);
  const incompletelyRemoved = checked.filter(({ removalCheck }) => removalCheck?.destination === destination);
  return { wrapperQuestions: questions.slice(0, limit), exposed, sentWrongly, incompletelyRemoved };
}

async function readDelivery(db: Database, destination: string): Promise<Pick<Overview, OfDelivery>> {
  const isOurs = (row: { destination: string }): boolean => row.destination === destination;
  const [rows, mismatched, failed, commits, vault, inDoubt, withdrawing, returned] = await Promise.all([
    postponedRows(db, MAX_PER_KIND),
    mismatchedLinks(db, destination, MAX_PER_KIND),
    failedCommits(db, destination, MAX_PER_KIND),
    db.commits.orderBy("at").reverse().limit(NEWEST_COMMITS).toArray(),
    getMeta(db, "vault"),
    getMeta(db, "inDoubt"),
    sessionsWithdrawing(db, destination, MAX_PER_KIND),
    returnedMemories(db, destination, MAX_PER_KIND),
  ]);
  return {
    postponed: rows.filter(isOurs),
    mismatched,
    failedCommits: failed,
    lastExtracted: commits.filter(isOurs).find((commit) => commit.extraction.state !== "running"),
    vault: vault && isOurs(vault) ? vault.findings : [],
    privacyUnresolved: destination ? inDoubt : undefined,
    withdrawing,
    returned,
  };
}

export async function readOverview(db: Database): Promise<Overview> {
  const reading = readConfig(db);
  const [
    config,
    totals,
    memory,
    statuses,
    unpaired = [],
    dismissed = [],
    fault,
    companion,
    backup,
    stateUpdate,
    deletion,
    withProblems,
    delivery,
    privacy,
  ] = await Promise.all([
    reading,
    readTotals(db),
    readMemoryStatus(db),
    db.engines.toArray(),
    getMeta(db, "unpaired"),
    getMeta(db, "dismissed"),
    getMeta(db, "fault"),
    getMeta(db, "companion"),
    getMeta(db, "backup"),
    getMeta(db, "stateUpdate"),
    getMeta(db, "deletion"),
    sessionsWithProblems(db),
    reading.then(({ connection }) => readDelivery(db, connection?.destination ?? "")),
    reading.then(({ connection }) => readPrivacy(db, connection?.destination)),
  ]);
  const {
    postponed,
    mismatched,
    failedCommits: failed,
    lastExtracted,
    withdrawing,
    privacyUnresolved: inDoubt,
  } = delivery;
  const all = config.settings.engines.map(
    ({ url }) => statuses.find((status) => status.url === url) ?? newEngineStatus(url),
  );
  const rows = [...postponed, ...mismatched, ...failed, ...privacy.wrapperQuestions, lastExtracted];
  const ids = [...rows.map((row) => row?.sessionId), inDoubt].filter((id) => id !== undefined);
  return {
    ...delivery,
    ...privacy,
    config,
    totals,
    memory,
    engines: all.filter((status) => !isUnused(status, all, unpaired, companion)),
    unused: all.filter((status) => isUnused(status, all, unpaired, companion)),
    unpaired,
    companion,
    backup,
    stateUpdate,
    deletion,
    dismissed,
    fault,
    withProblems,
    sessions: await withParents(
      db,
      [...withProblems, ...withdrawing, ...privacy.exposed, ...privacy.sentWrongly, ...privacy.incompletelyRemoved],
      ids,
    ),
  };
}

/** Explains the requested flushes that have not completed: for one session, or for the first few that are waiting. */
export async function readUnflushed(db: Database, only: SessionId | undefined): Promise<UnflushedSession[]> {
  const unfinished = (await unfinishedMessages(db)).filter(({ state }) => state === "pending");
  const requested = await db.sessions.orderBy("wish.at").reverse().limit(MAX_UNFLUSHED).primaryKeys();
  const rows = [...unfinished, ...(await oldestRows(db, MAX_UNFLUSHED))];
  const ids = only ? [only] : [...new Set([...rows.map(({ sessionId }) => sessionId), ...requested])];
  const deliveryStatuses = await Promise.all(ids.slice(0, MAX_UNFLUSHED).map((id) => readDeliveryStatus(db, id)));
  return deliveryStatuses.flatMap((deliveryStatus) => {
    const isUnfinished = unfinished.some(({ sessionId }) => sessionId === deliveryStatus?.session.id);
    return (deliveryStatus && whyUnflushed(deliveryStatus, isUnfinished)) ?? [];
  });
}

/** Whether a flush is requested or queued, for one session or for any. */
export async function isFlushing(db: Database, only: SessionId | undefined): Promise<boolean> {
  const [requested, rows] = await Promise.all([
    only ? db.sessions.get(only) : db.sessions.orderBy("wish.at").first(),
    only ? outboxOf(db, only, 1) : oldestRows(db, 1),
  ]);
  return !!requested?.wish || rows.length > 0;
}
