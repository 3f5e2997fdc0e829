// Importing sessions from before install, on the user's word. The backlog table is the job, so it resumes.

import { failedAs, RequestFailure } from "../connection/failure";
import type { HistoryJob } from "../connection/health";
import { plural } from "../format/plural";
import { type Context, NEVER, workingEngine } from "../loops/context";
import type { HistoryProject } from "../service/commands";
import type { BacklogRow } from "../store/database";
import { getMeta, readConfig, setMeta } from "../store/meta";
import type { SessionId } from "../transcript/ids";
import { listSince } from "./catch-up";
import { DEPTH, readSession } from "./read-session";

const WAIT_FOR_ENGINE_MS = 2000;

async function unrecorded(ctx: Context): Promise<BacklogRow[]> {
  const found = new Map<SessionId, BacklogRow>();
  let engines = 0;
  for (const { url } of (await readConfig(ctx.db)).settings.engines) {
    const engine = await workingEngine(ctx, url);
    if (!engine) continue;
    engines++;
    for (const info of await listSince(engine)) found.set(info.id, { id: info.id, engine: url, info });
  }
  if (engines === 0) throw new Error("No engine is connected. Start OpenCode with --port 4096, then try again.");
  const stored = await ctx.db.sessions.bulkGet([...found.keys()]);
  const removed = new Set(await ctx.db.tombstones.toCollection().primaryKeys());
  return [...found.values()].filter(({ id }, i) => !stored[i]?.read && !removed.has(id));
}

export async function listHistory(ctx: Context): Promise<HistoryProject[]> {
  const counts = new Map<string, number>();
  for (const { info } of await unrecorded(ctx))
    counts.set(info.directory ?? "", (counts.get(info.directory ?? "") ?? 0) + 1);
  return [...counts]
    .map(([directory, sessions]) => ({ directory, sessions }))
    .sort((a, b) => a.directory.localeCompare(b.directory));
}

export async function startHistory(ctx: Context, directories?: string[]): Promise<void> {
  const { db } = ctx;
  const rows = (await unrecorded(ctx)).filter(({ info }) => directories?.includes(info.directory ?? "") ?? true);
  await db.transaction("rw", db.backlog, db.meta, async () => {
    await db.backlog.bulkPut(rows);
    const total = await db.backlog.count();
    await setMeta(db, "history", { total, done: 0, failed: [], state: total > 0 ? "running" : "finished" });
  });
  ctx.log({ code: "history.started", message: `Importing ${plural(rows.length, "older session")}` });
}

export function cancelHistory({ db }: Context): Promise<void> {
  return db.transaction("rw", db.backlog, db.meta, async () => {
    const job = await getMeta(db, "history");
    await db.backlog.clear();
    if (job?.state === "running") await setMeta(db, "history", { ...job, state: "cancelled" });
  });
}

/** Returns a step that imports one session. Several steps can run at once. */
export function createHistoryImporter(ctx: Context): () => Promise<number> {
  const { db } = ctx;
  const reading = new Set<SessionId>();

  function finish({ id, info }: BacklogRow, reason?: string): Promise<HistoryJob | undefined> {
    return db.transaction("rw", db.backlog, db.meta, async () => {
      const job = await getMeta(db, "history");
      if (!job || !(await db.backlog.get(id))) return undefined;
      await db.backlog.delete(id);
      if (reason) job.failed.push({ sessionId: id, title: info.title ?? id, reason });
      else job.done++;
      if (job.done + job.failed.length >= job.total) job.state = "finished";
      await setMeta(db, "history", job);
      return job;
    });
  }

  async function importOne(row: BacklogRow): Promise<number> {
    let reason: string | undefined;
    try {
      const engine = await ctx.engine(row.engine);
      if (engine) await readSession(ctx, engine, row.id, DEPTH.whole, row.info);
      else reason = `${row.engine} is no longer in the settings`;
    } catch (error) {
      if (failedAs(error, "unreachable", "auth")) return ctx.now() + WAIT_FOR_ENGINE_MS;
      if (!(error instanceof RequestFailure)) throw error;
      reason = error.message;
    }
    if (reason) ctx.log({ code: "read.failed", sessionId: row.id, message: `Could not import the session: ${reason}` });
    const job = await finish(row, reason);
    if (job?.state === "finished") {
      ctx.log({
        code: "history.finished",
        message: `Imported ${plural(job.done, "older session")}; ${job.failed.length} failed`,
      });
    }
    return 0;
  }

  return async () => {
    const rows = await db.backlog.limit(reading.size + 4).toArray();
    const row = rows.find(({ id }) => !reading.has(id));
    if (!row) return NEVER;
    reading.add(row.id);
    try {
      const down = (await db.engines.get(row.engine))?.state === "down";
      return down ? ctx.now() + WAIT_FOR_ENGINE_MS : await ctx.awake(() => importOne(row));
    } finally {
      reading.delete(row.id);
    }
  };
}
