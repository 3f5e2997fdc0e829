import { unless } from "../connection/failure";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import type { Engine, Listing } from "../sources/engine";
import { sourceOf } from "../sources/registry";
import type { Database } from "../store/database";
import { applySession } from "../store/draft/apply-read";
import type { Draft } from "../store/draft/draft";
import { flagUnrecordable, noteActivity, noteSkipped } from "../store/draft/runs";
import { editSessions, transact } from "../store/edit";
import { editTranscripts } from "../store/edit-transcripts";
import { getMessage } from "../store/messages";
import { recordLive, recordPage } from "../store/record";
import { getSession } from "../store/sessions";
import { getTombstone } from "../store/tombstones";
import { callsIn } from "../transcript/blocks";
import type { Page } from "../transcript/changes";
import { isKnownIn, noteReading, readIn, turnToOutdated } from "../transcript/copies";
import { recorded } from "../transcript/counts";
import type { Position, SessionId } from "../transcript/ids";
import { placeInOrder } from "../transcript/order";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import { isAudible, type Session } from "../transcript/records";
import { waitsOrRetries } from "../transcript/run";
import { type RecordingContext, workingEngine } from "./context";
import { learnProject } from "./projects";

/** How many of the newest messages a read takes, at the least. It always goes back as far as the last read. */
export const DEPTH = { tail: 20, sweep: 200, whole: Number.POSITIVE_INFINITY };
const PAGE = 1000;

/** Whether nothing before a message need be read. `kept`: we held it, and in the place where it now stands. */
type Reach = (message: SourceMessage, kept: boolean) => boolean;

/** A read goes back to where the last one in its format ended, or to the messages that were deleted here. */
async function reachOf(
  db: Database,
  id: SessionId,
  stored: Session | undefined,
  format: string,
): Promise<Reach | undefined> {
  const through = (stored && readIn(stored, format))?.through ?? 0;
  const forgotten = stored && !stored.forgotten ? 0 : ((await getTombstone(db, id))?.through ?? 0);
  if (!through && !forgotten) return undefined;
  return ({ order, about }, kept) => (kept && order < through) || about.created < forgotten;
}

/** An engine that never had the session, such as a new version at the old one's address, has not deleted it. */
async function noteAbsent(ctx: RecordingContext, { url, format }: Engine, session: Session): Promise<void> {
  const { db } = ctx;
  const sessionId = session.id;
  if (isKnownIn(session, format))
    ctx.log(await recordLive(db, [{ kind: "session-deleted", sessionId, format }], url, ctx.now()));
  else
    await editSessions(db, [sessionId], ctx.now(), (absent) => {
      absent.engine = absent.readRetry = undefined;
    });
}

/** When the message began, or the last of its tool calls. */
function latestStart({ format, info, parts, about }: SourceMessage): number {
  const calls = callsIn(sourceOf(format).interpreter.blocks(info, parts));
  return Math.max(about.created, ...calls.flatMap(({ startedAt }) => startedAt ?? []));
}

