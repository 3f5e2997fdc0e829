// Catch-up finds what an engine's stream did not report: turns from other processes, and whatever happened while we
// were not listening. A round costs two small list requests and a few reads, plus a read of each changed session.

import { RequestFailure } from "../connection/failure";
import type { Engine, Listing } from "../sources/http/engine";
import { inBatches } from "../store/core/batches";
import { readConfig } from "../store/core/meta";
import {
  getSession,
  getSessions,
  idsActiveBetween,
  sessionsActiveAfter,
  sessionsWithProblems,
} from "../store/core/sessions";
import { getTombstone, idsWithTombstones, noteTombstoneChecked } from "../store/core/tombstones";
import { unfinishedMessages } from "../store/core/unfinished";
import { editSessions } from "../store/edit/edit";
import { editTranscripts } from "../store/edit/edit-transcripts";
import { applyListed } from "../store/recording/apply-read";
import { engineStatus, enginesUp, noteListedThrough, noteListingError } from "../store/recording/engines";
import { lastReadInFormat } from "../transcript/engine-formats";
import type { SourceSession } from "../transcript/raw";
import { isWaitingOrRetrying } from "../transcript/run";
import type { Session } from "../transcript/session";
import { type RecordingContext, workingEngine } from "./context";
import type { ReadQueue } from "./read-queue";
import { DEPTH, readSession } from "./read-session";

const PAGE = 100;
/** Another process can timestamp a change some time before it commits it. */
const OVERLAP_MS = 60_000;
const REREAD = { sessions: 20, withinMs: 7 * 86_400_000, perRound: 3 };

const oldestIn = (items: SourceSession[]): number =>
  items.reduce((min, item) => Math.min(min, item.about.updated), Number.MAX_SAFE_INTEGER);

/**
 * Every session updated since `start`. Paging by cursor can skip sessions with equal times, so the limit is raised
 * instead.
 */
export async function listSince(engine: Engine, start?: number): Promise<SourceSession[]> {
  for (let limit = 4 * PAGE; ; limit *= 4) {
    const { items, skipped, cursor } = await engine.sessions({ limit, start });
    if (!cursor || items.length + skipped < limit) return items;
  }
}

