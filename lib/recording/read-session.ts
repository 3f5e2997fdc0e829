import { undefinedOn } from "../connection/failure";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import type { Engine, Listing } from "../sources/http/engine";
import { sourceOf } from "../sources/registry";
import type { Database } from "../store/core/database";
import { getMessage } from "../store/core/messages";
import { getSession } from "../store/core/sessions";
import { getTombstone } from "../store/core/tombstones";
import type { Draft } from "../store/edit/draft";
import { editSessions, editTransaction } from "../store/edit/edit";
import { editTranscripts } from "../store/edit/edit-transcripts";
import { applySession } from "../store/recording/apply-read";
import { recordLive, recordPage } from "../store/recording/record-engine";
import { flagUnrecordable, noteActivity, noteSkipped } from "../store/recording/runs";
import { callsIn } from "../transcript/blocks";
import type { MessagePage } from "../transcript/changes";
import { recordedCount } from "../transcript/counts";
import {
  isKnownInFormat,
  lastReadInFormat,
  noteCompletedRead,
  switchToOutdatedEngine,
} from "../transcript/engine-formats";
import type { Position, SessionId } from "../transcript/ids";
import { isVisible } from "../transcript/message";
import { placeInOrder } from "../transcript/order";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import { isWaitingOrRetrying } from "../transcript/run";
import type { Session } from "../transcript/session";
import { type RecordingContext, workingEngine } from "./context";
import { learnProject } from "./projects";

/**
 * The minimum number of newest messages that each kind of read fetches. A read always goes back as far as the previous
 * one.
 */
export const DEPTH = { tail: 20, sweep: 200, whole: Number.POSITIVE_INFINITY };
const PAGE = 1000;

/** Whether a read can stop at this message. `kept` means that it was already stored, at the same position. */
type IsFarEnough = (message: SourceMessage, kept: boolean) => boolean;

/** A read goes back to where the last read in its format ended, or to the messages that were removed in Keptlog. */
async function stopConditionOf(
  db: Database,
  id: SessionId,
  stored: Session | undefined,
  format: string,
): Promise<IsFarEnough | undefined> {
  const through = (stored && lastReadInFormat(stored, format))?.through ?? 0;
  const removedThrough = stored && !stored.forgotten ? 0 : ((await getTombstone(db, id))?.through ?? 0);
  if (!through && !removedThrough) return undefined;
  return ({ order, about }, kept) => (kept && order < through) || about.created < removedThrough;
}

/**
 * Handles a session that the engine lacks. It is not deleted if the engine never had it, such as a new version at the
 * old address.
 */
async function noteAbsent(ctx: RecordingContext, { url, format }: Engine, session: Session): Promise<void> {
  const { db } = ctx;
  const sessionId = session.id;
  if (isKnownInFormat(session, format))
    ctx.log(await recordLive(db, [{ kind: "session-deleted", sessionId, format }], url, ctx.now()));
  else
    await editSessions(db, [sessionId], ctx.now(), (absent) => {
      absent.engine = absent.readRetry = undefined;
    });
}

/** When the message, or the last of its tool calls, began. */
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
  const described = listed ?? (await undefinedOn("not-found", engine.session(id)));
  if (!described) {
    if (stored?.engine === engine.url) await noteAbsent(ctx, engine, stored);
    return undefined;
  }
  await learnProject(ctx, engine, described);
  const isFarEnough = depth === DEPTH.whole ? undefined : await stopConditionOf(db, id, stored, engine.format);
  let request: Promise<Listing<SourceMessage>> | undefined = engine.messages(id, isFarEnough ? depth : PAGE);
  let before: Position | undefined;
  let newest: SourceMessage[] = [];
  let count = 0;
  let leftOut = 0;
  let isWhole = true;
  const ids = new Set<string>();
  // Only a read without gaps can show that a message was removed, and only a message that was stored when the read
  // began.
  let canDetectRemovals = stored !== undefined && recordedCount(stored.counts) > 0;
  while (request) {
    const page: Listing<SourceMessage> = await request;
    const { items, skipped, cursor } = page;
    const [oldest] = items;
    const anchor = stored && cursor && oldest ? await getMessage(db, id, oldest.id) : undefined;
    const messages = placeInOrder(items, anchor?.about ? anchor.order : undefined, before);
    const first = newest.length === 0;
    if (first) newest = messages;
    count += messages.filter(isVisible).length;
    for (const message of messages) ids.add(message.id);
    const more = !!cursor && !(oldest && isFarEnough?.(oldest, oldest.order === anchor?.order));
    if (skipped > 0 || (cursor && !oldest)) canDetectRemovals = false;
    if (skipped > 0 || (cursor && !more)) isWhole = false;
    const covers =
      canDetectRemovals && !more ? { format: engine.format, from: cursor ? oldest : undefined, ids } : undefined;
    let next: Promise<Listing<SourceMessage>> | undefined;
    // The next page loads while this one is written. If it loaded sooner, parsing it would leave the database idle.
    const loadNext = (): void => {
      if (more) next ??= engine.messages(id, Math.min(PAGE, 4 * count || PAGE), cursor);
      next?.catch(() => {});
    };
    before = oldest ?? before;
    const toWrite: MessagePage = { sessionId: id, messages, source: "engine", readAt, more, covers };
    const applyMetadata = (draft: Draft): void => void applySession(draft, described, listed ? 0 : readAt);
    const logs = await editTransaction(db, async () => [
      ...(first ? (await editTranscripts(db, { sessionIds: [id] }, ctx.now(), applyMetadata)).logs : []),
      ...(await recordPage(db, toWrite, ctx.now(), { onLoaded: loadNext })).logs,
    ]);
    loadNext();
    request = next;
    ctx.log(logs);
    leftOut += skipped;
    if (skipped > 0) ctx.log(skippedEntry(id, skipped));
  }

  // Messages from the last answer on can still change without an event, so the next read starts there.
  const last = newest.findLast((message) => message.about.role === "assistant") ?? newest.at(-1);
  // A run that we believe is active may have ended while we were not listening.
  const hadRun = stored?.busyOn === engine.url || (!!stored && isWaitingOrRetrying(stored));
  // The agent may be retrying an answer that failed.
  const mayBeBusy = last?.about.whole === false || last?.about.error?.aborted === false || (!listed && hadRun);
  const activity = mayBeBusy && !listed ? await engine.activity(id, described.about.directory) : undefined;
  if (activity && !activity.asks)
    ctx.log({ code: "read.failed", sessionId: id, message: "Could not ask what the agent waits for" });
  const unrecordable = count === 0 && !stored?.unrecordable && (await engine.whyUnrecordable(id));
  const logs = await editSessions(db, [id], ctx.now(), (session, draft) => {
    noteCompletedRead(session, {
      format: engine.format,
      engine: engine.url,
      at: readAt,
      updated: described.about.updated,
      through: last?.order ?? 0,
      count: session.counts.present,
      counted: isWhole ? { messages: count, at: readAt } : lastReadInFormat(session, engine.format)?.counted,
    });
    session.engine ??= engine.url;
    session.readRetry = undefined;
    if ((session.unreadAt ?? 0) < readAt && !switchToOutdatedEngine(session)) session.unreadSince = undefined;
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
    message: `Skipped ${plural(n, "message")} that the agent gave malformed or too large`,
  };
}

/** Reads all of a session, if its engine is up. */
export async function readWhole(ctx: RecordingContext, id: SessionId): Promise<number | undefined> {
  const engine = await workingEngine(ctx, (await getSession(ctx.db, id))?.engine);
  return engine && readSession(ctx, engine, id, DEPTH.whole);
}
