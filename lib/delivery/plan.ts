// From a wish to flush to rows in the outbox.

import { BATCH_BYTES, BATCH_MESSAGES, cutBatches, settledAt } from "../alignment/settle";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { type Context, NEVER } from "../loops/context";
import { settleInterrupted } from "../recording/interrupt";
import type { Reader } from "../recording/read-queue";
import { DEPTH } from "../recording/read-session";
import type { Config, Delays } from "../settings/settings";
import type { Database } from "../store/database";
import { transact } from "../store/edit";
import { readConfig } from "../store/meta";
import { messagesById, outboxOf, pendingIdsOf } from "../store/reads";
import type { SessionId } from "../transcript/ids";
import type { Message, Session } from "../transcript/records";

/** Two browsers' idle timers would otherwise fire together, and both could send. */
const IDLE_JITTER = 0.1;

/** The pending messages that are not in `queued`, as far as they are settled, and the first that is not. */
export async function settledPrefix(
  db: Database,
  session: Session,
  queued: Set<string>,
  delays: Delays,
  now: number,
): Promise<{ ready: Message[]; blocker?: Message }> {
  const ids = (await pendingIdsOf(db, session.id)).filter((id) => !queued.has(id));
  const waiting = await messagesById(db, ids);
  const end = waiting.findIndex((message) => settledAt(message, session, delays) > now);
  return end < 0 ? { ready: waiting } : { ready: waiting.slice(0, end), blocker: waiting[end] };
}

const isFull = (batch: Message[]): boolean =>
  batch.length >= BATCH_MESSAGES || batch.reduce((sum, message) => sum + message.sendableBytes, 0) >= BATCH_BYTES;

interface Plan {
  next: number;
  read?: boolean;
  queued?: LogEntry;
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
  const session = await db.sessions.get(id);
  // Until the engine has described it, it may be a subagent, or belong to an excluded project.
  if (!session?.info || !config.connection) return { next: NEVER };
  const { delays } = config.settings;
  const idleAt = (session.unflushedAt ?? NEVER) + idleMs;
  const idle = idleAt <= now && session.wish?.patient !== false;
  const wish: Session["wish"] = idle
    ? { reason: session.wish?.reason ?? "idle", at: now, patient: false }
    : session.wish;
  // Sending across a hole would put the messages that we missed out of order.
  const holeUntil = session.unreadSince === undefined ? 0 : session.unreadSince + delays.interruptedMs;
  if (holeUntil > now) return { next: holeUntil };

  const due = wish && !(wish.patient && session.busyOn);
  const mayBeFull = session.counts.pending >= BATCH_MESSAGES || session.counts.pendingBytes >= BATCH_BYTES;
  // A full batch behind others gains nothing by being queued now, and finding it reads every pending id.
  if (!due && (!mayBeFull || (await db.outbox.where("sessionId").equals(id).limit(1).primaryKeys()).length > 0))
    return { next: idleAt };
  const queued = new Set((await outboxOf(db, id)).flatMap((row) => row.messageIds));
  const { ready, blocker } = await settledPrefix(db, session, queued, delays, now);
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
  const canRead = readable.has(session.engine ?? "") && !session.deletedAt && (session.readRetry?.at ?? 0) <= now;
  const readAt = canRead ? (session.read?.at ?? 0) : NEVER;
  if (readAt < confirmAfter) return { next, read: true };
  const unconfirmed = batches.findIndex((batch) => batch.some((message) => message.changedAt >= readAt));
  if (unconfirmed >= 0) batches.length = unconfirmed;

  const { destination } = config.connection;
  const rows = batches.map((batch) => ({
    destination,
    sessionId: id,
    messageIds: batch.map((m) => m.id),
    newest: batch.at(-1)?.created ?? 0,
  }));
  await db.outbox.bulkAdd(rows);
  if (takesAll) {
    const rest = blocker || session.busyOn ? { ...wish, patient: true } : undefined;
    await db.sessions.update(id, { wish: rest, unflushedAt: undefined });
  }
  const reason = takesAll ? wish.reason : "full batch";
  const message = `Flush (${reason}): ${plural(batches.flat().length, "message")} queued`;
  return {
    next,
    read: unconfirmed >= 0,
    queued: rows.length > 0 ? { code: "flush.queued", sessionId: id, message, details: { reason } } : undefined,
  };
}

export function createPlanner(
  ctx: Context,
  reader: Pick<Reader, "request">,
  onQueued: () => void,
): () => Promise<number> {
  const { db } = ctx;
  const jitter = 1 + IDLE_JITTER * ctx.random();
  return async () => {
    let next = await settleInterrupted(ctx);
    if (!(await readConfig(db)).connection) return next;
    const readable = new Set(
      (await db.engines.toArray()).filter((status) => status.state === "ok").map((status) => status.url),
    );
    const ids = [
      ...(await db.sessions.orderBy("wish.at").reverse().primaryKeys()),
      ...(await db.sessions.orderBy("unflushedAt").primaryKeys()),
    ];
    for (const id of new Set(ids)) {
      const result = await transact(db, async () => {
        const config = await readConfig(db);
        return plan(db, id, config, config.settings.delays.idleMs * jitter, readable, ctx.now());
      });
      next = Math.min(next, result.next);
      if (result.read) reader.request(id, DEPTH.tail);
      if (result.queued) {
        ctx.log(result.queued);
        onQueued();
      }
    }
    return next;
  };
}
