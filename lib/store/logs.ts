import { factsOf, type LogEntry, type LogRow } from "../log/codes";
import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";
import { changeMeta, getMeta, setMeta } from "./meta";

/** A repeat folds into its twin if that is among this many rows from the top, and this recent. */
const FOLD_ROWS = 50;
const FOLD_MS = 3_600_000;

type NewRow = Omit<LogRow, "id">;
const foldKey = (entry: LogEntry): string => `${entry.code}\n${entry.sessionId}\n${entry.fold ?? entry.message}`;

/** A folded row is written anew, so that it comes to the top. */
export function writeLogs(db: Database, entries: (LogEntry & { time: number })[], limit: number): Promise<void> {
  return db.transaction("rw", db.logs, db.meta, async () => {
    const recent = await newestLogs(db, FOLD_ROWS);
    const latest = new Map<string, NewRow & { id?: number }>(recent.reverse().map((row) => [foldKey(row), row]));
    const added = new Set<NewRow>();
    const folded: number[] = [];
    for (const entry of entries) {
      const candidate = latest.get(foldKey(entry));
      const twin =
        candidate && entry.time >= candidate.time && entry.time - candidate.time < FOLD_MS ? candidate : undefined;
      if (twin?.id !== undefined) folded.push(twin.id);
      if (twin) added.delete(twin);
      const { level, source } = factsOf(entry.code);
      const row = { ...entry, level, source, firstTime: twin?.firstTime ?? entry.time, count: (twin?.count ?? 0) + 1 };
      latest.set(foldKey(entry), row);
      added.add(row);
    }
    // Counting 100,000 rows takes too long to do at each write.
    const rows = ((await getMeta(db, "logRows")) ?? (await db.logs.count())) - folded.length + added.size;
    await db.logs.bulkDelete(folded);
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

/** Returns a function that puts rows, given newest first, below those that are stored. Ids may go below zero. */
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

/** Newest first. */
export const logsAbove = (db: Database, id: number): Promise<LogRow[]> =>
  db.logs
    .where(":id")
    .above(id)
    .toArray()
    .then((rows) => rows.reverse());

export const oldestLogId = async (db: Database): Promise<number | undefined> =>
  (await db.logs.limit(1).primaryKeys())[0];

/** Newest first, with `to` and without `from`. */
const logsBetween = async (db: Database, from: number, to: number): Promise<LogRow[]> =>
  (await db.logs.where(":id").between(from, to, false, true).toArray()).reverse();

/** Folding leaves holes in the ids, so a span starts at a row that exists. */
const topBelow = async (db: Database, id: number): Promise<number | undefined> =>
  (await db.logs.where(":id").below(id).reverse().limit(1).primaryKeys())[0];

/** The rows in the newest `span` of ids, newest first. Its range has no top, so a live query hears of later rows. */
export const topLogs = async (db: Database, span: number): Promise<LogRow[]> =>
  logsAbove(db, ((await topBelow(db, Number.MAX_SAFE_INTEGER)) ?? 0) - span);

const AHEAD = 8;

/**
 * The rows below `id`, newest first, in pages of at most `span`, and then one empty page. Each is one read of a range,
 * and the next ones load while it is worked on.
 */
export async function* pagesBelow(db: Database, id: number, span: number): AsyncGenerator<LogRow[]> {
  for (let end = id; ; ) {
    const top = await topBelow(db, end);
    if (top === undefined) return yield [];
    const pages = Array.from({ length: AHEAD }, (_, i) => logsBetween(db, top - (i + 1) * span, top - i * span));
    for (const page of pages) page.catch(() => {});
    for (const page of pages) if ((await page).length > 0) yield await page;
    end = top - AHEAD * span + 1;
  }
}
