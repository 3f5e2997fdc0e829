// Compares everything that a server holds for a session with our receipts.

import { type Link, memoryName, type Verification, withMismatch } from "../alignment/link";
import { RequestFailure } from "../connection/failure";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { isIncidental, localReason, reasonsFor } from "../privacy/local";
import { formatOfMark } from "../sources/registry";
import { commitsOf, removeCommits } from "../store/commits";
import { edit, transact, within } from "../store/edit";
import { linkOf, saveLink } from "../store/links";
import { messagesOf } from "../store/messages";
import { readConfig } from "../store/meta";
import { unqueue } from "../store/outbox";
import { getSession } from "../store/sessions";
import { getTombstone } from "../store/tombstones";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { flush } from "./flush";
import { allRows, isSpoiled, marksIn, newLink, nextName, type Reading, takeReadings } from "./prove";

const NAMED_IN_LOG = 20;

function report(link: Link, found: Verification, pending: number): LogEntry {
  const { sessionId, memory } = link;
  const lists = { missing: found.missing, doubled: found.doubled, foreign: found.foreign.map((row) => row.id) };
  if (!withMismatch(link).mismatch) {
    const message = `Verified: ${plural(found.archived, "message")} in ${memory.id}${pending > 0 ? `, and ${pending} pending` : ""}`;
    return { code: "verify.ok", sessionId, message, fold: "" };
  }
  const wrong = Object.entries(lists).filter(([, ids]) => ids.length > 0);
  return {
    code: "verify.mismatch",
    sessionId,
    messageId: found.missing[0] ?? found.doubled[0],
    message: `${memory.id} does not match: ${wrong.map(([kind, ids]) => `${ids.length} ${kind}`).join(", ")}`,
    details: Object.fromEntries(wrong.map(([kind, ids]) => [kind, ids.slice(0, NAMED_IN_LOG)])),
  };
}

/** Reads every archive. Receipts that none bears out are withdrawn. The caller holds the session's lock. */
export async function audit(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  atEngine: number | null,
): Promise<Link> {
  const { db } = ctx;
  const readings: Reading[] = [];
  const read = async (memory: Link["memory"]): Promise<void> =>
    void readings.push({ memory, live: [], archives: [], highest: 0, ...(await server.read(memory, 0)) });
  for (const memory of [...known.earlier, known.memory]) await read(memory);
  let link = known;
  while (readings.slice(-1).some(isSpoiled)) {
    const memory = await server.find(nextName(session, link));
    if (!memory) break;
    link = { ...link, memory, earlier: [...link.earlier, link.memory] };
    await read(memory);
  }

  const held = marksIn(readings);
  const archived = new Set(held.map((item) => item.mark));
  const messages = await messagesOf(db, session.id);
  const receipted = new Set<string>();
  const revoked = new Map<string, Set<string>>();
  for (const message of messages) {
    const marks = (message.receipts[link.destination]?.parts ?? []).map((part) => part.mark);
    for (const mark of marks) receipted.add(mark);
    const gone = marks.filter((mark) => !archived.has(mark));
    if (gone.length > 0) revoked.set(message.id, new Set(gone));
  }
  const rows = readings.flatMap(allRows);
  const seen = new Set<string>();
  const doubled = rows.flatMap(({ messageId, marks }) =>
    messageId && marks.filter((mark) => seen.size === seen.add(mark).size).length > 0 ? messageId : [],
  );
  const forgotten = (await getTombstone(db, session.id))?.messageIds ?? [];
  const ids = new Set([...messages.map((message) => message.id), ...forgotten]);
  // Another browser may be ahead of us, so an id that we lack is foreign only if the kind of engine that wrote it lacks it too.
  const wasRead = (mark: string): boolean => (formatOfMark(mark) ?? session.read?.format) === session.read?.format;
  const foreign = rows.filter(
    ({ messageId, marks }) => !messageId || (atEngine !== null && !ids.has(messageId) && marks.every(wasRead)),
  );
  const stillMissing = new Set(link.verified?.missing);
  const verified: Verification = {
    at: ctx.now(),
    atEngine: atEngine ?? link.verified?.atEngine ?? null,
    archived: new Set(held.map((item) => item.messageId)).size,
    missing: messages
      .filter((m) => revoked.has(m.id) || (stillMissing.has(m.id) && m.state !== "committed"))
      .map((m) => m.id),
    doubled: [...new Set(doubled)],
    foreign: foreign.map((row) => ({ id: row.messageId ?? row.rowId, excerpt: row.excerpt })),
  };

  const exists = new Set(
    readings.flatMap(({ memory, archives }) => archives.map(({ number }) => `${memory.id}/${number}`)),
  );
  const lost = (await commitsOf(db, link.destination, session.id)).filter(
    (commit) => !exists.has(`${commit.memory.id}/${commit.archive}`),
  );
  await removeCommits(db, lost);
  const rowIds = new Set(rows.map((row) => row.rowId));
  const fresh = {
    ...link,
    archives: 0,
    unclaimed: [],
    strangers: link.strangers.filter((id) => rowIds.has(id)),
    verified,
  };
  const stored = await takeReadings(
    ctx,
    fresh,
    readings,
    held.filter((item) => !receipted.has(item.mark)),
    revoked,
  );
  ctx.log(report(stored, verified, (await getSession(db, session.id))?.counts.pending ?? 0));
  return stored;
}

