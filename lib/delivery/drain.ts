// Drains the outbox: picks the next row, delivers it, and records the result.

import { backoff } from "../connection/backoff";
import { errorMessage, isOutage, type RequestFailure } from "../connection/failure";
import type { MemoryStatus } from "../connection/health";
import { plural } from "../format/plural";
import { NEVER } from "../jobs/loop";
import type { Connection, Delays } from "../settings/settings";
import { changeMemoryStatus, readConfig, readMemoryStatus } from "../store/core/meta";
import { firstRowOf, newestRows, oldestRows, postpone, sessionsInOutbox } from "../store/delivery/outbox";
import type { SessionId } from "../transcript/ids";
import type { DeliveryContext } from "./context";
import { type DeliveryResult, deliverRow } from "./deliver-row";
import { noteMemoryFailure } from "./memory-health";
import { blockingMessageId, maySendTo, type OutboxRetry, type OutboxRow } from "./model/outbox-row";
import type { ServerLock } from "./server-lock";
import { readAllOfVaultSoon } from "./vault";

/** Two loops run at once. One takes the oldest rows and one the most recently active sessions, so neither starves. */
export const PICK_ORDERS = ["oldest", "newest"] as const;
type PickOrder = (typeof PICK_ORDERS)[number];

/** Polling for the lock this often keeps the background alive, which it must be to time out an unresponsive holder. */
const MAX_LOCK_POLL_MS = 10_000;

type UndeliveredResult = Extract<DeliveryResult, { rowId: number }>;

/**
 * How many consecutive responses of this kind to an append show that the content is the cause. The server answered the
 * reads just before, so it is healthy, and it rejects some content with a 500 or a 429.
 */
function rejectionsBeforeSplitting({ kind, status }: RequestFailure): number | undefined {
  if (kind === "rejected" || kind === "jammed") return 1;
  return status === undefined ? undefined : { 500: 2, 429: 3 }[status];
}

function nextRetry(
  row: OutboxRow,
  result: UndeliveredResult,
  delays: Delays,
  now: number,
  random: number,
): OutboxRetry {
  const before = row.failure ?? { count: 0, rejections: 0, cause: "" };
  if (result.outcome === "waiting") {
    const why = result.isOwn && before.count > 0 ? {} : { count: 0, cause: result.cause };
    return { failure: { ...before, ...why, retryAt: now + result.forMs } };
  }
  const failure = result.outcome === "failed" ? result.failure : undefined;
  const count = before.count + 1;
  const askedFor = now + (failure?.retryAfterMs ?? 0);
  const retryAt = Math.max(askedFor, now + backoff(count, delays.retryMs, delays.retryMaxMs, random));
  const cause = failure?.message ?? "The server accepted the messages, but its archives do not show them";
  const threshold =
    result.outcome === "failed" && result.appending ? rejectionsBeforeSplitting(result.failure) : undefined;
  const rejections = before.rejections + (threshold ? 1 : 0);
  const since = row.failure?.since ?? now;
  const noted = { cause, count, rejections, retryAt, since, ...(failure?.kind === "jammed" && { jammed: true }) };
  if (!threshold || rejections < threshold) return { failure: noted };
  const tried = Math.min(row.take ?? NEVER, row.messageIds.length);
  if (tried <= 1) return { take: 1, failure: noted };
  return {
    take: Math.ceil(tried / 2),
    failure: { ...noted, count: 1, rejections: Math.max(1, threshold - 1), retryAt: askedFor },
  };
}

async function recordUndelivered(
  ctx: DeliveryContext,
  connection: Connection,
  result: UndeliveredResult,
): Promise<void> {
  const { db } = ctx;
  const { delays } = (await readConfig(db)).settings;
  const row = await postpone(db, result.rowId, (stored) => nextRetry(stored, result, delays, ctx.now(), ctx.random()));
  if (!row?.failure || result.outcome === "waiting") return;
  const { sessionId, failure } = row;
  const blocked = blockingMessageId(row);
  if (failure.jammed) await readAllOfVaultSoon(ctx);
  const about = { sessionId, messageId: row.messageIds[0], details: { batch: row.batch } };
  if (result.outcome === "unproven") {
    const message = `The server accepted ${plural(row.messageIds.length, "message")}, but its archives do not show them`;
    ctx.log({
      code: "delivery.unproven",
      ...about,
      message,
      details: { ...about.details, messageIds: row.messageIds.slice(0, 20) },
    });
  } else if (isOutage(result.failure.kind) && (!result.appending || result.failure.kind === "auth"))
    await noteMemoryFailure(ctx, connection, result.failure);
  else if (blocked)
    ctx.log({
      code: "delivery.blocked",
      ...about,
      message: `The server keeps rejecting one message. ${failure.cause}`,
    });
  else ctx.log({ code: "delivery.failed", ...about, message: failure.cause });
}

