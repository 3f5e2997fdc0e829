import { type LogEntry, type LogRow, logCodeInfo } from "../../log/codes";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";
import { changeMeta, getMeta, setMeta } from "../core/meta";

/** A repeated entry is merged into its earlier row if that is among this many newest rows, and within this time. */
const MERGE_WITHIN_ROWS = 50;
const MERGE_WITHIN_MS = 3_600_000;

type NewRow = Omit<LogRow, "id">;
const repeatKey = (entry: LogEntry): string => `${entry.code}\n${entry.sessionId}\n${entry.fold ?? entry.message}`;

/** A row that a repeat is merged into is deleted and added again, so that it moves to the top. */
export function writeLogs(db: Database, entries: (LogEntry & { time: number })[], limit: number): Promise<void> {
  return db.transaction("rw", db.logs, db.meta, async () => {
    const recent = await newestLogs(db, MERGE_WITHIN_ROWS);
    const latest = new Map<string, NewRow & { id?: number }>(recent.reverse().map((row) => [repeatKey(row), row]));
    const added = new Set<NewRow>();
    const mergedIds: number[] = [];
    for (const entry of entries) {
      const candidate = latest.get(repeatKey(entry));
      const earlierRow =
        candidate && entry.time >= candidate.time && entry.time - candidate.time < MERGE_WITHIN_MS
          ? candidate
          : undefined;
      if (earlierRow?.id !== undefined) mergedIds.push(earlierRow.id);
      if (earlierRow) added.delete(earlierRow);
      const { level, source } = logCodeInfo(entry.code);
      const row = {
        ...entry,
        level,
        source,
        firstTime: earlierRow?.firstTime ?? entry.time,
        count: (earlierRow?.count ?? 0) + 1,
      };
      latest.set(repeatKey(entry), row);
      added.add(row);
    }
    // The row count is stored, because counting 100,000 rows at each write is too slow.
    const rows = ((await getMeta(db, "logRows")) ?? (await db.logs.count())) - mergedIds.length + added.size;
    await db.logs.bulkDelete(mergedIds);
    await db.logs.bulkAdd([...added]);
    if (rows > limit) await db.logs.bulkDelete(await db.logs.limit(rows - limit).primaryKeys());
    await setMeta(db, "logRows", Math.min(rows, limit));
  });
}

export function clearLogs(db: Database): Promise<void> {
  return db.transaction("rw", db.logs, db.meta, async () => {
    await db.logs.clear();
    await setMeta(db, "logRows", 0);
  });
}

export function deleteLogsOf(db: Database, ids: ReadonlySet<SessionId>): Promise<void> {
  return db.transaction("rw", db.logs, db.meta, async () => {
    const theirs = await db.logs
      .where("sessionId")
      .anyOf([...ids])
      .primaryKeys();
    await db.logs.bulkDelete(theirs);
    await changeMeta(db, "logRows", (rows) => rows && rows - theirs.length);
  });
}

/** Returns a function that inserts rows, given newest first, before the oldest stored row. Ids may become negative. */
export async function createOlderLogWriter(db: Database, limit: number): Promise<(rows: NewRow[]) => Promise<void>> {
  const before = (await db.logs.toCollection().first())?.time ?? Number.POSITIVE_INFINITY;
  return (rows) =>
    db.transaction("rw", db.logs, db.meta, async () => {
      const lowest = (await oldestLogId(db)) ?? 1;
      const count = (await getMeta(db, "logRows")) ?? 0;
      const older = rows.filter((row) => row.time < before).slice(0, Math.max(0, limit - count));
      await db.logs.bulkAdd(older.map((row, i) => ({ ...row, id: lowest - 1 - i })));
      if (older.length > 0) await setMeta(db, "logRows", count + older.length);
    });
}

/** Newest first. With `below`, only rows with a lower id. */
export const newestLogs = (db: Database, limit: number, below = Number.MAX_SAFE_INTEGER): Promise<LogRow[]> =>
  db.logs.where(":id").below(below).reverse().limit(limit).toArray();

/** The rows with a higher id, newest first. */
export const logsAbove = (db: Database, id: number): Promise<LogRow[]> =>
  db.logs
    .where(":id")
    .above(id)
    .toArray()
    .then((rows) => rows.reverse());

export const oldestLogId = async (db: Database): Promise<number | undefined> =>
  (await db.logs.limit(1).primaryKeys())[0];

/** The rows with `from < id <= to`, newest first. */
const logsBetween = async (db: Database, from: number, to: number): Promise<LogRow[]> =>
  (await db.logs.where(":id").between(from, to, false, true).toArray()).reverse();

/** The highest existing id below `id`. Merging repeats leaves gaps in the ids. */
const topBelow = async (db: Database, id: number): Promise<number | undefined> =>
  (await db.logs.where(":id").below(id).reverse().limit(1).primaryKeys())[0];

/**
 * The rows in the newest `span` ids, newest first. The range has no upper bound, so a live query also sees later rows.
 */
export const topLogs = async (db: Database, span: number): Promise<LogRow[]> =>
  logsAbove(db, ((await topBelow(db, Number.MAX_SAFE_INTEGER)) ?? 0) - span);

const PAGES_AHEAD = 8;

/**
 * Yields the rows below `id`, newest first, in pages of at most `span`, and then one empty page. The next pages load
 * while the caller processes the current one.
 */
export async function* pagesBelow(db: Database, id: number, span: number): AsyncGenerator<LogRow[]> {
  for (let end = id; ; ) {
    const top = await topBelow(db, end);
    if (top === undefined) return yield [];
    const pages = Array.from({ length: PAGES_AHEAD }, (_, i) => logsBetween(db, top - (i + 1) * span, top - i * span));
    for (const page of pages) page.catch(() => {});
    for (const page of pages) if ((await page).length > 0) yield await page;
    end = top - PAGES_AHEAD * span + 1;
  }
}
