// Compares everything that a server has for a session with our receipts.

import { RequestFailure } from "../connection/failure";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { isWithheldByUser } from "../privacy/local";
import { formatOfPartKey } from "../sources/registry";
import { messagesOf } from "../store/core/message-ranges";
import { readConfig } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import { getTombstone } from "../store/core/tombstones";
import { commitsOf, removeCommits } from "../store/delivery/commits";
import { linkOf, saveLink } from "../store/delivery/links";
import { unblock } from "../store/delivery/outbox";
import type { SessionId } from "../transcript/ids";
import type { Message, Receipt } from "../transcript/message";
import type { Session } from "../transcript/session";
import { withdrawalBlockerOf } from "../withdrawal/model/withdrawal";
import { applyNewWithdrawal, readWithdrawal } from "./apply-withdrawals";
import { type DeliveryContext, requireConnection } from "./context";
import { existsAfter, readGenerations } from "./generations";
import {
  foreignRowKey,
  isMismatched,
  type Link,
  linkBlockerOf,
  memorySessionName,
  partIdOf,
  type Verification,
} from "./model/link";
import { allRows, archivedPartsIn, archivedRows, type MemorySessionRead, newLink, recordReads } from "./prove";

const NAMED_IN_LOG = 20;

function report(link: Link, found: Verification, pending: number): LogEntry {
  const { sessionId, memory } = link;
  const lists = { missing: found.missing, doubled: found.doubled, foreign: found.foreign.map((row) => row.id) };
  if (!isMismatched(link)) {
    const message = `Verified: ${plural(found.archived, "message")} in ${memory.id}${pending > 0 ? `, and ${pending} pending` : ""}`;
    return { code: "verify.ok", sessionId, message };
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

/** Two installs with different masking rules give the same part two different keys. */
const provesTwice = (parts: Receipt["parts"]): boolean =>
  new Set(parts.map(({ mark: partKey, digest }) => `${partIdOf(partKey)} ${digest}`)).size < parts.length;

/** Deletes the commits whose archives are gone, or now belong to a recreated session with the same name. */
async function dropLostCommits({ db }: DeliveryContext, known: Link, reads: MemorySessionRead[]): Promise<void> {
  const lasting = reads.filter(({ memory, born }) => memory.id !== known.memory.id || born === (known.born ?? born));
  const exists = new Set(
    lasting.flatMap(({ memory, archives }) => archives.map(({ number }) => `${memory.id}/${number}`)),
  );
  const commits = await commitsOf(db, known.destination, known.sessionId);
  await removeCommits(
    db,
    commits.filter((commit) => !exists.has(`${commit.memory.id}/${commit.archive}`)),
  );
}

/**
 * Reads every archive, and revokes the receipts that none of them supports. The caller must have the session's lock.
 */
export async function audit(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  atEngine: number | null,
): Promise<Link> {
  const { db } = ctx;
  const [link, reads] = await readGenerations(server, session, known);
  const [messages, config, tombstone] = await Promise.all([
    messagesOf(db, session.id),
    readConfig(db),
    getTombstone(db, session.id),
  ]);
  const partsOf = (message: Message): Receipt["parts"] => message.receipts[link.destination]?.parts ?? [];
  const archivedParts = archivedPartsIn(reads);
  const inArchives = reads.flatMap(archivedRows);
  const archived = new Set([
    ...archivedParts.map((item) => item.mark),
    ...inArchives.map((row) => foreignRowKey(row.rowId)),
  ]);
  const receipted = new Set(messages.flatMap(partsOf).map((part) => part.mark));
  const revoked = new Map<string, Set<string>>();
  const proven = new Set(archivedParts.map((item) => item.messageId));
  const doubled = new Set<string>();
  for (const message of messages) {
    const [kept, gone] = [true, false].map((isThere) =>
      partsOf(message).filter(({ mark: partKey }) => archived.has(partKey) === isThere),
    );
    if (gone?.length) revoked.set(message.id, new Set(gone.map((part) => part.mark)));
    if (kept?.length) proven.add(message.id);
    if (kept && provesTwice(kept)) doubled.add(message.id);
  }
  const rows = reads.flatMap(allRows);
  const seen = new Set<string>();
  for (const { messageId, marks: partKeys } of rows)
    if (messageId && partKeys.filter((partKey) => seen.size === seen.add(partKey).size).length > 0)
      doubled.add(messageId);
  const ids = new Set([...messages.map((message) => message.id), ...(tombstone?.messageIds ?? [])]);
  // Another browser may be ahead of us, so an unknown message id is foreign only if an engine of its format lacks it
  // too.
  const wasRead = (partKey: string): boolean =>
    (formatOfPartKey(partKey) ?? session.read?.format) === session.read?.format;
  const foreign = rows.filter(({ rowId, messageId, marks: partKeys }) =>
    messageId
      ? atEngine !== null && !ids.has(messageId) && partKeys.every(wasRead)
      : !receipted.has(foreignRowKey(rowId)),
  );
  const wasMissing = new Set(link.verified?.missing);
  const isMissing = ({ id, state }: Message): boolean =>
    revoked.has(id) || (wasMissing.has(id) && state !== "committed");
  const verified: Verification = {
    at: ctx.now(),
    atEngine,
    archived: proven.size,
    missing: messages
      .filter((message) => isMissing(message) && !isWithheldByUser(message, session, config))
      .map(({ id }) => id),
    doubled: [...doubled],
    foreign: foreign.map((row) => ({ id: row.messageId ?? row.rowId, excerpt: row.excerpt })),
  };

  await dropLostCommits(ctx, known, reads);
  const rowIds = new Set(rows.map((row) => row.rowId));
  const foreignRowIds = link.strangers.filter((id) => rowIds.has(id));
  const fresh = { ...link, archives: 0, born: undefined, unclaimed: [], strangers: foreignRowIds, verified };
  const unproven = archivedParts.filter((item) => !receipted.has(item.mark));
  let { link: stored, twice } = await recordReads(ctx, server, fresh, reads, unproven, revoked);
  if (stored.verified && twice.some((id) => !doubled.has(id)))
    stored = await saveLink(
      db,
      {
        ...stored,
        verified: { ...stored.verified, doubled: [...new Set([...doubled, ...twice])] },
      },
      ctx.now(),
    );
  if (linkBlockerOf(known) && !linkBlockerOf(stored)) await unblock(db, session.id);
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
  const name = memorySessionName(session, 1);
  if (!(await server.find(name)) && !(await existsAfter(server, session, 1))) return undefined;
  return audit(ctx, server, session, newLink(ctx, destination, session, await server.locate(name)), atEngine);
}

/** Resolves with the session's link, if the server has ever had the session. Throws if it could not be verified. */
export async function verifySession(
  ctx: DeliveryContext,
  id: SessionId,
  withEngine: boolean,
): Promise<Link | undefined> {
  const { db } = ctx;
  const connection = await requireConnection(ctx);
  const engineRead = withEngine ? ctx.readWhole(id) : undefined;
  const atEngine = await engineRead?.catch((error: unknown) => {
    if (!(error instanceof RequestFailure)) throw error;
    ctx.log({ code: "read.failed", sessionId: id, message: `Verifying without the agent: ${error.message}` });
  });
  let archivedParts: string | undefined;
  try {
    return await ctx.lock(id, async () => {
      const [server, session] = await Promise.all([ctx.destination(connection), getSession(db, id)]);
      if (!session) return undefined;
      const withdrawal = await readWithdrawal(server, id);
      const current =
        ((await applyNewWithdrawal(ctx, connection.destination, session, withdrawal)) && (await getSession(db, id))) ||
        session;
      archivedParts = withdrawalBlockerOf(session, withdrawal);
      if (archivedParts) throw new RequestFailure("busy", `It cannot be verified while ${archivedParts}.`);
      const link = await auditIfThere(ctx, server, connection.destination, current, atEngine ?? null);
      const message = `Verified: the memory server has nothing of this session, and ${current.counts.pending} pending`;
      if (!link && current.counts.pending > 0) ctx.log({ code: "verify.ok", sessionId: id, message });
      return link;
    });
  } catch (error) {
    if (error instanceof RequestFailure && !archivedParts)
      ctx.log({ code: "verify.failed", sessionId: id, message: `Could not verify: ${error.message}` });
    throw error;
  }
}
