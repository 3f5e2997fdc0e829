// One pass over a session's first outbox row: read back, append what is missing, commit, read back.
// - The server removes no duplicates, so nothing is appended without a read just before it.
// - An attempt is on disk before its request leaves, and nothing follows it until it has landed or its time is up.
// - Any step may be the last: the next pass works everything out again from the store and the server.

import { isHeldUp, memoryName } from "../alignment/link";
import { awaitsSending } from "../alignment/message-state";
import { maySendTo, type OutboxRow } from "../alignment/outbox-row";
import { failedAs, RequestFailure } from "../connection/failure";
import type { Config, Connection } from "../settings/settings";
import { isOfOtherCopy } from "../sources/registry";
import { linkOf } from "../store/links";
import { getMessage } from "../store/messages";
import { readConfig } from "../store/meta";
import { discard, getOutboxRow, withdrawAttempt } from "../store/outbox";
import { getSession } from "../store/sessions";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { adoptTwins, newLink } from "./prove";
import { readBack } from "./read-back";
import { type Sending, send } from "./send";
import { type Unsent, unsent } from "./unsent";

export type Pass =
  | { outcome: "moved" }
  | { outcome: "waiting"; rowId: number; until: number }
  | { outcome: "unproven"; rowId: number }
  | { outcome: "failed"; rowId: number; failure: RequestFailure; appending: boolean };

const MOVED: Pass = { outcome: "moved" };
const HELD_UP_MS = 3_600_000;

async function hasWork(ctx: DeliveryContext, session: Session, row: OutboxRow, config: Config): Promise<boolean> {
  for (const id of row.messageIds) {
    const message = await getMessage(ctx.db, session.id, id);
    if (message && awaitsSending(message, session, config)) return true;
  }
  return row.attempt !== undefined;
}

export async function deliverRow(
  ctx: DeliveryContext,
  connection: Connection,
  { id, sessionId }: OutboxRow,
): Promise<Pass> {
  const { db } = ctx;
  const [server, session, queued, linked, atFirst] = await Promise.all([
    ctx.destination(connection),
    getSession(db, sessionId),
    getOutboxRow(db, id),
    linkOf(db, connection.destination, sessionId),
    readConfig(db),
  ]);
  if (!session || queued?.destination !== connection.destination || !(await hasWork(ctx, session, queued, atFirst))) {
    await discard(db, id);
    return MOVED;
  }
  const sending: Sending = { ctx, server, session, rowId: id, appending: false };
  try {
    const known = linked ?? newLink(ctx, connection.destination, session, await server.open(memoryName(session, 1)));
    const { link, rows, at: readAt } = await readBack(ctx, server, session, known);
    const live = new Set(rows.flatMap((held) => held.marks));
    const row = await getOutboxRow(db, id);
    if (!row) return MOVED;
    if (isHeldUp(link)) return { outcome: "waiting", rowId: id, until: ctx.now() + HELD_UP_MS };
    const landed = row.attempt?.parts.some((part) => live.has(part.mark));
    // Only a read that began after the wait shows that the request is lost.
    if (row.attempt && !landed && readAt < row.attempt.openUntil)
      return { outcome: "waiting", rowId: id, until: row.attempt.openUntil };
    if (row.messageIds.length === 0) {
      await discard(db, id);
      return MOVED;
    }

    const wanted = landed ? [] : await unsent(ctx, session, row.messageIds.slice(0, row.take));
    if (await adoptTwins(ctx, link, wanted)) return MOVED;
    const isLiveAsCopy = ({ id: messageId, format }: Unsent): boolean =>
      rows.some((held) => held.messageId === messageId && held.marks.some((mark) => isOfOtherCopy(mark, format)));
    const missing = wanted
      .filter((m) => m.receipt || !isLiveAsCopy(m))
      .map((m) => ({ ...m, parts: m.parts.filter((part) => !live.has(part.mark)) }))
      .filter((m) => m.parts.length > 0);
    if (!maySendTo(connection.destination, await readConfig(db))) return MOVED;
    if (!landed && wanted.length === 0) return MOVED;
    if (!(await send(sending, link, rows.length, missing))) return MOVED;
    const after = await getOutboxRow(db, sending.rowId);
    const moved =
      !after || (landed || missing.length > 0 ? !after.attempt : after.messageIds.length < row.messageIds.length);
    return moved ? MOVED : { outcome: "unproven", rowId: sending.rowId };
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    const { rowId, appending } = sending;
    // These answers say that nothing was stored, so there is nothing to wait for.
    if (appending && failedAs(error, "rejected", "busy", "auth")) await withdrawAttempt(db, rowId);
    return { outcome: "failed", rowId, failure: error, appending };
  }
}
