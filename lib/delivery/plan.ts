// From a wish to flush to rows in the outbox.

import { batchName } from "../alignment/outbox-row";
import { BATCH_BYTES, BATCH_MESSAGES, cutBatches, settledAt, unreadUntil } from "../alignment/settle";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { doubtAbout, holdOf } from "../privacy/local";
import type { Config } from "../settings/settings";
import type { Database } from "../store/database";
import { editSessions, restateIfStale, transact } from "../store/edit";
import { enginesUp } from "../store/engines";
import { messagesById, pendingIdsOf } from "../store/messages";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/meta";
import { enqueue, hasOutboxRows, outboxOf } from "../store/outbox";
import { idsAwaitingFlush } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { Message, Session } from "../transcript/records";

/** Two browsers' idle timers would otherwise fire together, and one would have to wait for its turn. */
const IDLE_JITTER = 0.1;

/** The pending messages that may leave and are not in `queued`, as far as they are settled, and the first that is not. */
export async function settledPrefix(
  db: Database,
  session: Session,
  queued: Set<string>,
  config: Config,
  now: number,
): Promise<{ ready: Message[]; blocker?: Message }> {
  const ids = (await pendingIdsOf(db, session.id)).filter((id) => !queued.has(id));
  const waiting = (await messagesById(db, session.id, ids)).filter((message) => !holdOf(message, session, config));
  const end = waiting.findIndex((message) => settledAt(message, session, config.settings.delays) > now);
  return end < 0 ? { ready: waiting } : { ready: waiting.slice(0, end), blocker: waiting[end] };
}

const isFull = (batch: Message[]): boolean =>
  batch.length >= BATCH_MESSAGES || batch.reduce((sum, message) => sum + message.sendableBytes, 0) >= BATCH_BYTES;

interface Plan {
  next: number;
  read?: boolean;
  queued?: LogEntry[];
  /** Its flush is due, and asking the engine has not ended the doubt. */
  inDoubt?: boolean;
}

/** A read is what tells a session's project, so one is asked for now and then. */
function awaitCertainty(session: Session, dueAt: number, canRead: boolean, everyMs: number, now: number): Plan {
  if (dueAt > now || session.counts.pending === 0) return { next: dueAt > now ? dueAt : NEVER };
  const readAt = session.read?.at ?? 0;
  const read = canRead && (readAt < dueAt || readAt + everyMs <= now);
  return { next: now + everyMs, read, inDoubt: !canRead || readAt >= dueAt };
}

/** Runs inside a transaction. `readable` holds the engines that can confirm what is about to be sent. */
async function plan(
  db: Database,
  id: SessionId,
  config: Config,
  idleMs: number,
  readable: Set<string>,
  now: number,
): Promise<Plan> {
  const session = await restateIfStale(db, id, now);
  if (!session || !config.connection || config.brokenRules?.length) return { next: NEVER };
  const { delays } = config.settings;
  const idleAt = (session.unflushedAt ?? NEVER) + idleMs;
  const canRead = readable.has(session.engine ?? "") && !session.deletedAt && (session.readRetry?.at ?? 0) <= now;
  if (doubtAbout(session, config))
    return awaitCertainty(session, Math.min(session.wish?.at ?? NEVER, idleAt), canRead, delays.catchUpMs, now);
  const idle = idleAt <= now && session.wish?.patient !== false;
  const wish: Session["wish"] = idle
    ? { reason: session.wish?.reason ?? "idle", at: now, patient: false }
    : session.wish;
  // Sending across a hole would put the messages that we missed out of order. The read is asked for, since
  // those that others ask for come first, and on a slow engine they may never end.
  const holeUntil = unreadUntil(session, delays);
  if (holeUntil > now) return { next: holeUntil, read: true };

  const due = wish && !(wish.patient && session.busyOn);
  const mayBeFull = session.counts.pending >= BATCH_MESSAGES || session.counts.pendingBytes >= BATCH_BYTES;
  // A full batch behind others gains nothing by being queued now, and finding it reads every pending id.
  if (!due && (!mayBeFull || (await hasOutboxRows(db, id)))) return { next: idleAt };
  const queued = new Set((await outboxOf(db, id)).flatMap((row) => row.messageIds));
  const { ready, blocker } = await settledPrefix(db, session, queued, config, now);
  const unblockedAt = blocker ? settledAt(blocker, session, delays) : NEVER;
  // Each commit costs the user model calls, so a turn that is about to settle goes in one piece.
  const takesAll = due && (!blocker || (!wish.patient && unblockedAt > wish.at + 2 * delays.settleMs));
  const batches = cutBatches(ready).filter((batch, i, all) => takesAll || i < all.length - 1 || isFull(batch));
  const next = Math.min(unblockedAt, idleAt > now ? idleAt : NEVER);
  if (!takesAll && batches.length === 0) return { next };

  const asked = takesAll && (wish.reason === "tab closed" || wish.reason === "asked") ? wish.at : 0;
  const confirmAfter = (takesAll ? ready : (batches[0] ?? [])).reduce(
    (max, message) => Math.max(max, message.changedAt + 1),
    idle ? 0 : asked,
  );
  const readAt = canRead ? (session.read?.at ?? 0) : NEVER;
  if (readAt < confirmAfter) return { next, read: true };
  const unconfirmed = batches.findIndex((batch) => batch.some((message) => message.changedAt >= readAt));
  if (unconfirmed >= 0) batches.length = unconfirmed;

  await enqueue(db, config.connection.destination, id, batches);
  if (takesAll) {
    const rest = blocker || session.busyOn ? { ...wish, patient: true } : undefined;
    await editSessions(db, [id], now, (flushed) => {
      flushed.wish = rest;
      flushed.unflushedAt = undefined;
    });
  }
  const reason = takesAll ? wish.reason : "full batch";
  const entries = batches.map(
    (batch, i): LogEntry => ({
      code: "flush.queued",
      sessionId: id,
      messageId: batch[0]?.id,
      message: `Flush (${reason}): ${plural(batch.length, "message")} queued${batches.length > 1 ? `, batch ${i + 1} of ${batches.length}` : ""}`,
      details: { reason, batch: batchName(batch) },
    }),
  );
  return { next, read: unconfirmed >= 0, queued: entries };
}

/** `requestRead` asks for the end of a session to be read from its engine, which confirms what is about to be sent. */
export function createPlanner(
  ctx: Context,
  requestRead: (id: SessionId) => void,
  onQueued: () => void,
): () => Promise<number> {
  const { db } = ctx;
  const jitter = 1 + IDLE_JITTER * ctx.random();
  return async () => {
    if (!(await readConfig(db)).connection) return NEVER;
    const readable = await enginesUp(db);
    let next = NEVER;
    let inDoubt: SessionId | undefined;
    for (const id of await idsAwaitingFlush(db)) {
      const result = await transact(db, async () => {
        const config = await readConfig(db);
        return plan(db, id, config, config.settings.delays.idleMs * jitter, readable, ctx.now());
      });
      next = Math.min(next, result.next);
      if (result.inDoubt) inDoubt ??= id;
      if (result.read) requestRead(id);
      if (result.queued?.length) {
        ctx.log(result.queued);
        onQueued();
      }
    }
    if (inDoubt !== (await getMeta(db, "inDoubt")))
      await (inDoubt ? setMeta(db, "inDoubt", inDoubt) : deleteMeta(db, "inDoubt"));
    return next;
  };
}
