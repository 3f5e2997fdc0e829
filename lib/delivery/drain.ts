// Chooses the next outbox row, and records what became of it.

import { blockedBy, type OutboxRow, type Retry } from "../alignment/outbox-row";
import { backoff } from "../connection/backoff";
import { describe, isOutage } from "../connection/failure";
import { plural } from "../format/plural";
import { NEVER } from "../loops/loop";
import type { Connection, Delays } from "../settings/settings";
import { readConfig, readMemoryStatus } from "../store/meta";
import { firstRowOf, liveliestRows, oldestRows, postpone } from "../store/outbox";
import type { SessionId } from "../transcript/ids";
import type { DeliveryContext } from "./context";
import { deliverRow, type Pass } from "./deliver-row";
import { noteMemoryFailure } from "./memory-health";

/** One lane takes the oldest rows and one the most recently active sessions, so neither starves the other. */
export type Lane = "oldest" | "liveliest";

type Setback = Exclude<Pass, { outcome: "moved" }>;

function afterSetback(row: OutboxRow, pass: Setback, delays: Delays, now: number, random: number): Retry {
  const before = row.failure ?? { cause: "Waiting to see whether the last request arrived", count: 0, rejections: 0 };
  if (pass.outcome === "waiting") return { failure: { ...before, retryAt: pass.until } };
  const failure = pass.outcome === "failed" ? pass.failure : undefined;
  const count = before.count + 1;
  const retryAt = now + Math.max(failure?.retryAfterMs ?? 0, backoff(count, delays.retryMs, delays.retryMaxMs, random));
  const cause = failure?.message ?? "The server accepted the messages, but its archives do not show them";
  // The server answered the reads just before, so it is well, and 500 is how it turns down some content.
  const rejected =
    pass.outcome === "failed" && pass.appending && (failure?.kind === "rejected" || failure?.status === 500);
  const rejections = before.rejections + Number(rejected);
  const tried = Math.min(row.take ?? NEVER, row.messageIds.length);
  if (!rejected || (failure?.status === 500 && rejections < 2))
    return { failure: { cause, count, rejections, retryAt } };
  if (tried > 1) return { take: Math.ceil(tried / 2), failure: { cause, count: 0, rejections: 1, retryAt: now } };
  return { take: 1, failure: { cause, count, rejections, retryAt } };
}

async function recordSetback(ctx: DeliveryContext, connection: Connection, pass: Setback): Promise<void> {
  const { db } = ctx;
  const { delays } = (await readConfig(db)).settings;
  const row = await postpone(db, pass.rowId, (stored) => afterSetback(stored, pass, delays, ctx.now(), ctx.random()));
  if (!row?.failure || pass.outcome === "waiting") return;
  const { sessionId, failure } = row;
  const blocked = blockedBy(row);
  const about = { sessionId, messageId: row.messageIds[0] };
  if (pass.outcome === "unproven") {
    const message = `The server accepted ${plural(row.messageIds.length, "message")}, but its archives do not show them`;
    ctx.log({ code: "delivery.unproven", ...about, message, details: { messageIds: row.messageIds.slice(0, 20) } });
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
export function createDrain(ctx: DeliveryContext, onPass: (pass: Pass) => void): (lane: Lane) => Promise<number> {
  const { db } = ctx;
  const working = new Set<SessionId>();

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

  return async (lane) => {
    const [{ connection, settings }, status] = await Promise.all([readConfig(db), readMemoryStatus(db)]);
    if (!connection || settings.paused || status.state !== "ok") return NEVER;
    const row = await pick(lane);
    if (typeof row === "number") return row;
    if (working.has(row.sessionId)) return 0;
    working.add(row.sessionId);
    try {
      const pass = await ctx.awake(() => ctx.lock(row.sessionId, () => deliverRow(ctx, connection, row)));
      if (pass.outcome !== "moved") await recordSetback(ctx, connection, pass);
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
