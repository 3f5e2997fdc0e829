// A full read of what the server holds for a session, and the way on from a lost or spoiled one.
import type { Link } from "../alignment/link";
import type { Destination, HeldRow } from "../destinations/destination";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { isSpoiled, liveRows, marksIn, nextName, takeReadings } from "./prove";
import { audit, repair } from "./verify";

interface Read {
  link: Link;
  rows: HeldRow[];
  /** When the read began. */
  at: number;
}

/** Writes the receipts that the server's archives prove, and resolves with the rows in its live file. */
export async function readBack(ctx: DeliveryContext, server: Destination, session: Session, link: Link): Promise<Read> {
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
    message: `${next.memory.id} ${holdings.live === "torn" ? "is damaged on the server" : "got a batch twice"}; continuing in ${memory.id}`,
  });
  return readBack(ctx, server, session, { ...next, memory, earlier: [...next.earlier, next.memory], archives: 0 });
}