/** Resolves with the session's link, if the server has ever had it. Throws what stopped it. */
export async function verifySession(
  ctx: DeliveryContext,
  id: SessionId,
  withEngine: boolean,
): Promise<Link | undefined> {
  const { db } = ctx;
  const { connection } = await readConfig(db);
  if (!connection) throw new Error("No memory server is connected.");
  const reading = withEngine ? ctx.readWhole(id) : undefined;
  const atEngine = await reading?.catch((error: unknown) => {
    if (!(error instanceof RequestFailure)) throw error;
    ctx.log({ code: "read.failed", sessionId: id, message: `Verifying without the engine: ${error.message}` });
  });
  try {
    return await ctx.lock(id, async () => {
      const [server, session, stored] = await Promise.all([
        ctx.destination(connection),
        getSession(db, id),
        linkOf(db, connection.destination, id),
      ]);
      if (!session) throw new Error("This session is not recorded.");
      const memory = stored?.memory ?? (await server.find(memoryName(session, 1)));
      if (memory)
        return audit(
          ctx,
          server,
          session,
          stored ?? newLink(ctx, connection.destination, session, memory),
          atEngine ?? null,
        );
      const message = `Verified: the memory server has nothing of this session, and ${session.counts.pending} pending`;
      if (session.counts.pending > 0) ctx.log({ code: "verify.ok", sessionId: id, message, fold: "" });
      return undefined;
    });
  } catch (error) {
    if (error instanceof RequestFailure)
      ctx.log({ code: "verify.failed", sessionId: id, message: `Could not verify: ${error.message}` });
    throw error;
  }
}

/** Queues what the last verification found missing, in order with whatever else is pending. */
export async function repair(ctx: DeliveryContext, { destination, sessionId }: Link): Promise<void> {
  const { db } = ctx;
  await transact(db, async () => {
    const link = await linkOf(db, destination, sessionId);
    if (link?.verified?.missing.length) {
      await edit(db, within(sessionId, link.verified.missing), ctx.now(), (draft) => {
        const session = draft.sessions.get(sessionId);
        for (const entry of draft.entries.values()) {
          if (!session || !isIncidental(localReason(entry.message, session, draft.config))) continue;
          entry.message.choice = reasonsFor(entry.message, session, draft.config);
          entry.changed = "row";
        }
      });
      await saveLink(db, { ...link, verified: { ...link.verified, missing: [] } });
      await unqueue(db, sessionId);
    }
    await flush(ctx, [sessionId], "repair");
  });
}