/** Returns a step that tries to deliver one row. Steps with different pick orders can run concurrently. */
export function createDrain(ctx: DeliveryContext, serverLock: ServerLock): (pickOrder: PickOrder) => Promise<number> {
  const { db } = ctx;
  const working = new Set<SessionId>();
  /** On the `elapsed` clock. */
  let pollLockAt = 0;

  /** Resolves with a session's first row if one is due, or else with the time when the next one is due. */
  async function pick(pickOrder: PickOrder): Promise<OutboxRow | number> {
    // Without this check, an idle loop would read a long backlog each time the other loop delivered a row of it.
    const queued = working.size > 0 ? await sessionsInOutbox(db, working.size + 1) : undefined;
    if (queued?.every((id) => working.has(id))) return NEVER;
    const seen = new Set<SessionId>();
    const firstRows = pickOrder === "oldest" ? oldestRows : newestRows;
    let next = NEVER;
    for (let size = 1; ; size *= 8) {
      const page = await firstRows(db, size);
      for (const row of page) {
        const { sessionId } = row;
        if (seen.has(sessionId) || working.has(sessionId)) continue;
        seen.add(sessionId);
        const head = pickOrder === "oldest" ? row : await firstRowOf(db, sessionId);
        const dueAt = head?.failure?.retryAt ?? 0;
        if (head && dueAt <= ctx.now()) return head;
        if (head) next = Math.min(next, dueAt);
      }
      if (page.length < size) return next;
    }
  }

  async function noteWaitingForLock(connection: Connection, known: MemoryStatus, awaitsTurn: boolean): Promise<void> {
    if (awaitsTurn !== !!known.awaitsTurn)
      await changeMemoryStatus(db, connection.destination, (status) => ({ ...status, awaitsTurn }));
  }

  /**
   * Runs under the session's lock, so that a command which unblocks the session cannot run before the row is postponed.
   */
  async function deliverAndRecord(connection: Connection, row: OutboxRow): Promise<DeliveryResult> {
    const result = await deliverRow(ctx, serverLock, connection, row);
    if ("rowId" in result) await recordUndelivered(ctx, connection, result);
    return result;
  }

  return async (pickOrder) => {
    const [config, status] = await Promise.all([readConfig(db), readMemoryStatus(db)]);
    const { connection, settings } = config;
    if (!connection) return serverLock.release().then(() => NEVER);
    const row = maySendTo(connection.destination, config) && status.state === "ok" ? await pick(pickOrder) : NEVER;
    if (typeof row === "number") {
      if (working.size === 0) await Promise.all([serverLock.release(), noteWaitingForLock(connection, status, false)]);
      return row;
    }
    if (pollLockAt > ctx.elapsed()) return ctx.now() + pollLockAt - ctx.elapsed();
    if (working.has(row.sessionId)) return 0;
    working.add(row.sessionId);
    try {
      const result = await ctx.keepAwake(() => ctx.lock(row.sessionId, () => deliverAndRecord(connection, row)));
      const awaitsTurn = result.outcome === "locked by another install";
      if (awaitsTurn)
        pollLockAt = ctx.elapsed() + Math.min(settings.delays.retryMs * (1 + ctx.random()), MAX_LOCK_POLL_MS);
      await noteWaitingForLock(connection, status, awaitsTurn);

      return 0;
    } catch (error) {
      // A bug that affects one session must not stop the others.
      const failure = {
        count: 1,
        rejections: 0,
        cause: errorMessage(error),
        retryAt: ctx.now() + settings.delays.retryMaxMs,
      };
      await postpone(db, row.id, () => ({ failure }));
      throw error;
    } finally {
      working.delete(row.sessionId);
    }
  };
}
