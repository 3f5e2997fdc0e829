// A full read of what the server holds for a session, and the way on from a lost or spoiled one.

import { holdUpOf, type Link } from "../alignment/link";
import type { Destination, HeldRow } from "../destinations/destination";
import { saveLink } from "../store/links";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { existsAfter, nextName } from "./generations";
import { isSpoiled, liveRows, marksIn, type Reading, takeReadings } from "./prove";
import { audit } from "./verify";

interface Read {
  link: Link;
  rows: HeldRow[];
  commitsItself?: boolean;
}

/** Writes the receipts that new archives prove. One that holds a part for the second time is reported by a full audit. */
export async function takeNews(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  reading: Reading,
): Promise<Link> {
  const { link, twice } = await takeReadings(ctx, server, known, [reading], marksIn([reading]));
  return twice.length > 0 ? audit(ctx, server, session, link, null) : link;
}

/** Moves on from a spoiled memory session, unless the last few that we opened were all spoiled before their first archive. */
async function moveOn(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  link: Link,
  why: string,
): Promise<Read> {
  const name = nextName(session, link);
  const opened = await server.find(name);
  const barren = opened || link.archives > 0 ? 0 : (link.barren ?? 0) + 1;
  const said = { sessionId: session.id, message: `${link.memory.id} ${why}` };
  if (holdUpOf({ ...link, barren })) {
    if (!holdUpOf(link))
      ctx.log({ ...said, code: "session.barren", message: `${said.message}, as were those before it` });
    return { link: await saveLink(ctx.db, holdUpOf(link) ? link : { ...link, barren }, ctx.now()), rows: [] };
  }
  const memory = opened ?? (await server.open(name));
  ctx.log({ ...said, code: "session.torn", message: `${said.message}; continuing in ${memory.id}` });
  const earlier = [...link.earlier, link.memory];
  return readBack(ctx, server, session, { ...link, memory, earlier, archives: 0, born: undefined, barren });
}

/** Writes the receipts that the server's archives prove, and resolves with the rows in its live file. */
export async function readBack(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
): Promise<Read> {
  const holdings = await server.read(known.memory, known.archives);
  const isRenewed = holdings?.born !== undefined && holdings.born !== (known.born ?? holdings.born);
  if (!holdings || holdings.highest < known.archives || isRenewed) {
    const isNew =
      known.archives === 0 && known.earlier.length === 0 && !holdings && !(await existsAfter(server, session, 1));
    const link = isNew ? { ...known, born: undefined } : await audit(ctx, server, session, known, null);
    // The user may have deleted it on purpose, so it is not made again without their word.
    if (holdUpOf(link) === "lost") return { link, rows: [] };
    await server.open(link.memory.id);
    return readOpened(ctx, server, session, link);
  }
  return take(ctx, server, session, known, { ...holdings, memory: known.memory });
}

async function readOpened(ctx: DeliveryContext, server: Destination, session: Session, link: Link): Promise<Read> {
  const holdings = (await server.read(link.memory, link.archives)) ?? { live: [], archives: [], highest: 0 };
  return take(ctx, server, session, link, { ...holdings, memory: link.memory });
}

async function take(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  known: Link,
  reading: Reading,
): Promise<Read> {
  const link = await takeNews(ctx, server, session, known, reading);
  if (!isSpoiled(reading)) return { link, rows: liveRows(reading), commitsItself: reading.commitsItself };
  // An audit on the way may have moved on already.
  if (link.memory.id !== known.memory.id) return readBack(ctx, server, session, link);
  return moveOn(ctx, server, session, link, reading.live === "torn" ? "is damaged on the server" : "got a batch twice");
}
