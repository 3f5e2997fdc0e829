// One pass over a session's first outbox row: take the turn, read back, append what is missing, commit, read back.
// - The server removes no duplicates, so nothing is appended without a read just before it, or beside live rows.
// - An attempt is on disk before its request leaves, and nothing follows it until it has landed or its time is up.
// - Any step may be the last: the next pass works everything out again from the store and the server.

import { holdUpOf, type Link, memoryName } from "../alignment/link";
import { awaitsSending, isStale } from "../alignment/message-state";
import { maySendTo, type OutboxRow } from "../alignment/outbox-row";
import { heldBy } from "../alignment/withdrawal";
import { failedAs, RequestFailure } from "../connection/failure";
import { doubtAbout } from "../privacy/local";
import type { Config, Connection } from "../settings/settings";
import { editSessions } from "../store/edit";
import { linkOf } from "../store/links";
import { getMessage } from "../store/messages";
import { readConfig } from "../store/meta";
import { allowForLateCommit, discard, getOutboxRow, noteNoCommit, withdrawAttempt } from "../store/outbox";
import { getSession } from "../store/sessions";
import type { Session } from "../transcript/records";
import { adoptStrangers } from "./adopt-strangers";
import type { DeliveryContext } from "./context";
import { requeue } from "./flush";
import { existsAfter } from "./generations";
import { heed, heedNotesOnOrigins } from "./heed";
import { adoptTwins, newLink } from "./prove";
import { readBack } from "./read-back";
import { type Sending, send } from "./send";
import type { Turns } from "./turns";
import { lookForTwin } from "./twin";
import { unsent } from "./unsent";

export type Pass =
  | { outcome: "moved" }
  | { outcome: "not our turn" }
  /** `isOwn`: it waits for the request whose failure the row has noted. */
  | { outcome: "waiting"; rowId: number; forMs: number; cause: string; isOwn?: boolean }
  | { outcome: "unproven"; rowId: number }
  | { outcome: "failed"; rowId: number; failure: RequestFailure; appending: boolean };

const MOVED: Pass = { outcome: "moved" };
const HELD_UP_MS = 3_600_000;
/** Looking this often also keeps the background awake, whose next life would begin the wait anew. */
const LOOK_AGAIN_MS = 10_000;

const awaiting = (rowId: number, forMs: number, isOwn = true): Pass => ({
  outcome: "waiting",
  rowId,
  forMs: Math.min(forMs, LOOK_AGAIN_MS),
  cause: `waiting to see whether ${isOwn ? "the last" : "another browser's"} request arrived`,
  isOwn,
});

async function hasWork(ctx: DeliveryContext, session: Session, row: OutboxRow, config: Config): Promise<boolean> {
  for (const id of row.messageIds) {
    const message = await getMessage(ctx.db, session.id, id);
    if (message && awaitsSending(message, session, config)) return true;
  }
  return row.attempt !== undefined;
}

async function firstLink({ ctx, server, session }: Sending, destination: string): Promise<Link> {
  const name = memoryName(session, 1);
  const memory = (await existsAfter(server, session, 1)) ? await server.locate(name) : await server.open(name);
  return newLink(ctx, destination, session, memory);
}

