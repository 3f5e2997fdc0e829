// The planner turns flush requests into outbox rows.

import { plural } from "../format/plural";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import type { LogEntry } from "../log/codes";
import { localReason, undecidedWrapperOf, whyPrivacyIsUnresolved } from "../privacy/local";
import type { Config } from "../settings/settings";
import { isFileBased } from "../sources/agents";
import type { Database } from "../store/core/database";
import { messagesById, pendingIdsOf } from "../store/core/messages";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/core/meta";
import { idsAwaitingFlush } from "../store/core/sessions";
import { enqueue, hasOutboxRows, outboxOf } from "../store/delivery/outbox";
import { editSessions, editTransaction, updateStatesIfNeeded } from "../store/edit/edit";
import { enginesUp } from "../store/recording/engines";
import { isSameJson } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/message";
import { beginsTurn } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { WrapperQuestion } from "../transcript/wrappers";
import { applyEarlyFlushes } from "./flush";
import { batchName } from "./model/outbox-row";
import {
  BATCH_BYTES,
  BATCH_MESSAGES,
  exceedsMaxTurn,
  settledAt,
  splitIntoBatches,
  turnRunsUntil,
  unreadUntil,
  withoutLastTurn,
} from "./model/settle";

/** Without jitter, two browsers' idle timers would fire together, and one would have to wait for the server lock. */
const IDLE_JITTER = 0.1;

/**
 * The pending messages that may be sent and are not in `queued`. The list stops at the first message that is not
 * settled, or whose wrapper the user must be asked about.
 */
export async function settledPrefix(
  db: Database,
  session: Session,
  queued: Set<string>,
  config: Config,
  now: number,
): Promise<{ ready: Message[]; blocker?: Message; question?: WrapperQuestion }> {
  const ids = whyPrivacyIsUnresolved(session, config)
    ? []
    : (await pendingIdsOf(db, session.id)).filter((id) => !queued.has(id));
  const waiting = (await messagesById(db, session.id, ids)).filter((message) => !localReason(message, session, config));
  const end = waiting.findIndex(
    (message) =>
      undecidedWrapperOf(message, session, config) || settledAt(message, session, config.settings.delays) > now,
  );
  const blocker = waiting[end];
  if (!blocker) return { ready: waiting };
  const wrapper = undecidedWrapperOf(blocker, session, config);
  const question = wrapper
    ? { wrapper, sessionId: session.id, messageId: blocker.id, since: blocker.created }
    : undefined;
  return { ready: waiting.slice(0, end), blocker, question };
}

const isFull = (batch: Message[]): boolean =>
  batch.length >= BATCH_MESSAGES || batch.reduce((sum, message) => sum + message.sendableBytes, 0) >= BATCH_BYTES;

interface Plan {
  next: number;
  read?: boolean;
  queued?: LogEntry[];
  /** The flush is due, but even after a read it is unknown whether a privacy rule covers the session. */
  isPrivacyUnresolved?: boolean;
  question?: WrapperQuestion;
}

/** Only a read from the engine reveals a session's project, so one is requested periodically. */
function planWhilePrivacyUnresolved(
  session: Session,
  dueAt: number,
  canRead: boolean,
  everyMs: number,
  now: number,
): Plan {
  if (dueAt > now || session.counts.pending === 0) return { next: dueAt > now ? dueAt : NEVER };
  const readAt = session.read?.at ?? 0;
  const read = canRead && (readAt < dueAt || readAt + everyMs <= now);
  // A file that has not been read yet may resolve the question.
  const awaitsFiles = isFileBased(session) && session.unreadSince !== undefined;
  return { next: now + everyMs, read, isPrivacyUnresolved: !awaitsFiles && (!canRead || readAt >= dueAt) };
}

/**
 * Plans one session's flush, inside a transaction. `readable` lists the engines from which messages can be confirmed
 * before sending.
 */
