// Compares everything that a server holds for a session with our receipts.

import {
  holdUpOf,
  isMismatched,
  type Link,
  markOfStranger,
  memoryName,
  partIdOf,
  type Verification,
} from "../alignment/link";
import { heldBy } from "../alignment/withdrawal";
import { RequestFailure } from "../connection/failure";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { isWithheld } from "../privacy/local";
import { formatOfMark } from "../sources/registry";
import { commitsOf, removeCommits } from "../store/commits";
import { linkOf, saveLink } from "../store/links";
import { messagesOf } from "../store/messages";
import { readConfig } from "../store/meta";
import { unblock } from "../store/outbox";
import { getSession } from "../store/sessions";
import { getTombstone } from "../store/tombstones";
import type { SessionId } from "../transcript/ids";
import type { Message, Receipt, Session } from "../transcript/records";
import { connected, type DeliveryContext } from "./context";
import { existsAfter, readGenerations } from "./generations";
import { heed, readNoteOn } from "./heed";
import { allRows, archivedRows, marksIn, newLink, type Reading, takeReadings } from "./prove";

const NAMED_IN_LOG = 20;

function report(link: Link, found: Verification, pending: number): LogEntry {
  const { sessionId, memory } = link;
  const lists = { missing: found.missing, doubled: found.doubled, foreign: found.foreign.map((row) => row.id) };
  if (!isMismatched(link)) {
    const message = `Verified: ${plural(found.archived, "message")} in ${memory.id}${pending > 0 ? `, and ${pending} pending` : ""}`;
    return { code: "verify.ok", sessionId, message, fold: "" };
  }
  const wrong = Object.entries(lists).filter(([, ids]) => ids.length > 0);
  return {
    code: "verify.mismatch",
    sessionId,
    messageId: found.missing[0] ?? found.doubled[0],
    message: `${memory.id} does not match: ${wrong.map(([kind, ids]) => `${ids.length} ${kind}`).join(", ") || "its delivery is held up"}`,
    details: Object.fromEntries(wrong.map(([kind, ids]) => [kind, ids.slice(0, NAMED_IN_LOG)])),
  };
}

/** Two installs with other rules give one part two marks. */
const provesTwice = (parts: Receipt["parts"]): boolean =>
  new Set(parts.map(({ mark, digest }) => `${partIdOf(mark)} ${digest}`)).size < parts.length;