/** `ownWait` was left of the row's attempt before the read began: only a read after the wait shows that it is lost. */
async function readAndSend(sending: Sending, destination: string, ownWait: number): Promise<Pass> {
  const { ctx, server, session, turn, rowId } = sending;
  const { db } = ctx;
  const theirWait = turn.theirWait(session.id);
  const known = (await linkOf(db, destination, session.id)) ?? (await firstLink(sending, destination));
  const { link: read, rows: live, commitsItself } = await readBack(ctx, server, session, known);
  const link = await lookForTwin(ctx, server, session, read);
  const row = await getOutboxRow(db, rowId);
  if (!row) return MOVED;
  if (theirWait > 0) return awaiting(rowId, theirWait, false);
  const liveMarks = new Set(live.flatMap((held) => held.marks));
  const landed = row.attempt?.parts.some((part) => liveMarks.has(part.mark));
  if (row.attempt && !landed && ownWait > 0) return awaiting(rowId, ownWait);
  if (row.messageIds.length === 0) return discard(db, rowId).then(() => MOVED);
  if (holdUpOf(link)) return { outcome: "waiting", rowId, forMs: HELD_UP_MS, cause: "held up" };
  const config = await readConfig(db);
  if (!maySendTo(destination, config)) return MOVED;
  if (commitsItself) await server.stopAutoCommit(link.memory);

  if (live.length === 0 && link.matchUpTo) return adoptStrangers(ctx, server, link).then(() => MOVED);
  // Live rows are archived by themselves first, since only an archive can show which of ours they are.
  const batch = live.length === 0 ? await unsent(ctx, session, row.messageIds.slice(0, row.take)) : undefined;
  if (batch && (batch.messages.length === 0 || (await adoptTwins(ctx, link, batch.messages)))) return MOVED;
  // Whoever left them may have a commit on its way, which would archive the next batch even if that came twice.
  if (live.some((held) => held.messageId))
    await allowForLateCommit(db, rowId, ctx.now() + config.settings.delays.resendWaitMs);
  const proven = await send(sending, link, batch ?? live.length);
  if (!proven) return MOVED;
  const unproven = (await getOutboxRow(db, sending.rowId))?.attempt?.parts ?? [];
  const moved = batch || landed ? unproven.length === 0 : proven.archives !== link.archives;
  return moved ? MOVED : { outcome: "unproven", rowId: sending.rowId };
}

export async function deliverRow(
  ctx: DeliveryContext,
  turns: Turns,
  connection: Connection,
  { id, sessionId }: OutboxRow,
): Promise<Pass> {
  const { db } = ctx;
  const [server, session, row, config] = await Promise.all([
    ctx.destination(connection),
    getSession(db, sessionId),
    getOutboxRow(db, id),
    readConfig(db),
  ]);
  if (!row || !maySendTo(connection.destination, config)) return MOVED;
  if (session && isStale(session, config)) return editSessions(db, [sessionId], ctx.now(), () => {}).then(() => MOVED);
  const isOurs = row.destination === connection.destination;
  if (session && row.messageIds.length > 0 && (!isOurs || doubtAbout(session, config)))
    return requeue(ctx, sessionId, "settings changed").then(() => MOVED);
  const ownWait = (): number => turns.ownWait(row, config.settings.delays.resendWaitMs);
  const waitOut = async (): Promise<Pass> =>
    ownWait() > 0 ? awaiting(id, ownWait()) : discard(db, id).then(() => MOVED);
  // A row of a session that is gone, or of another server, is kept only as long as its request may land.
  if (!session || !isOurs || !(await hasWork(ctx, session, row, config))) return waitOut();

  let sending: Sending | undefined;
  try {
    const turn = await turns.take(server, connection.destination);
    if (!turn) return { outcome: "not our turn" };
    const note = turn.noteOn(sessionId);
    if (await heed(ctx, connection.destination, session, note)) return MOVED;
    if (await heedNotesOnOrigins(ctx, session, turn)) return MOVED;
    // Only an attempt can be left of a session that was taken back, and reading it back would open it again.
    if (note?.kind === "take back") return waitOut();
    const cause = heldBy(session, note);
    if (cause) return { outcome: "waiting", rowId: id, forMs: config.settings.delays.retryMaxMs, cause };
    sending = { ctx, server, session, turns, turn, rowId: id, appending: false };
    return await readAndSend(sending, connection.destination, ownWait());
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    const { rowId = id, appending = false } = sending ?? {};
    // These answers say that nothing was stored, so there is nothing to wait for.
    if (appending && failedAs(error, "rejected", "jammed", "busy", "auth")) await withdrawAttempt(db, rowId);
    else if (appending) await noteNoCommit(db, rowId);
    return { outcome: "failed", rowId, failure: error, appending };
  }
}
