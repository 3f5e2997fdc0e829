import type { Standing } from "../alignment/explain-state";
import { blockedBy } from "../alignment/outbox-row";
import { REPLACED_ELSEWHERE } from "../alignment/withdrawal";
import { newEngineStatus } from "../connection/health";
import { isUnused } from "../log/engines";
import type { Overview } from "../log/verdict";
import { lastConnection } from "../settings/settings";
import type { SessionId } from "../transcript/ids";
import { commitsOf } from "./commits";
import type { Database } from "./database";
import { firstMismatch, linkOf } from "./links";
import { firstReturned } from "./memories";
import { getMeta, readConfig, readMemoryStatus, readTotals } from "./meta";
import { liveliestRows, oldestRows, outboxOf } from "./outbox";
import { sessionsWithdrawing } from "./sessions";

/** How many rows at each end of the outbox, where its lanes work, and how many new commits are looked at for trouble. */
const LOOK = { oldest: 100, liveliest: 10, commits: 20, withdrawing: 20 };

export function readStanding(db: Database, id: SessionId): Promise<Standing | undefined> {
  return db.transaction("r", [db.sessions, db.meta, db.outbox, db.links, db.commits], async () => {
    const [session, config, memory, outbox, inDoubt] = await Promise.all([
      db.sessions.get(id),
      readConfig(db),
      readMemoryStatus(db),
      outboxOf(db, id),
      getMeta(db, "inDoubt"),
    ]);
    const destination = lastConnection(config)?.destination;
    const [link, commits] = destination
      ? await Promise.all([linkOf(db, destination, id), commitsOf(db, destination, id)])
      : [undefined, []];
    return session && { session, config, memory, outbox, link, commits, inDoubt: !!inDoubt };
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
  const reading = readConfig(db);
  const destination = reading.then(({ connection }) => connection?.destination ?? "");
  const [
    config,
    totals,
    memory,
    statuses,
    noticed,
    oldest,
    liveliest,
    mismatched,
    commits,
    vault,
    inDoubt,
    withdrawing,
    returned,
  ] = await Promise.all([
    reading,
    readTotals(db),
    readMemoryStatus(db),
    db.engines.toArray(),
    getMeta(db, "unpaired"),
    oldestRows(db, LOOK.oldest),
    liveliestRows(db, LOOK.liveliest),
    destination.then((ours) => firstMismatch(db, ours)),
    db.commits.orderBy("at").reverse().limit(LOOK.commits).toArray(),
    getMeta(db, "vault"),
    getMeta(db, "inDoubt"),
    destination.then((ours) => sessionsWithdrawing(db, ours, LOOK.withdrawing)),
    destination.then((ours) => firstReturned(db, ours)),
  ]);
  const isOurs = ({ destination }: { destination: string }): boolean => destination === config.connection?.destination;
  const all = config.settings.engines.map(
    ({ url }) => statuses.find((status) => status.url === url) ?? newEngineStatus(url),
  );
  const unpaired = noticed ?? [];
  const rows = [...oldest, ...liveliest].filter(isOurs);
  return {
    config,
    totals,
    memory,
    engines: all.filter((status) => !isUnused(status, all, unpaired)),
    unused: all.filter((status) => isUnused(status, all, unpaired)),
    unpaired,
    stuck: rows.find((row) => row.failure?.jammed) ?? rows.find(blockedBy) ?? rows.find((row) => row.failure?.count),
    isWaiting: rows.some((row) => row.failure && row.messageIds.length > 0),
    mismatched,
    withdrawing,
    replacedElsewhere: rows.find((row) => row.failure?.cause === REPLACED_ELSEWHERE)?.sessionId,
    returned: returned?.uri,
    inDoubt: config.connection ? inDoubt : undefined,
    vault: vault && isOurs(vault) ? vault.findings : [],
    lastExtracted: commits.filter(isOurs).find((commit) => commit.extraction.state !== "running"),
  };
}
