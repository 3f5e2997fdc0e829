// Chooses the next outbox row, and records what became of it.

import { blockedBy, maySendTo, type OutboxRow, type Retry } from "../alignment/outbox-row";
import { backoff } from "../connection/backoff";
import { describe, isOutage, type RequestFailure } from "../connection/failure";
import type { MemoryStatus } from "../connection/health";
import { plural } from "../format/plural";
import { NEVER } from "../loops/loop";
import type { Connection, Delays } from "../settings/settings";
import { changeMemoryStatus, readConfig, readMemoryStatus } from "../store/meta";
import { firstRowOf, liveliestRows, oldestRows, postpone } from "../store/outbox";
import type { SessionId } from "../transcript/ids";
import type { DeliveryContext } from "./context";
import { deliverRow, type Pass } from "./deliver-row";
import { noteMemoryFailure } from "./memory-health";
import type { Turns } from "./turns";
import { readAllOfVaultSoon } from "./vault";

/** One lane takes the oldest rows and one the most recently active sessions, so neither starves the other. */
export type Lane = "oldest" | "liveliest";

/** Asking for the turn this often keeps the background awake, which it must be to time a silent holder. */
const LONGEST_ASK_MS = 10_000;

type Setback = Extract<Pass, { rowId: number }>;

/**
 * How many such answers in a row to an append show that its content is at fault. The server answered the reads just before,
 * so it is well, and 500 and 429 are how it turns down some content.
 */
function rejectionsToBlame({ kind, status }: RequestFailure): number | undefined {
  if (kind === "rejected" || kind === "jammed") return 1;
  return status === undefined ? undefined : { 500: 2, 429: 3 }[status];
}

function afterSetback(row: OutboxRow, pass: Setback, delays: Delays, now: number, random: number): Retry {
  const before = row.failure ?? { count: 0, rejections: 0, cause: "" };
  if (pass.outcome === "waiting") {
    const why = pass.isOwn && before.count > 0 ? {} : { count: 0, cause: pass.cause };
    return { failure: { ...before, ...why, retryAt: now + pass.forMs } };
  }
  const failure = pass.outcome === "failed" ? pass.failure : undefined;
  const count = before.count + 1;
  const askedFor = now + (failure?.retryAfterMs ?? 0);
  const retryAt = Math.max(askedFor, now + backoff(count, delays.retryMs, delays.retryMaxMs, random));
  const cause = failure?.message ?? "The server accepted the messages, but its archives do not show them";
  const toBlame = pass.outcome === "failed" && pass.appending ? rejectionsToBlame(pass.failure) : undefined;
  const rejections = before.rejections + (toBlame ? 1 : 0);
  const since = row.failure?.since ?? now;
  const noted = { cause, count, rejections, retryAt, since, ...(failure?.kind === "jammed" && { jammed: true }) };
  if (!toBlame || rejections < toBlame) return { failure: noted };
  const tried = Math.min(row.take ?? NEVER, row.messageIds.length);
  if (tried <= 1) return { take: 1, failure: noted };
  return {
    take: Math.ceil(tried / 2),
    failure: { ...noted, count: 1, rejections: Math.max(1, toBlame - 1), retryAt: askedFor },
  };
}

async function recordSetback(ctx: DeliveryContext, connection: Connection, pass: Setback): Promise<void> {
  const { db } = ctx;
  const { delays } = (await readConfig(db)).settings;
  const row = await postpone(db, pass.rowId, (stored) => afterSetback(stored, pass, delays, ctx.now(), ctx.random()));
  if (!row?.failure || pass.outcome === "waiting") return;
  const { sessionId, failure } = row;
  const blocked = blockedBy(row);
  if (failure.jammed) await readAllOfVaultSoon(ctx);
  const about = { sessionId, messageId: row.messageIds[0], details: { batch: row.batch } };
  if (pass.outcome === "unproven") {
    const message = `The server accepted ${plural(row.messageIds.length, "message")}, but its archives do not show them`;
    ctx.log({
      code: "delivery.unproven",
      ...about,
      message,
      details: { ...about.details, messageIds: row.messageIds.slice(0, 20) },
    });
  } else if (isOutage(pass.failure.kind) && (!pass.appending || pass.failure.kind === "auth"))
    await noteMemoryFailure(ctx, connection, pass.failure);
  else if (blocked)
    ctx.log({
      code: "delivery.blocked",
      ...about,
      message: `The server keeps rejecting one message. ${failure.cause}`,
    });
  else ctx.log({ code: "delivery.failed", ...about, message: failure.cause });
}

