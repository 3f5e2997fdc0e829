// Writes a backup while the background continues to record.

import type { LogRow } from "../log/codes";
import type { Database } from "../store/core/database";
import { incidentsOf } from "../store/core/incidents";
import { storedPagesOf } from "../store/core/message-ranges";
import { getMeta, readConfig, readTotals } from "../store/core/meta";
import { allSessionIds, getSession } from "../store/core/sessions";
import { getTombstone, tombstoneIds } from "../store/core/tombstones";
import { commitsOf } from "../store/delivery/commits";
import { linksOf } from "../store/delivery/links";
import { outboxOf } from "../store/delivery/outbox";
import { newestLogs } from "../store/log/logs";
import { allChanges, allMemories } from "../store/memories/memories";
import { recallsOf } from "../store/memories/recalls";
import { allGaps } from "../store/recording/engines";
import { savedFilesOf } from "../store/withdrawal/saved-files";
import { recordedCount } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import {
  BACKUP_FORMAT,
  BACKUP_VERSION,
  type BackupHeader,
  type BackupLine,
  messageForBackup,
  sessionForBackup,
} from "./model/backup-format";
import { type Output, toByteStream } from "./output";

const LOG_PAGE = 1000;

/**
 * Links are read before messages, so that no link in the backup refers to an archive whose receipts the backup lacks.
 */
export async function* sessionLines(db: Database, sessionId: SessionId): AsyncGenerator<BackupLine[]> {
  const [session, incidents, links, queued] = await Promise.all([
    getSession(db, sessionId),
    incidentsOf(db, sessionId),
    linksOf(db, sessionId),
    outboxOf(db, sessionId),
  ]);
  if (!session) return;
  const commits = await Promise.all(links.map((link) => commitsOf(db, link.destination, sessionId)));
  yield [{ kind: "session", session: sessionForBackup(session), marks: incidents }];
  for await (const page of storedPagesOf(db, sessionId)) {
    yield page.map((stored) => {
      const { message, parts } = stored;
      const streaming = new Set(message.streams.map((stream) => stream.partId));
      const kept = parts.map((part) => (streaming.has(part.id) ? { ...part, gapped: true } : part));
      return { kind: "message", sessionId, message: messageForBackup(stored), parts: kept };
    });
  }
  yield [
    { kind: "delivery", sessionId, links, commits: commits.flat(), flushing: queued.length > 0 || !!session.wish },
  ];
  yield (await recallsOf(db, sessionId)).map((recall) => ({ kind: "recall", recall }));
  for await (const file of savedFilesOf(db, sessionId)) yield [{ kind: "copy", file }];
}

export async function tombstoneLines(db: Database, id: SessionId): Promise<BackupLine[]> {
  const tombstone = await getTombstone(db, id);
  return tombstone ? [{ kind: "tombstone", tombstone }] : [];
}

export async function* memoryLines(db: Database): AsyncGenerator<BackupLine[]> {
  const mirrors = Object.entries((await getMeta(db, "mirrors")) ?? {});
  for await (const page of allMemories(db)) yield page.map((memory) => ({ kind: "memory", memory }));
  for await (const page of allChanges(db)) yield page.map((change) => ({ kind: "change", change }));
  yield mirrors.flatMap(([destination, { at }]) => (at ? { kind: "mirror", destination, at } : []));
}

async function* allLines(db: Database): AsyncGenerator<BackupLine[]> {
  for (const id of await tombstoneIds(db)) yield await tombstoneLines(db, id);
  for (const id of await allSessionIds(db)) yield* sessionLines(db, id);
  yield* memoryLines(db);
  yield (await allGaps(db)).map((gap) => ({ kind: "gap", gap }));
  for (let below: number | undefined = Number.MAX_SAFE_INTEGER; below !== undefined; ) {
    const newestFirst: LogRow[] = await newestLogs(db, LOG_PAGE, below);
    yield newestFirst.map(({ id: _, ...log }) => ({ kind: "log", log }));
    below = newestFirst.at(-1)?.id;
  }
}

export const backupHeader = async (db: Database, createdAt: number): Promise<BackupHeader> => ({
  format: BACKUP_FORMAT,
  version: BACKUP_VERSION,
  createdAt,
  config: await readConfig(db),
  companionFrom: (await getMeta(db, "companionFrom")) ?? (await getMeta(db, "companion"))?.liveFrom,
});

export async function backUp(db: Database, now: number, onProgress: (share: number) => void): Promise<Output> {
  const header = await backupHeader(db, now);
  const total = recordedCount(await readTotals(db));
  async function* text(): AsyncGenerator<string> {
    yield `${JSON.stringify(header)}\n`;
    let lines = 0;
    let messages = 0;
    for await (const page of allLines(db)) {
      yield page.map((line) => `${JSON.stringify(line)}\n`).join("");
      lines += page.length;
      if (page[0]?.kind !== "message") continue;
      messages += page.length;
      onProgress(messages / total);
    }
    yield `${JSON.stringify({ kind: "end", lines } satisfies BackupLine)}\n`;
  }
  const name = `keptlog-backup-${new Date(now).toLocaleDateString("sv")}.jsonl.gz`;
  return { name, bytes: toByteStream(text()).pipeThrough(new CompressionStream("gzip")) };
}