/** Reads a session, newest page first, and resolves with the number of messages read. Undefined if the engine lacks it. */
export async function readSession(
  ctx: RecordingContext,
  engine: Engine,
  id: SessionId,
  depth: number,
  listed?: SourceSession,
): Promise<number | undefined> {
  const { db } = ctx;
  const readAt = ctx.now();
  const stored = await getSession(db, id);
  const described = listed ?? (await unless("not-found", engine.session(id)));
  if (!described) {
    if (stored?.engine === engine.url) await noteAbsent(ctx, engine, stored);
    return undefined;
  }
  await learnProject(ctx, engine, described);
  const isFarEnough = depth === DEPTH.whole ? undefined : await reachOf(db, id, stored, engine.format);
  let request: Promise<Listing<SourceMessage>> | undefined = engine.messages(id, isFarEnough ? depth : PAGE);
  let before: Position | undefined;
  let newest: SourceMessage[] = [];
  let count = 0;
  let leftOut = 0;
  let isWhole = true;
  const ids = new Set<string>();
  // Only a read with no hole in it can show what is absent, and only of messages that were held when it began.
  let showsAbsent = stored !== undefined && recorded(stored.counts) > 0;
  while (request) {
    const page: Listing<SourceMessage> = await request;
    const { items, skipped, cursor } = page;
    const [oldest] = items;
    const anchor = stored && cursor && oldest ? await getMessage(db, id, oldest.id) : undefined;
    const messages = placeInOrder(items, anchor?.about ? anchor.order : undefined, before);
    const first = newest.length === 0;
    if (first) newest = messages;
    count += messages.filter(isAudible).length;
    for (const message of messages) ids.add(message.id);
    const more = !!cursor && !(oldest && isFarEnough?.(oldest, oldest.order === anchor?.order));
    if (skipped > 0 || (cursor && !oldest)) showsAbsent = false;
    if (skipped > 0 || (cursor && !more)) isWhole = false;
    const covers = showsAbsent && !more ? { format: engine.format, from: cursor ? oldest : undefined, ids } : undefined;
    let next: Promise<Listing<SourceMessage>> | undefined;
    // The next page loads while this one is written. Any sooner, and parsing it would keep the database waiting.
    const loadNext = (): void => {
      if (more) next ??= engine.messages(id, Math.min(PAGE, 4 * count || PAGE), cursor);
      next?.catch(() => {});
    };
    before = oldest ?? before;
    const toWrite: Page = { sessionId: id, messages, source: "engine", readAt, more, covers };
    const describeIt = (draft: Draft): void => void applySession(draft, described, listed ? 0 : readAt);
    const logs = await transact(db, async () => [
      ...(first ? (await editTranscripts(db, { sessionIds: [id] }, ctx.now(), describeIt)).logs : []),
      ...(await recordPage(db, toWrite, ctx.now(), { onLoaded: loadNext })).logs,
    ]);
    loadNext();
    request = next;
    ctx.log(logs);
    leftOut += skipped;
    if (skipped > 0) ctx.log(skippedEntry(id, skipped));
  }

  // What can still change unannounced begins at the last answer.
  const last = newest.findLast((message) => message.about.role === "assistant") ?? newest.at(-1);
  // A run that we take to be going on may have ended unheard.
  const hadRun = stored?.busyOn === engine.url || (!!stored && waitsOrRetries(stored));
  // An answer that broke off may be tried again.
  const mayBeBusy = last?.about.whole === false || last?.about.error?.aborted === false || (!listed && hadRun);
  const activity = mayBeBusy && !listed ? await engine.activity(id, described.about.directory) : undefined;
  if (activity && !activity.asks)
    ctx.log({ code: "read.failed", sessionId: id, message: "Could not ask what the agent waits for" });
  const unrecordable = count === 0 && !stored?.unrecordable && (await engine.whyUnrecordable(id));
  const logs = await editSessions(db, [id], ctx.now(), (session, draft) => {
    noteReading(session, {
      format: engine.format,
      engine: engine.url,
      at: readAt,
      updated: described.about.updated,
      through: last?.order ?? 0,
      count: session.counts.present,
      counted: isWhole ? { messages: count, at: readAt } : readIn(session, engine.format)?.counted,
    });
    session.engine ??= engine.url;
    session.readRetry = undefined;
    if ((session.unreadAt ?? 0) < readAt && !turnToOutdated(session)) session.unreadSince = undefined;
    if (mayBeBusy && session.liveAt < readAt && (activity || (session.busyOn ?? engine.url) === engine.url))
      noteActivity(draft, session, engine.url, activity, Math.min(last ? latestStart(last) : readAt, readAt));
    if (!listed) noteSkipped(draft, session, leftOut);
    if (unrecordable) flagUnrecordable(draft, session, unrecordable);
  });
  ctx.log(logs);
  return count;
}

function skippedEntry(sessionId: SessionId, n: number): LogEntry {
  return {
    code: "read.failed",
    sessionId,
    message: `Skipped ${plural(n, "message")} that the engine gave malformed or too large`,
  };
}

/** Reads all of a session, if its engine is up. */
export async function readWhole(ctx: RecordingContext, id: SessionId): Promise<number | undefined> {
  const engine = await workingEngine(ctx, (await getSession(ctx.db, id))?.engine);
  return engine && readSession(ctx, engine, id, DEPTH.whole);
}
