// Finds what one engine holds that the stream did not tell: other processes' turns, and what happened in a gap.
// A round costs two small listings and a few reads, plus whatever changed.

import { RequestFailure } from "../connection/failure";
import type { Engine, Listing } from "../sources/engine";
import { applyListed } from "../store/draft/apply-read";
import { editSessions } from "../store/edit";
import { editTranscripts } from "../store/edit-transcripts";
import { engineStatus, enginesUp, noteListedThrough, noteUnlisted } from "../store/engines";
import { readConfig } from "../store/meta";
import { getSession, getSessions, idsActiveBetween, sessionsActiveAfter, troubledSessions } from "../store/sessions";
import { slices } from "../store/slices";
import { forgottenAmong, getTombstone, noteTombstoneChecked } from "../store/tombstones";
import { unfinishedMessages } from "../store/unfinished";
import { readIn } from "../transcript/copies";
import type { SourceSession } from "../transcript/raw";
import type { Session } from "../transcript/records";
import { waitsOrRetries } from "../transcript/run";
import { type RecordingContext, workingEngine } from "./context";
import type { ReadQueue } from "./read-queue";
import { DEPTH, readSession } from "./read-session";

const PAGE = 100;
/** Another process can stamp a change some time before it commits it. */
const OVERLAP_MS = 60_000;
const SWEEP = { sessions: 20, withinMs: 7 * 86_400_000, perRound: 3 };

const oldestIn = (items: SourceSession[]): number =>
  items.reduce((min, item) => Math.min(min, item.about.updated), Number.MAX_SAFE_INTEGER);

/** Every session updated since `start`. A cursor can skip equal times, so the limit grows instead. */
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
  /** Renames, archiving and deletion can leave a session's time of update alone, so each round also looks at one older page. */
  let older: { cursor: string; before: number } | undefined;
  const isOurs = (session: Session): boolean => session.engine === url && !session.deletedAt;

  /** A session that was removed here and has changed since is read, and comes back only if that finds new messages. */
  async function checkRemoved(engine: Engine, listing: SourceSession[]): Promise<void> {
    const removed = new Set(
      await forgottenAmong(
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

  async function take(engine: Engine, items: SourceSession[], readAt: number): Promise<void> {
    const up = await enginesUp(db);
    for (const listing of slices(items, 500)) {
      const { logs } = await editTranscripts(db, { sessionIds: listing.map((item) => item.id) }, ctx.now(), (draft) => {
        for (const item of listing) applyListed(draft, item, url, readAt, up);
      });
      ctx.log(logs);
      await checkRemoved(engine, listing);
    }
  }

  /** A session that should be on a page and is not may have been deleted. Reading it tells. */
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
      // A copy that another version of the agent has carried on is still ours to miss.
      const own = session.otherReads && readIn(session, format);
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
    await take(engine, changed, readAt);
    const newest = changed.reduce((max, item) => Math.max(max, item.about.updated), 0);
    await noteListedThrough(db, url, Math.min(newest + OVERLAP_MS + 1, readAt));
    await checkAbsent(engine, top, Number.MAX_SAFE_INTEGER);

    const from = older ?? (top.cursor && { cursor: top.cursor, before: oldestIn(top.items) });
    if (!from) return;
    older = undefined;
    const page = await engine.sessions({ limit: PAGE, cursor: from.cursor });
    await take(engine, page.items, readAt);
    await checkAbsent(engine, page, from.before);
    if (page.cursor) older = { cursor: page.cursor, before: oldestIn(page.items) };
  }

  /** The listing shows neither streaming, nor shell commands, nor edits. */
  async function sweep(): Promise<void> {
    const unfinished = await getSessions(db, [
      ...new Set((await unfinishedMessages(db)).map((message) => message.sessionId)),
    ]);
    const unsettled = await troubledSessions(db, (session) => waitsOrRetries(session) || !!session.readRetry);
    for (const session of [...unfinished, ...unsettled]) if (isOurs(session)) readQueue.request(session.id, DEPTH.tail);
    const isSwept = (session: Session): boolean => isOurs(session) && !!session.read && !session.readRetry;
    const recent = await sessionsActiveAfter(db, ctx.now() - SWEEP.withinMs, SWEEP.sessions, isSwept);
    recent.sort((a, b) => (a.read?.at ?? 0) - (b.read?.at ?? 0));
    for (const { id } of recent.slice(0, SWEEP.perRound)) readQueue.request(id, DEPTH.sweep);
  }

  return async () => {
    const { installedAt, settings } = await readConfig(db);
    const engine = await workingEngine(ctx, url);
    try {
      if (engine) {
        await list(engine, installedAt);
        await noteUnlisted(db, url, undefined);
      }
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      // The listener reports an engine that is down.
      if (error.kind !== "unreachable") {
        ctx.log({ code: "read.failed", message: `Could not list the sessions of ${url}: ${error.message}` });
        await noteUnlisted(db, url, error.message);
      }
    }
    if (engine) await sweep();
    return ctx.now() + settings.delays.catchUpMs;
  };
}