/** Returns a step that makes one pass over one row. The lanes' steps can run at once. */
export function createDrain(
  ctx: DeliveryContext,
  turns: Turns,
  onPass: (pass: Pass) => void,
): (lane: Lane) => Promise<number> {
  const { db } = ctx;
  const working = new Set<SessionId>();
  /** By `elapsed`. */
  let askForTurnAt = 0;

  /** Resolves with a session's first row if one is due, or else with the time when one will be. */
  async function pick(lane: Lane): Promise<OutboxRow | number> {
    const passed = new Set<SessionId>();
    const firstRows = lane === "oldest" ? oldestRows : liveliestRows;
    let next = NEVER;
    for (let size = 1; ; size *= 8) {
      const page = await firstRows(db, size);
      for (const row of page) {
        const { sessionId } = row;
        if (passed.has(sessionId) || working.has(sessionId)) continue;
        passed.add(sessionId);
        const head = lane === "oldest" ? row : await firstRowOf(db, sessionId);
        const dueAt = head?.failure?.retryAt ?? 0;
        if (head && dueAt <= ctx.now()) return head;
        if (head) next = Math.min(next, dueAt);
      }
      if (page.length < size) return next;
    }
  }

  async function noteAwaitsTurn(connection: Connection, known: MemoryStatus, awaitsTurn: boolean): Promise<void> {
    if (awaitsTurn !== !!known.awaitsTurn)
      await changeMemoryStatus(db, connection.destination, (status) => ({ ...status, awaitsTurn }));
  }

  /** Runs under the session's lock, so that a command which resumes the session cannot come before the row is postponed. */
  async function deliverAndRecord(connection: Connection, row: OutboxRow): Promise<Pass> {
    const pass = await deliverRow(ctx, turns, connection, row);
    if ("rowId" in pass) await recordSetback(ctx, connection, pass);
    return pass;
  }

  return async (lane) => {
    const [config, status] = await Promise.all([readConfig(db), readMemoryStatus(db)]);
    const { connection, settings } = config;
    if (!connection) return turns.release().then(() => NEVER);
    const row = maySendTo(connection.destination, config) && status.state === "ok" ? await pick(lane) : NEVER;
    if (typeof row === "number") {
      if (working.size === 0) await Promise.all([turns.release(), noteAwaitsTurn(connection, status, false)]);
      return row;
    }
    if (askForTurnAt > ctx.elapsed()) return ctx.now() + askForTurnAt - ctx.elapsed();
    if (working.has(row.sessionId)) return 0;
    working.add(row.sessionId);
    try {
      const pass = await ctx.awake(() => ctx.lock(row.sessionId, () => deliverAndRecord(connection, row)));
      const awaitsTurn = pass.outcome === "not our turn";
      if (awaitsTurn)
        askForTurnAt = ctx.elapsed() + Math.min(settings.delays.retryMs * (1 + ctx.random()), LONGEST_ASK_MS);
      await noteAwaitsTurn(connection, status, awaitsTurn);
      onPass(pass);
      return 0;
    } catch (error) {
      // A fault of our own in one session must not stop the others.
      const failure = {
        count: 1,
        rejections: 0,
        cause: describe(error),
        retryAt: ctx.now() + settings.delays.retryMaxMs,
      };
      await postpone(db, row.id, () => ({ failure }));
      throw error;
    } finally {
      working.delete(row.sessionId);
    }
  };
}
