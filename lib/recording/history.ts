// Imports an engine's sessions from before the install, when the user asks. The queue is the `backlog` table, so it
// resumes after a restart.

import { isFailureOfKind, RequestFailure } from "../connection/failure";
import { plural } from "../format/plural";
import { NEVER } from "../jobs/loop";
import { readConfig } from "../store/core/meta";
import { getSessions } from "../store/core/sessions";
import { tombstoneIds } from "../store/core/tombstones";
import { addToBacklog, isBacklogEmpty, nextInBacklog, takeOffBacklog } from "../store/recording/backlog";
import { engineStatus } from "../store/recording/engines";
import type { SessionId } from "../transcript/ids";
import { listSince } from "./catch-up";
import { engineAt, type RecordingContext, workingEngine } from "./context";
import type { BacklogRow } from "./model/history";
import { DEPTH, readSession } from "./read-session";

const WAIT_FOR_ENGINE_MS = 2000;

export interface HistoryProject {
  directory: string;
  sessions: number;
}

async function unrecorded(ctx: RecordingContext): Promise<BacklogRow[]> {
  const found = new Map<SessionId, BacklogRow>();
  let engines = 0;
  for (const { url } of (await readConfig(ctx.db)).settings.engines) {
    const engine = await workingEngine(ctx, url);
    if (!engine) continue;
    engines++;
    for (const listed of await listSince(engine)) {
      // If two engines have the session, take the more recent. Catch-up then finds what only the other has.
      if (listed.about.updated > (found.get(listed.id)?.about.updated ?? -1))
        found.set(listed.id, { ...listed, engine: url });
    }
  }
  if (engines === 0) throw new Error("OpenCode is not connected. Start it and connect it above, then try again.");
  for (const session of await getSessions(ctx.db, [...found.keys()])) if (session.read) found.delete(session.id);
  for (const id of await tombstoneIds(ctx.db)) found.delete(id);
  return [...found.values()];
}

export async function listHistory(ctx: RecordingContext): Promise<HistoryProject[]> {
  const counts = new Map<string, number>();
  for (const { about } of await unrecorded(ctx)) counts.set(about.directory, (counts.get(about.directory) ?? 0) + 1);
  return [...counts]
    .map(([directory, sessions]) => ({ directory, sessions }))
    .sort((a, b) => a.directory.localeCompare(b.directory));
}

export async function startHistory(ctx: RecordingContext, directories?: string[]): Promise<void> {
  const { db } = ctx;
  const rows = (await unrecorded(ctx)).filter(({ about }) => directories?.includes(about.directory) ?? true);
  await addToBacklog(db, rows);
  ctx.log({ code: "history.started", message: `Importing ${plural(rows.length, "older session")}` });
}

/** Returns a step that imports one session. Several steps can run at once. */
export function createHistoryImporter(ctx: RecordingContext): () => Promise<number> {
  const { db } = ctx;
  const reading = new Set<SessionId>();
  /** The importer passes over the backlog again and again, so that an engine that is off holds up no other. */
  let after = "";

  async function importOne(row: BacklogRow): Promise<number> {
    let reason: string | undefined;
    try {
      const engine = await engineAt(ctx, row.engine);
      if (engine) await readSession(ctx, engine, row.id, DEPTH.whole, row);
      else reason = `${row.engine} is no longer in the settings`;
    } catch (error) {
      if (isFailureOfKind(error, "unreachable", "auth")) return ctx.now() + WAIT_FOR_ENGINE_MS;
      if (!(error instanceof RequestFailure)) throw error;
      reason = error.message;
    }
    if (reason) ctx.log({ code: "read.failed", sessionId: row.id, message: `Could not import the session: ${reason}` });
    const job = await takeOffBacklog(db, row, reason);
    if (job?.state === "finished") {
      ctx.log({
        code: "history.finished",
        message: `Imported ${plural(job.done, "older session")}; ${job.failed.length} failed`,
      });
    }
    return 0;
  }

  return async () => {
    if (await isBacklogEmpty(db)) {
      after = "";
      return NEVER;
    }
    const { engines } = (await readConfig(db)).settings;
    const statuses = await Promise.all(engines.map(({ url }) => engineStatus(db, url)));
    const down = new Set(statuses.map((status) => status?.state === "down" && status.url));
    const from = after;
    const row = await nextInBacklog(db, from, ({ id, engine }) => !reading.has(id) && !down.has(engine));
    // Another step has taken a row meanwhile.
    if (from !== after) return 0;
    after = row?.id ?? "";
    if (!row) return from ? 0 : ctx.now() + WAIT_FOR_ENGINE_MS;
    reading.add(row.id);
    try {
      return await ctx.keepAwake(() => importOne(row));
    } finally {
      reading.delete(row.id);
    }
  };
}
