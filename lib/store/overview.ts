import { type Standing, type Unflushed, whyUnflushed } from "../alignment/explain-state";
import { newEngineStatus } from "../connection/health";
import { isUnused } from "../log/engines";
import type { Overview } from "../log/overview";
import { lastConnection } from "../settings/settings";
import type { SessionId } from "../transcript/ids";
import { commitsOf, failedCommits } from "./commits";
import type { Database } from "./database";
import { linkOf, mismatchedLinks } from "./links";
import { returnedMemories } from "./memories";
import { getMeta, readConfig, readMemoryStatus, readTotals } from "./meta";
import { heldUpRows, oldestRows, outboxOf } from "./outbox";
import {
  exposedSessions,
  sessionsSentWrongly,
  sessionsWithdrawing,
  sessionsWithRemovalCheck,
  troubledSessions,
  withParents,
} from "./sessions";
import { unfinishedMessages } from "./unfinished";

/** Further ones show as these are dealt with. */
const MOST_OF_A_KIND = 100;
const NEWEST_COMMITS = 20;
const MOST_UNFLUSHED = 20;

export function readStanding(db: Database, id: SessionId): Promise<Standing | undefined> {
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
 * Not part of `readOverview`, which the badge reads throughout a drain: Chromium keeps the index entries of
 * messages that have since been committed, and this read steps over each of them.
 */
export async function readOldestPending(db: Database): Promise<number | undefined> {
  const [oldest] = await db.messages.orderBy("pendingAt").limit(1).keys();
  return typeof oldest === "number" ? oldest : undefined;
}

type OfDelivery =
  "heldUp" | "mismatched" | "failedCommits" | "lastExtracted" | "vault" | "inDoubt" | "withdrawing" | "returned";
type OfPrivacy = "wrapperQuestions" | "exposed" | "sentWrongly" | "incompletelyRemoved";

async function readPrivacy(db: Database, destination: string | undefined): Promise<Pick<Overview, OfPrivacy>> {
  const limit = destination ? MOST_OF_A_KIND : 0;
  const [questions = [], exposed, sentWrongly, checked] = await Promise.all([
    getMeta(db, "wrapperQuestions"),
    exposedSessions(db, MOST_OF_A_KIND),
    sessionsSentWrongly(db, limit),
    sessionsWithRemovalCheck(db, limit),
  ]);
  const incompletelyRemoved = checked.filter(({ removalCheck }) => removalCheck?.destination === destination);
  return { wrapperQuestions: questions.slice(0, limit), exposed, sentWrongly, incompletelyRemoved };
}

async function readDelivery(db: Database, destination: string): Promise<Pick<Overview, OfDelivery>> {
  const isOurs = (row: { destination: string }): boolean => row.destination === destination;
  const [rows, mismatched, failed, commits, vault, inDoubt, withdrawing, returned] = await Promise.all([
    heldUpRows(db, MOST_OF_A_KIND),
    mismatchedLinks(db, destination, MOST_OF_A_KIND),
    failedCommits(db, destination, MOST_OF_A_KIND),
    db.commits.orderBy("at").reverse().limit(NEWEST_COMMITS).toArray(),
    getMeta(db, "vault"),
    getMeta(db, "inDoubt"),
    sessionsWithdrawing(db, destination, MOST_OF_A_KIND),
    returnedMemories(db, destination, MOST_OF_A_KIND),
  ]);
  return {
    heldUp: rows.filter(isOurs),
    mismatched,
    failedCommits: failed,
    lastExtracted: commits.filter(isOurs).find((commit) => commit.extraction.state !== "running"),
    vault: vault && isOurs(vault) ? vault.findings : [],
    inDoubt: destination ? inDoubt : undefined,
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
    troubled,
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
    troubledSessions(db),
    reading.then(({ connection }) => readDelivery(db, connection?.destination ?? "")),
    reading.then(({ connection }) => readPrivacy(db, connection?.destination)),
  ]);
  const { heldUp, mismatched, failedCommits: failed, lastExtracted, withdrawing, inDoubt } = delivery;
  const all = config.settings.engines.map(
    ({ url }) => statuses.find((status) => status.url === url) ?? newEngineStatus(url),
  );
  const rows = [...heldUp, ...mismatched, ...failed, ...privacy.wrapperQuestions, lastExtracted];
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
    dismissed,
    fault,
    troubled,
    sessions: await withParents(
      db,
      [...troubled, ...withdrawing, ...privacy.exposed, ...privacy.sentWrongly, ...privacy.incompletelyRemoved],
      ids,
    ),
  };
}

/** Why what a flush asked for is not on its way: of one session, or of the first few that still wait. */
export async function readUnflushed(db: Database, only: SessionId | undefined): Promise<Unflushed[]> {
  const unfinished = (await unfinishedMessages(db)).filter(({ state }) => state === "pending");
  const wished = await db.sessions.orderBy("wish.at").reverse().limit(MOST_UNFLUSHED).primaryKeys();
  const rows = [...unfinished, ...(await oldestRows(db, MOST_UNFLUSHED))];
  const ids = only ? [only] : [...new Set([...rows.map(({ sessionId }) => sessionId), ...wished])];
  const standings = await Promise.all(ids.slice(0, MOST_UNFLUSHED).map((id) => readStanding(db, id)));
  return standings.flatMap((standing) => {
    const isUnfinished = unfinished.some(({ sessionId }) => sessionId === standing?.session.id);
    return (standing && whyUnflushed(standing, isUnfinished)) ?? [];
  });
}

/** Whether a flush has been asked for, or is queued: of one session, or of any. */
export async function isFlushing(db: Database, only: SessionId | undefined): Promise<boolean> {
  const [wished, rows] = await Promise.all([
    only ? db.sessions.get(only) : db.sessions.orderBy("wish.at").first(),
    only ? outboxOf(db, only, 1) : oldestRows(db, 1),
  ]);
  return !!wished?.wish || rows.length > 0;
}