async function plan(
  db: Database,
  id: SessionId,
  config: Config,
  idleMs: number,
  readable: Set<string>,
  now: number,
): Promise<Plan> {
  const session = await updateStatesIfNeeded(db, id, now);
  if (!session || !config.connection || config.brokenRules?.length || config.reclassifiedTo !== undefined)
    return { next: NEVER };
  const { delays } = config.settings;
  const idleAt = (session.unflushedAt ?? NEVER) + idleMs;
  const canRead = readable.has(session.engine ?? "") && !session.deletedAt && (session.readRetry?.at ?? 0) <= now;
  if (whyPrivacyIsUnresolved(session, config))
    return planWhilePrivacyUnresolved(
      session,
      Math.min(session.wish?.at ?? NEVER, idleAt),
      canRead,
      delays.catchUpMs,
      now,
    );
  const idle = idleAt <= now && session.wish?.patient !== false;
  const request: Session["wish"] = idle
    ? { reason: session.wish?.reason ?? "idle", at: now, patient: false }
    : session.wish;
  // Sending now would put any messages that we missed out of order. The read is requested explicitly, because requested
  // reads come first, and on a slow engine other requests could keep this session waiting forever.
  const waitForReadUntil = unreadUntil(session, delays);
  if (waitForReadUntil > now) return { next: waitForReadUntil, read: true };

  const due = request && !(request.patient && session.busyOn);
  const { pending, pendingBytes } = session.counts;
  const mayBeFull = session.busyOn
    ? exceedsMaxTurn(pending, pendingBytes)
    : pending >= BATCH_MESSAGES || pendingBytes >= BATCH_BYTES;
  // A full batch gains nothing from being queued behind others now, and finding it would read every pending id.
  if (!due && (!mayBeFull || (await hasOutboxRows(db, id)))) return { next: idleAt };
  const queued = new Set((await outboxOf(db, id)).flatMap((row) => row.messageIds));
  const { ready: settled, blocker, question } = await settledPrefix(db, session, queued, config, now);
  const last = settled.at(-1);
  const runsUntil = last && !blocker ? turnRunsUntil(last, session, delays) : 0;
  const isMidTurn = blocker ? !beginsTurn(blocker) : runsUntil > now;
  const ready = isMidTurn ? withoutLastTurn(settled) : settled;
  const unblockedAt = blocker && !question ? settledAt(blocker, session, delays) : runsUntil > now ? runsUntil : NEVER;
  // Each commit costs the user model calls, so the flush waits for a turn that is about to settle.
  const queuesAll = due && (!blocker || (!request.patient && unblockedAt > request.at + 2 * delays.settleMs));
  const batches = splitIntoBatches(ready, config.settings.commitTokens).filter(
    (batch, i, all) => queuesAll || i < all.length - 1 || isFull(batch),
  );
  const next = Math.min(unblockedAt, idleAt > now ? idleAt : NEVER);
  if (!queuesAll && batches.length === 0) return { next, question };

  const asked = queuesAll && (request.reason === "tab closed" || request.reason === "asked") ? request.at : 0;
  const confirmAfter = (queuesAll ? ready : (batches[0] ?? [])).reduce(
    (max, message) => Math.max(max, message.changedAt + 1),
    idle ? 0 : asked,
  );
  const readAt = canRead ? (session.read?.at ?? 0) : NEVER;
  if (readAt < confirmAfter) return { next, read: true, question };
  const unconfirmed = batches.findIndex((batch) => batch.some((message) => message.changedAt >= readAt));
  if (unconfirmed >= 0) batches.length = unconfirmed;

  await enqueue(db, config.connection.destination, id, batches);
  if (queuesAll) {
    const rest = blocker || isMidTurn || session.busyOn ? { ...request, patient: true } : undefined;
    await editSessions(db, [id], now, (flushed) => {
      flushed.wish = rest;
      flushed.unflushedAt = undefined;
    });
  }
  const reason = queuesAll ? request.reason : "full batch";
  const entries = batches.map(
    (batch, i): LogEntry => ({
      code: "flush.queued",
      sessionId: id,
      messageId: batch[0]?.id,
      message: `Flush (${reason}): ${plural(batch.length, "message")} queued${batches.length > 1 ? `, batch ${i + 1} of ${batches.length}` : ""}`,
      details: { reason, batch: batchName(id, batch[0]?.id) },
    }),
  );
  return { next, read: unconfirmed >= 0, queued: entries, question };
}

/**
 * `requestRead` asks for a session's latest messages to be read from its engine, to confirm them before they are sent.
 */
export function createPlanner(ctx: JobContext, requestRead: (id: SessionId) => void): () => Promise<number> {
  const { db } = ctx;
  const jitter = 1 + IDLE_JITTER * ctx.random();
  return async () => {
    if (!(await readConfig(db)).connection) return NEVER;
    const readable = await enginesUp(db);
    let next = NEVER;
    let unresolvedId: SessionId | undefined;
    const questions = new Map<string, WrapperQuestion>();
    await applyEarlyFlushes(ctx);
    for (const id of await idsAwaitingFlush(db)) {
      const result = await editTransaction(db, async () => {
        const config = await readConfig(db);
        return plan(db, id, config, config.settings.delays.idleMs * jitter, readable, ctx.now());
      });
      next = Math.min(next, result.next);
      if (result.isPrivacyUnresolved) unresolvedId ??= id;
      if (result.question) questions.set(result.question.wrapper, result.question);
      if (result.read) requestRead(id);
      if (result.queued?.length) ctx.log(result.queued);
    }
    if (unresolvedId !== (await getMeta(db, "inDoubt")))
      await (unresolvedId ? setMeta(db, "inDoubt", unresolvedId) : deleteMeta(db, "inDoubt"));
    if (!isSameJson([...questions.values()], (await getMeta(db, "wrapperQuestions")) ?? []))
      await setMeta(db, "wrapperQuestions", [...questions.values()]);
    return next;
  };
}
