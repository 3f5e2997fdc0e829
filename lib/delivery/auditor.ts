// Verifies sessions in the background: all of them when the user asks, those that another install has withdrawn, and a
// few recent ones periodically.

import { RequestFailure } from "../connection/failure";
import { NEVER } from "../jobs/loop";
import {
  changeMeta,
  deleteMeta,
  getMeta,
  readConfig,
  readMemoryStatus,
  setMeta,
  type VerifyJob,
} from "../store/core/meta";
import { countSessions, getSession, idsActiveBetween, sessionIdsAfter } from "../store/core/sessions";
import { linksTo } from "../store/delivery/links";
import type { SessionId } from "../transcript/ids";
import type { DeliveryContext } from "./context";
import type { Link } from "./model/link";
import { verifySession } from "./verify";

const RECENT = { sessions: 50, withinMs: 14 * 86_400_000 };
/** A periodic round stops when it reaches either limit. */
const BUDGET = { sessions: 3, archives: 100 };

const PAGE = 100;

export async function startVerifyAll({ db }: DeliveryContext, withEngine: boolean): Promise<void> {
  const [total, waiting] = await Promise.all([countSessions(db), sessionIdsAfter(db, "", PAGE)]);
  const rest = { later: total - waiting.length, after: waiting.at(-1) };
  await setMeta(db, "verify", { total, waiting, ...rest, withoutEngine: !withEngine, mismatched: 0, failed: 0 });
}

export function cancelVerifyAll({ db }: DeliveryContext): Promise<void> {
  return deleteMeta(db, "verify");
}

async function tryVerify(
  ctx: DeliveryContext,
  id: SessionId,
  withEngine: boolean,
): Promise<Link | "failed" | undefined> {
  try {
    return (await getSession(ctx.db, id)) && (await ctx.keepAwake(() => verifySession(ctx, id, withEngine)));
  } catch (error) {
    if (error instanceof RequestFailure || !(await readConfig(ctx.db)).connection) return "failed";
    throw error;
  }
}

async function verifyNextOfAll(
  ctx: DeliveryContext,
  id: SessionId,
  { waiting, later = 0, after, withoutEngine }: VerifyJob,
): Promise<void> {
  const { db } = ctx;
  const result = await tryVerify(ctx, id, !withoutEngine);
  const page =
    waiting.length === 1 && later > 0 && after ? await sessionIdsAfter(db, after, Math.min(PAGE, later)) : undefined;
  await changeMeta(db, "verify", (job) => {
    // The user may have cancelled or restarted "Verify all" meanwhile.
    if (job?.waiting[0] !== id) return undefined;
    if (result === "failed") job.failed++;
    else if (result?.mismatch) job.mismatched++;
    if (!page) return { ...job, waiting: job.waiting.slice(1) };
    return { ...job, waiting: page, later: page.length > 0 ? later - page.length : 0, after: page.at(-1) };
  });
}

async function verifyRecent(ctx: DeliveryContext, destination: string): Promise<void> {
  const { db } = ctx;
  const ids = await idsActiveBetween(db, ctx.now() - RECENT.withinMs, NEVER);
  const links = await linksTo(db, destination, ids.slice(0, RECENT.sessions));
  links.sort((a, b) => (a.verified?.at ?? 0) - (b.verified?.at ?? 0));
  let archives = 0;
  for (const link of links.slice(0, BUDGET.sessions)) {
    if (archives >= BUDGET.archives) break;
    archives += link.archives;
    await tryVerify(ctx, link.sessionId, false);
  }
}

/** Verifying a session also applies its withdrawal. If that fails, the next health check lists the session again. */
async function verifyWithdrawn(ctx: DeliveryContext, id: SessionId): Promise<void> {
  const hasFailed = (await tryVerify(ctx, id, false)) === "failed";
  await changeMeta(
    ctx.db,
    "withdrawn",
    (withdrawn) =>
      withdrawn && {
        hash: hasFailed ? "" : withdrawn.hash,
        unheeded: withdrawn.unheeded.filter((other) => other !== id),
      },
  );
}

export async function auditStep(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const [unheeded] = (await getMeta(db, "withdrawn"))?.unheeded ?? [];
  if (unheeded) return verifyWithdrawn(ctx, unheeded).then(() => 0);
  const job = await getMeta(db, "verify");
  if (job?.waiting[0]) {
    await verifyNextOfAll(ctx, job.waiting[0], job);
    return 0;
  }
  const auditedAt = await getMeta(db, "auditedAt");
  if (auditedAt !== undefined && auditedAt + settings.delays.auditMs > ctx.now())
    return auditedAt + settings.delays.auditMs;
  await setMeta(db, "auditedAt", ctx.now());
  if (auditedAt !== undefined) await verifyRecent(ctx, connection.destination);
  return 0;
}
