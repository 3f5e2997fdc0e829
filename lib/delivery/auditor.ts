// Verification that runs in the background: of all sessions when asked, and of a few recent ones now and then.
import type { Link } from "../alignment/link";
import { RequestFailure } from "../connection/failure";
import { type Context, NEVER } from "../loops/context";
import { getMeta, readConfig, readMemoryStatus, setMeta } from "../store/meta";
import type { SessionId } from "../transcript/ids";
import { verifySession } from "./verify";

const RECENT = { sessions: 50, withinMs: 14 * 86_400_000 };
/** A round stops at the first of these that it reaches. */
const BUDGET = { sessions: 3, archives: 100 };

export async function startVerifyAll({ db }: Context): Promise<void> {
  const waiting = await db.sessions.orderBy("activeAt").reverse().primaryKeys();
  await setMeta(db, "verify", { total: waiting.length, waiting, mismatched: 0, failed: 0 });
}

export function cancelVerifyAll({ db }: Context): Promise<void> {
  return db.meta.delete("verify");
}

async function attempt(ctx: Context, id: SessionId, withEngine: boolean): Promise<Link | "failed" | undefined> {
  try {
    return (await ctx.db.sessions.get(id)) && (await ctx.awake(() => verifySession(ctx, id, withEngine)));
  } catch (error) {
    if (error instanceof RequestFailure) return "failed";
    throw error;
  }
}

async function verifyAsked(ctx: Context, id: SessionId): Promise<void> {
  const { db } = ctx;
  const result = await attempt(ctx, id, true);
  await db.transaction("rw", db.meta, async () => {
    const job = await getMeta(db, "verify");
    if (job?.waiting[0] !== id) return;
    if (result === "failed") job.failed++;
    else if (result?.mismatch) job.mismatched++;
    await setMeta(db, "verify", { ...job, waiting: job.waiting.slice(1) });
  });
}

async function verifyRecent(ctx: Context, destination: string): Promise<void> {
  const { db } = ctx;
  const ids = await db.sessions
    .where("activeAt")
    .above(ctx.now() - RECENT.withinMs)
    .reverse()
    .limit(RECENT.sessions)
    .primaryKeys();
  const links = (await db.links.bulkGet(ids.map((id) => [destination, id]))).filter((link) => link !== undefined);
  links.sort((a, b) => (a.verified?.at ?? 0) - (b.verified?.at ?? 0));
  let archives = 0;
  for (const link of links.slice(0, BUDGET.sessions)) {
    if (archives >= BUDGET.archives) break;
    archives += link.archives;
    await attempt(ctx, link.sessionId, false);
  }
}

export async function auditStep(ctx: Context): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const asked = (await getMeta(db, "verify"))?.waiting[0];
  if (asked) {
    await verifyAsked(ctx, asked);
    return 0;
  }
  const auditedAt = await getMeta(db, "auditedAt");
  if (auditedAt !== undefined && auditedAt + settings.delays.auditMs > ctx.now())
    return auditedAt + settings.delays.auditMs;
  await setMeta(db, "auditedAt", ctx.now());
  if (auditedAt !== undefined) await verifyRecent(ctx, connection.destination);
  return 0;
}
