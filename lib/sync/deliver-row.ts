// One pass over a session's first outbox row: read back, append what is missing, commit, read back.
// - The server removes no duplicates, so nothing is appended without a read just before it.
// - An attempt is on disk before its request leaves, and nothing follows it until it has landed or its time is up.
// - Any step may be the last: the next pass works everything out again from the store and the server.

import { isHeldUp, type Link, memoryName, type OutboxRow } from "../core/delivery";
import { same } from "../core/digest";
import { failedAs, RequestFailure } from "../core/failure";
import { stateOf } from "../core/message-state";
import type { Session } from "../core/records";
import type { Config, Connection } from "../core/settings";
import type { Destination, HeldRow } from "../memory/destination";
import { readConfig } from "../store/meta";
import { linkOf } from "../store/reads";
import { writeFindings } from "../store/receipts";
import type { Context } from "./context";
import { isSpoiled, liveRows, marksIn, newLink, nextName, takeReadings } from "./read-back";
import { type Forms, formsOfNext, type Unsent, unsent } from "./unsent";
import { audit, repair } from "./verify";

/** What the server held at the end of a pass. */
export interface LastRead {
  link: Link;
  rows: HeldRow[];
  /** When the read began. */
  at: number;
  forms?: Forms;
}

export type Pass =
  | { outcome: "moved"; reading?: LastRead }
  | { outcome: "waiting"; until: number }
  | { outcome: "unproven" }
  | { outcome: "failed"; failure: RequestFailure; appending: boolean };

const MOVED: Pass = { outcome: "moved" };
/** The read that ends one batch serves as the read before the next, if that follows within this time. */
const FRESH_MS = 1000;
const HELD_UP_MS = 3_600_000;

/** Writes the receipts that the server's archives prove, and resolves with the rows in its live file. */
async function readBack(ctx: Context, server: Destination, session: Session, link: Link): Promise<LastRead> {
  const at = ctx.now();
  let holdings = await server.read(link.memory, link.archives);
  if (!holdings) {
    await server.open(link.memory.id);
    holdings = { live: [], archives: [], highest: 0 };
  }
  const readings = [{ ...holdings, memory: link.memory }];
  let next: Link;
  if (holdings.highest < link.archives) {
    next = await audit(ctx, server, session, link, null);
    await repair(ctx, next);
  } else next = await takeReadings(ctx, link, readings, marksIn(readings));
  if (!isSpoiled(holdings)) return { link: next, rows: liveRows(holdings), at };

  const memory = await server.open(nextName(session, next));
  ctx.log({
    code: "session.torn",
    sessionId: session.id,
    message: `The live file of ${next.memory.id} ${holdings.live === "torn" ? "is damaged" : "got a batch twice"}; continuing in ${memory.id}`,
  });
  return readBack(ctx, server, session, { ...next, memory, earlier: [...next.earlier, next.memory], archives: 0 });
}

/**
 * A commit that makes the very next archive shows that there is no other, and that it left the live file empty.
 * So that archive alone is a whole reading, as of the commit.
 */
async function commitAndReadBack(ctx: Context, server: Destination, session: Session, link: Link): Promise<LastRead> {
  const at = ctx.now();
  const number = link.archives + 1;
  const rows = (await server.commit(link.memory)) === number && (await server.archive(link.memory, number));
  if (!rows) return readBack(ctx, server, session, link);
  const readings = [{ memory: link.memory, live: [], archives: [{ number, rows }], highest: number }];
  return { link: await takeReadings(ctx, link, readings, marksIn(readings)), rows: [], at };
}

/** A part that differs from an archived one only in what is masked is already there. */
async function adoptTwins(ctx: Context, link: Link, messages: Unsent[]): Promise<boolean> {
  const proofs = messages.flatMap(({ id, parts, receipt }) => {
    if (!receipt) return [];
    const twins = parts.filter((part) => receipt.parts.some(({ mark }) => mark === part.mark));
    return twins.map(({ mark, digest }) => ({
      messageId: id,
      mark,
      digest,
      memoryId: receipt.memoryId,
      archive: receipt.archive,
    }));
  });
  if (proofs.length > 0) await writeFindings(ctx.db, { link, proofs, commits: [] }, ctx.now());
  return proofs.length > 0;
}

