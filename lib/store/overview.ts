import type { Standing } from "../alignment/explain-state";
import { blockedBy } from "../alignment/outbox-row";
import { newEngineStatus } from "../connection/health";
import { isUnused } from "../log/engines";
import type { Overview } from "../log/verdict";
import type { SessionId } from "../transcript/ids";
import { commitsOf } from "./commits";
import type { Database } from "./database";
import { linkOf } from "./links";
import { getMeta, readConfig, readMemoryStatus, readTotals } from "./meta";
import { oldestRows, outboxOf } from "./outbox";

/** How many of the oldest outbox rows and newest commits are looked at for trouble. */
const LOOK = { outbox: 100, commits: 20 };

export function readStanding(db: Database, id: SessionId): Promise<Standing | undefined> {
  return db.transaction("r", [db.sessions, db.meta, db.outbox, db.links, db.commits], async () => {
    const [session, config, memory, outbox] = await Promise.all([
      db.sessions.get(id),
      readConfig(db),
      readMemoryStatus(db),
      outboxOf(db, id),
    ]);
    const destination = config.connection?.destination;
    const [link, commits] = destination
      ? await Promise.all([linkOf(db, destination, id), commitsOf(db, destination, id)])
      : [undefined, []];
    return session && { session, config, memory, outbox, link, commits };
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

export async function readOverview(db: Database): Promise<Overview> {
  const [config, totals, memory, statuses, noticed, rows, mismatched, commits] = await Promise.all([
    readConfig(db),
    readTotals(db),
    readMemoryStatus(db),
    db.engines.toArray(),
    getMeta(db, "unpaired"),
    oldestRows(db, LOOK.outbox),
    db.links.where("mismatch").equals(1).toArray(),
    db.commits.orderBy("at").reverse().limit(LOOK.commits).toArray(),
  ]);
  const isOurs = ({ destination }: { destination: string }): boolean => destination === config.connection?.destination;
  const all = config.settings.engines.map(
    ({ url }) => statuses.find((status) => status.url === url) ?? newEngineStatus(url),
  );
  const unpaired = noticed ?? [];
  return {
    config,
    totals,
    memory,
    engines: all.filter((status) => !isUnused(status, all, unpaired)),
    unused: all.filter((status) => isUnused(status, all, unpaired)),
    unpaired,
    stuck: rows.filter(isOurs).find(blockedBy) ?? rows.filter(isOurs).find((row) => (row.failure?.count ?? 0) > 0),
    mismatched: mismatched.find(isOurs),
    lastExtracted: commits.filter(isOurs).find((commit) => commit.extraction.state !== "running"),
  };
}