export function createCatchUp(
  ctx: RecordingContext,
  url: string,
  readQueue: Pick<ReadQueue, "request">,
): () => Promise<number> {
  const { db } = ctx;
  /**
   * Renaming, archiving and deleting may not change a session's `updated` time, so each round also lists one older
   * page.
   */
  let older: { cursor: string; before: number } | undefined;
  const isOurs = (session: Session): boolean => session.engine === url && !session.deletedAt;

  /**
   * Reads the sessions that were removed in Keptlog and have changed since. One returns only if it has new messages.
   */
  async function checkRemoved(engine: Engine, listing: SourceSession[]): Promise<void> {
    const removed = new Set(
      await idsWithTombstones(
        db,
        listing.map((item) => item.id),
      ),
    );
    for (const item of listing.filter(({ id }) => removed.has(id))) {
      const [tombstone, session] = await Promise.all([getTombstone(db, item.id), getSession(db, item.id)]);
      if (session || !tombstone || item.about.updated <= tombstone.updated) continue;
      try {
        await readSession(ctx, engine, item.id, DEPTH.tail, item);
        await noteTombstoneChecked(db, item.id, item.about.updated);
      } catch (error) {
        if (!(error instanceof RequestFailure)) throw error;
        ctx.log({ code: "read.failed", sessionId: item.id, message: `Could not read the session: ${error.message}` });
      }
    }
  }

  async function applyListing(engine: Engine, items: SourceSession[], readAt: number): Promise<void> {
    const up = await enginesUp(db);
    for (const listing of inBatches(items, 500)) {
      const { logs } = await editTranscripts(db, { sessionIds: listing.map((item) => item.id) }, ctx.now(), (draft) => {
        for (const item of listing) applyListed(draft, item, url, readAt, up);
      });
      ctx.log(logs);
      await checkRemoved(engine, listing);
    }
  }

  /** A session that is missing from the page where it belongs may have been deleted. A read confirms that. */
  async function checkAbsent(
    { format }: Engine,
    { items, cursor }: Listing<SourceSession>,
    before: number,
  ): Promise<void> {
    const after = cursor ? oldestIn(items) : -1;
    if (after >= before) return;
    const listed = new Set(items.map((item) => item.id));
    for (const id of await idsActiveBetween(db, after, before)) {
      const session = listed.has(id) ? undefined : await getSession(db, id);
      if (!session?.about || session.deletedAt || session.deletedIn?.includes(format)) continue;
      // Even if another version of the agent has continued the session, its deletion in this engine must be noticed.
      const own = session.otherReads && lastReadInFormat(session, format);
      if ((own ? own.engine : session.engine) !== url || (own || session.about).updated <= after) continue;
      if (session.engine !== url) await editSessions(db, [id], ctx.now(), (missed) => (missed.engine = url));
      readQueue.request(id, DEPTH.tail);
    }
  }

  async function list(engine: Engine, installedAt: number): Promise<void> {
    const readAt = ctx.now();
    const since = Math.max(installedAt, ((await engineStatus(db, url))?.listedThrough ?? 0) - OVERLAP_MS);
    const top = await engine.sessions({ limit: PAGE });
    const changed = top.cursor && oldestIn(top.items) >= since ? await listSince(engine, since) : top.items;
    await applyListing(engine, changed, readAt);
    const newest = changed.reduce((max, item) => Math.max(max, item.about.updated), 0);
    await noteListedThrough(db, url, Math.min(newest + OVERLAP_MS + 1, readAt));
    await checkAbsent(engine, top, Number.MAX_SAFE_INTEGER);

    const from = older ?? (top.cursor && { cursor: top.cursor, before: oldestIn(top.items) });
    if (!from) return;
    older = undefined;
    const page = await engine.sessions({ limit: PAGE, cursor: from.cursor });
    await applyListing(engine, page.items, readAt);
    await checkAbsent(engine, page, from.before);
    if (page.cursor) older = { cursor: page.cursor, before: oldestIn(page.items) };
  }

  /**
   * Requests reads of unfinished and recent sessions, because the list does not reflect streaming, shell commands or
   * edits.
   */
  async function rereadRecent(): Promise<void> {
    const unfinished = await getSessions(db, [
      ...new Set((await unfinishedMessages(db)).map((message) => message.sessionId)),
    ]);
    const unsettled = await sessionsWithProblems(db, (session) => isWaitingOrRetrying(session) || !!session.readRetry);
    for (const session of [...unfinished, ...unsettled]) if (isOurs(session)) readQueue.request(session.id, DEPTH.tail);
    const canReread = (session: Session): boolean => isOurs(session) && !!session.read && !session.readRetry;
    const recent = await sessionsActiveAfter(db, ctx.now() - REREAD.withinMs, REREAD.sessions, canReread);
    recent.sort((a, b) => (a.read?.at ?? 0) - (b.read?.at ?? 0));
    for (const { id } of recent.slice(0, REREAD.perRound)) readQueue.request(id, DEPTH.sweep);
  }

  return async () => {
    const { installedAt, settings } = await readConfig(db);
    const engine = await workingEngine(ctx, url);
    try {
      if (engine) {
        await list(engine, installedAt);
        await noteListingError(db, url, undefined);
      }
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      // The listener reports an engine that is down.
      if (error.kind !== "unreachable") {
        ctx.log({ code: "read.failed", message: `Could not list the sessions of ${url}: ${error.message}` });
        await noteListingError(db, url, error.message);
      }
    }
    if (engine) await rereadRecent();
    return ctx.now() + settings.delays.catchUpMs;
  };
}
