// Deleting sessions: by the retention limits, or on the user's word.

import { memoryName } from "../core/delivery";
import type { SessionId } from "../core/ids";
import { basisOf } from "../core/message-state";
import { plural } from "../core/plural";
import type { Session } from "../core/records";
import { chooseToPrune, type Family, hasLimits, isProtected, lastActive } from "../core/retention";
import type { Connection } from "../core/settings";
import { transact } from "../store/edit";
import { forget } from "../store/forget";
import { deleteLogsOf } from "../store/logs";
import { getMeta, readConfig, setMeta } from "../store/meta";
import { familyOf } from "../store/reads";
import { type Context, NEVER } from "./context";

const PRUNE_EVERY_MS = 3_600_000;
/** A restore that has not finished by then has been given up. */
const RESTORE_MS = 86_400_000;

/** Resolves with how many sessions went: none if the family has changed since it was chosen. */
function prune({ db, now }: Context, chosen: Family): Promise<number> {
  return transact(db, async () => {
    const family = (await db.sessions.bulkGet(await familyOf(db, chosen[0].id))).filter((session) => !!session);
    const [config, restoreBegan = 0] = await Promise.all([readConfig(db), getMeta(db, "restoreBegan")]);
    // Counts cannot be trusted while they are catching up with the settings, or with a restore.
    if (restoreBegan > now() - RESTORE_MS || family.some((session) => session.basis !== basisOf(session, config)))
      return 0;
    if (family.some(isProtected) || lastActive(family) > lastActive(chosen)) return 0;
    for (const { id } of family) await forget(db, id, 0, false);
    return family.length;
  });
}

/** Applies the limits every hour, and at once when they change. */
export async function retentionStep(ctx: Context): Promise<number> {
  const { db } = ctx;
  const readLimits = async (): Promise<string> => {
    const { keepDays, keepSessions } = (await readConfig(db)).settings;
    return `${keepDays} ${keepSessions}`;
  };
  const [{ settings }, limits, last] = await Promise.all([readConfig(db), readLimits(), getMeta(db, "pruned")]);
  if (!hasLimits(settings)) return NEVER;
  if (last?.limits === limits && last.at + PRUNE_EVERY_MS > ctx.now()) return last.at + PRUNE_EVERY_MS;
  let pruned = 0;
  for (const family of chooseToPrune(await db.sessions.toArray(), settings, ctx.now())) {
    // The user may have thought better of it.
    if ((await readLimits()) !== limits) break;
    pruned += await ctx.awake(() => prune(ctx, family));
  }
  if (pruned > 0)
    ctx.log({
      code: "retention.pruned",
      message: `The retention limits removed ${plural(pruned, "session")} from this browser`,
    });
  await setMeta(db, "pruned", { at: ctx.now(), limits });
  return 0;
}

/** Goes by name, since an earlier install may have delivered it. */
async function removeFromServer(ctx: Context, connection: Connection, session: Session): Promise<void> {
  const server = await ctx.destination(connection);
  const known = (await ctx.db.links.get([connection.destination, session.id]))?.earlier.length ?? 0;
  for (let generation = 1; ; generation++) {
    const memory = await server.find(memoryName(session, generation));
    if (memory) await server.remove(memory);
    else if (generation > known) return;
  }
}

/** Takes its subagents too. A session that the server fails to delete stays here, so that the user can try again. */
export async function deleteSession(ctx: Context, id: SessionId, onServer: boolean): Promise<void> {
  const { db } = ctx;
  const { connection } = await readConfig(db);
  if (onServer && !connection) throw new Error("No memory server is connected.");
  const family = await familyOf(db, id);
  for (const member of family.toReversed()) {
    await ctx.lock(member, async () => {
      const session = await db.sessions.get(member);
      if (session && onServer && connection) await removeFromServer(ctx, connection, session);
      await forget(db, member, ctx.now(), onServer);
    });
  }
  await deleteLogsOf(db, new Set(family));
  const where = onServer ? "this browser and the memory server" : "this browser";
  ctx.log({
    code: "session.removed",
    message: `Deleted ${plural(family.length, "session")} from ${where}`,
    details: { sessionIds: family },
  });
}