/** Forgets the commits whose archives are gone, or are now those of a new session under the old name. */
async function dropLostCommits({ db }: DeliveryContext, known: Link, readings: Reading[]): Promise<void> {
  const lasting = readings.filter(({ memory, born }) => memory.id !== known.memory.id || born === (known.born ?? born));
  const exists = new Set(
    lasting.flatMap(({ memory, archives }) => archives.map(({ number }) => `${memory.id}/${number}`)),
  );
  const commits = await commitsOf(db, known.destination, known.sessionId);
  await removeCommits(
    db,
    commits.filter((commit) => !exists.has(`${commit.memory.id}/${commit.archive}`)),
  );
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
  const [link, readings] = await readGenerations(server, session, known);
  const [messages, config, tombstone] = await Promise.all([
    messagesOf(db, session.id),
    readConfig(db),
    getTombstone(db, session.id),
  ]);
  const partsOf = (message: Message): Receipt["parts"] => message.receipts[link.destination]?.parts ?? [];
  const held = marksIn(readings);
  const inArchives = readings.flatMap(archivedRows);
  const archived = new Set([...held.map((item) => item.mark), ...inArchives.map((row) => markOfStranger(row.rowId))]);
  const receipted = new Set(messages.flatMap(partsOf).map((part) => part.mark));
  const revoked = new Map<string, Set<string>>();
  const proven = new Set(held.map((item) => item.messageId));
  const doubled = new Set<string>();
  for (const message of messages) {
    const [kept, gone] = [true, false].map((isThere) =>
      partsOf(message).filter(({ mark }) => archived.has(mark) === isThere),
    );
    if (gone?.length) revoked.set(message.id, new Set(gone.map((part) => part.mark)));
    if (kept?.length) proven.add(message.id);
    if (kept && provesTwice(kept)) doubled.add(message.id);
  }
  const rows = readings.flatMap(allRows);
  const seen = new Set<string>();
  for (const { messageId, marks } of rows)
    if (messageId && marks.filter((mark) => seen.size === seen.add(mark).size).length > 0) doubled.add(messageId);
  const ids = new Set([...messages.map((message) => message.id), ...(tombstone?.messageIds ?? [])]);
  // Another browser may be ahead of us, so an id that we lack is foreign only if the kind of engine that wrote it lacks it too.
  const wasRead = (mark: string): boolean => (formatOfMark(mark) ?? session.read?.format) === session.read?.format;
  const foreign = rows.filter(({ rowId, messageId, marks }) =>
    messageId
      ? atEngine !== null && !ids.has(messageId) && marks.every(wasRead)
      : !receipted.has(markOfStranger(rowId)),
  );
  const wasMissing = new Set(link.verified?.missing);
  const isMissing = ({ id, state }: Message): boolean =>
    revoked.has(id) || (wasMissing.has(id) && state !== "committed");
  const verified: Verification = {
    at: ctx.now(),
    atEngine,
    archived: proven.size,
    missing: messages
      .filter((message) => isMissing(message) && !isWithheld(message, session, config))
      .map(({ id }) => id),
    doubled: [...doubled],
    foreign: foreign.map((row) => ({ id: row.messageId ?? row.rowId, excerpt: row.excerpt })),
  };

  await dropLostCommits(ctx, known, readings);
  const rowIds = new Set(rows.map((row) => row.rowId));
  const strangers = link.strangers.filter((id) => rowIds.has(id));
  const fresh = { ...link, archives: 0, born: undefined, unclaimed: [], strangers, verified };
  const news = held.filter((item) => !receipted.has(item.mark));
  let { link: stored, twice } = await takeReadings(ctx, server, fresh, readings, news, revoked);
  if (stored.verified && twice.some((id) => !doubled.has(id)))
    stored = await saveLink(
      db,
      {
        ...stored,
        verified: { ...stored.verified, doubled: [...new Set([...doubled, ...twice])] },
      },
      ctx.now(),
    );
  if (holdUpOf(known) && !holdUpOf(stored)) await unblock(db, session.id);
  ctx.log(report(stored, stored.verified ?? verified, (await getSession(db, session.id))?.counts.pending ?? 0));
  return stored;
}

/** Audits a session unless the server has never had it. */
export async function auditIfThere(
  ctx: DeliveryContext,
  server: Destination,
  destination: string,
  session: Session,
  atEngine: number | null,
): Promise<Link | undefined> {
  const stored = await linkOf(ctx.db, destination, session.id);
  if (stored) return audit(ctx, server, session, stored, atEngine);
  const name = memoryName(session, 1);
  if (!(await server.find(name)) && !(await existsAfter(server, session, 1))) return undefined;
  return audit(ctx, server, session, newLink(ctx, destination, session, await server.locate(name)), atEngine);
}

/** Resolves with the session's link, if the server has ever had it. Throws what stopped it. */
export async function verifySession(
  ctx: DeliveryContext,
  id: SessionId,
  withEngine: boolean,
): Promise<Link | undefined> {
  const { db } = ctx;
  const connection = await connected(ctx);
  const reading = withEngine ? ctx.readWhole(id) : undefined;
  const atEngine = await reading?.catch((error: unknown) => {
    if (!(error instanceof RequestFailure)) throw error;
    ctx.log({ code: "read.failed", sessionId: id, message: `Verifying without the engine: ${error.message}` });
  });
  let held: string | undefined;
  try {
    return await ctx.lock(id, async () => {
      const [server, session] = await Promise.all([ctx.destination(connection), getSession(db, id)]);
      if (!session) return undefined;
      const note = await readNoteOn(server, id);
      const present =
        ((await heed(ctx, connection.destination, session, note)) && (await getSession(db, id))) || session;
      held = heldBy(session, note);
      if (held) throw new RequestFailure("busy", `It cannot be verified while ${held}.`);
      const link = await auditIfThere(ctx, server, connection.destination, present, atEngine ?? null);
      const message = `Verified: the memory server has nothing of this session, and ${present.counts.pending} pending`;
      if (!link && present.counts.pending > 0) ctx.log({ code: "verify.ok", sessionId: id, message, fold: "" });
      return link;
    });
  } catch (error) {
    if (error instanceof RequestFailure && !held)
      ctx.log({ code: "verify.failed", sessionId: id, message: `Could not verify: ${error.message}` });
    throw error;
  }
}