async function hasWork(ctx: Context, session: Session, row: OutboxRow, config: Config): Promise<boolean> {
  for (const id of row.messageIds) {
    const message = await ctx.db.messages.get(id);
    if (message && !message.unfinished && stateOf(message, session, config) === "pending") return true;
  }
  return row.attempt !== undefined;
}

export async function deliverRow(
  ctx: Context,
  connection: Connection,
  { id, sessionId }: OutboxRow,
  last?: LastRead,
): Promise<Pass> {
  const { db } = ctx;
  const [server, session, queued, linked, atFirst] = await Promise.all([
    ctx.destination(connection),
    db.sessions.get(sessionId),
    db.outbox.get(id),
    linkOf(db, connection.destination, sessionId),
    readConfig(db),
  ]);
  if (!session || queued?.destination !== connection.destination || !(await hasWork(ctx, session, queued, atFirst))) {
    await db.outbox.delete(id);
    return MOVED;
  }
  let appending = false;
  try {
    const known = linked ?? newLink(ctx, connection.destination, session, await server.open(memoryName(session, 1)));
    const fresh =
      last &&
      last.at > ctx.now() - FRESH_MS &&
      same(last.link, known) &&
      known.unclaimed.length === 0 &&
      !queued.attempt;
    const { link, rows, at: readAt } = fresh ? last : await readBack(ctx, server, session, known);
    const live = new Set(rows.flatMap((held) => held.marks));
    const row = fresh ? queued : await db.outbox.get(id);
    if (!row) return MOVED;
    if (isHeldUp(link)) return { outcome: "waiting", until: ctx.now() + HELD_UP_MS };
    const landed = row.attempt?.parts.some((part) => live.has(part.mark));
    // Only a read that began after the wait shows that the request is lost.
    if (row.attempt && !landed && readAt < row.attempt.openUntil)
      return { outcome: "waiting", until: row.attempt.openUntil };
    if (row.messageIds.length === 0) {
      await db.outbox.delete(id);
      return MOVED;
    }

    const wanted = landed ? [] : await unsent(ctx, session, row.messageIds.slice(0, row.take), last?.forms);
    if (await adoptTwins(ctx, link, wanted)) return MOVED;
    const missing = wanted
      .map((m) => ({ ...m, parts: m.parts.filter((part) => !live.has(part.mark)) }))
      .filter((m) => m.parts.length > 0);
    const config = await readConfig(db);
    if (config.settings.paused || config.connection?.destination !== connection.destination) return MOVED;
    if (!landed && wanted.length === 0) return MOVED;
    let forms: Promise<Forms | undefined> | undefined;
    if (missing.length > 0) {
      const parts = missing.flatMap((message) =>
        message.parts.map(({ mark, digest }) => ({ messageId: message.id, mark, digest })),
      );
      if (
        !(await db.outbox.update(id, {
          attempt: { openUntil: ctx.now() + config.settings.delays.resendWaitMs, parts },
        }))
      )
        return MOVED;
      appending = true;
      const appended = server.append(link.memory, missing, session.directory);
      // If this fails, the next pass does the same work and reports it.
      forms = formsOfNext(ctx, session).catch(() => undefined);
      const held = await appended;
      appending = false;
      // Something else has landed too, so the next pass looks before anything is committed.
      if (held > rows.length + missing.length) return MOVED;
    }
    const reading = { ...(await commitAndReadBack(ctx, server, session, link)), forms: await forms };
    const after = await db.outbox.get(id);
    const moved =
      !after || (landed || missing.length > 0 ? !after.attempt : after.messageIds.length < row.messageIds.length);
    return moved ? { outcome: "moved", reading } : { outcome: "unproven" };
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    // These answers say that nothing was stored, so there is nothing to wait for.
    if (appending && failedAs(error, "rejected", "busy", "auth")) await db.outbox.update(id, { attempt: undefined });
    return { outcome: "failed", failure: error, appending };
  }
}
