// Reads what the server has for a session, and handles a memory session that was lost or corrupted.

import type { Destination, ServerRow } from "../destinations/destination";
import { saveLink } from "../store/delivery/links";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import { existsAfter, nextName } from "./generations";
import { type Link, linkBlockerOf } from "./model/link";
import { archivedPartsIn, isCorrupt, liveRows, type MemorySessionRead, recordReads } from "./prove";
import { audit } from "./verify";

interface ReadBack {
  link: Link;
  rows: ServerRow[];
  commitsItself?: boolean;
}

/** Writes the receipts that new archives prove. If a part is now archived twice, a full audit reports it. */
export async function recordNewArchives(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  sessionRead: MemorySessionRead,
): Promise<Link> {
  const { link, twice } = await recordReads(ctx, server, known, [sessionRead], archivedPartsIn([sessionRead]));
  return twice.length > 0 ? audit(ctx, server, session, link, null) : link;
}

/** Leaves a corrupt memory session for a new one, unless the last few were all corrupted before their first archive. */
async function continueInNextGeneration(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  link: Link,
  why: string,
): Promise<ReadBack> {
  const name = nextName(session, link);
  const opened = await server.find(name);
  const consecutiveFailures = opened || link.archives > 0 ? 0 : (link.barren ?? 0) + 1;
  const entry = { sessionId: session.id, message: `${link.memory.id} ${why}` };
  if (linkBlockerOf({ ...link, barren: consecutiveFailures })) {
    if (!linkBlockerOf(link))
      ctx.log({ ...entry, code: "session.barren", message: `${entry.message}, as were those before it` });
    return {
      link: await saveLink(ctx.db, linkBlockerOf(link) ? link : { ...link, barren: consecutiveFailures }, ctx.now()),
      rows: [],
    };
  }
  const memory = opened ?? (await server.open(name));
  ctx.log({ ...entry, code: "session.torn", message: `${entry.message}; continuing in ${memory.id}` });
  const earlier = [...link.earlier, link.memory];
  return readBack(ctx, server, session, {
    ...link,
    memory,
    earlier,
    archives: 0,
    born: undefined,
    barren: consecutiveFailures,
  });
}

/** Writes receipts for the session's archived parts, and returns the rows that the server has not archived yet. */
export async function readBack(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
): Promise<ReadBack> {
  const contents = await server.read(known.memory, known.archives);
  const wasRecreated = contents?.born !== undefined && contents.born !== (known.born ?? contents.born);
  if (!contents || contents.highest < known.archives || wasRecreated) {
    const isNew =
      known.archives === 0 && known.earlier.length === 0 && !contents && !(await existsAfter(server, session, 1));
    const link = isNew ? { ...known, born: undefined } : await audit(ctx, server, session, known, null);
    // The user may have deleted the memory session on purpose, so it is not recreated until they ask.
    if (linkBlockerOf(link) === "lost") return { link, rows: [] };
    await server.open(link.memory.id);
    return readOpened(ctx, server, session, link);
  }
  return recordAndCheck(ctx, server, session, known, { ...contents, memory: known.memory });
}

async function readOpened(ctx: DeliveryContext, server: Destination, session: Session, link: Link): Promise<ReadBack> {
  const contents = (await server.read(link.memory, link.archives)) ?? { live: [], archives: [], highest: 0 };
  return recordAndCheck(ctx, server, session, link, { ...contents, memory: link.memory });
}

async function recordAndCheck(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  sessionRead: MemorySessionRead,
): Promise<ReadBack> {
  const link = await recordNewArchives(ctx, server, session, known, sessionRead);
  if (!isCorrupt(sessionRead)) return { link, rows: liveRows(sessionRead), commitsItself: sessionRead.commitsItself };
  // An audit during this read may already have switched to the next generation.
  if (link.memory.id !== known.memory.id) return readBack(ctx, server, session, link);
  return continueInNextGeneration(
    ctx,
    server,
    session,
    link,
    sessionRead.live === "torn" ? "is damaged on the server" : "got a batch twice",
  );
}
