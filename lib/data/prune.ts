// Removes the sessions that exceed the retention limits.

import { stateHashOf } from "../delivery/model/message-state";
import { plural } from "../format/plural";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { awaitsBackup } from "../store/backup/queue";
import { getMeta, readConfig, setMeta } from "../store/core/meta";
import { allSessions, getSessions, sessionWithSubagents } from "../store/core/sessions";
import { editTransaction } from "../store/edit/edit";
import { removeSession } from "../store/edit/remove-session";
import { deleteLogsOf } from "../store/log/logs";
import type { SessionId } from "../transcript/ids";
import { chooseToPrune, type Family, hasLimits, isProtected, lastActive } from "./model/retention";

const PRUNE_EVERY_MS = 3_600_000;
/** A restore that has not finished within this time counts as abandoned. */
const RESTORE_MS = 86_400_000;

/**
 * Resolves with the ids of the removed sessions. Removes none if the session or its subagents changed after being
 * chosen.
 */
function prune({ db, now }: JobContext, chosen: Family): Promise<SessionId[]> {
  return editTransaction(db, async () => {
    const family = await getSessions(db, await sessionWithSubagents(db, chosen[0].id));
    const [config, restoreBegan = 0] = await Promise.all([readConfig(db), getMeta(db, "restoreBegan")]);
    // Counts are unreliable until they have been updated for a change of settings, or while a restore is running.
    if (restoreBegan > now() - RESTORE_MS || family.some((session) => session.basis !== stateHashOf(session, config)))
      return [];
    if (family.some(isProtected) || lastActive(family) > lastActive(chosen)) return [];
    const ids = family.map(({ id }) => id);
    if (await awaitsBackup(db, ids)) return [];
    for (const id of ids) await removeSession(db, id, { by: "retention" }, now());
    return ids;
  });
}

/** Applies the limits every hour, and at once when they change. */
export async function retentionStep(ctx: JobContext): Promise<number> {
  const { db } = ctx;
  const readLimits = async (): Promise<string> => {
    const { keepDays, keepSessions } = (await readConfig(db)).settings;
    return `${keepDays} ${keepSessions}`;
  };
  const [{ settings }, limits, last] = await Promise.all([readConfig(db), readLimits(), getMeta(db, "pruned")]);
  if (!hasLimits(settings)) return NEVER;
  if (last?.limits === limits && last.at + PRUNE_EVERY_MS > ctx.now()) return last.at + PRUNE_EVERY_MS;
  let pruned = 0;
  for (const family of chooseToPrune(await allSessions(db), settings, ctx.now())) {
    // The user may have changed the limits meanwhile.
    if ((await readLimits()) !== limits) break;
    const gone = await ctx.keepAwake(() => prune(ctx, family));
    // A session's log rows quote its commands and output.
    await deleteLogsOf(db, new Set(gone));
    pruned += gone.length;
  }
  if (pruned > 0)
    ctx.log({
      code: "retention.pruned",
      message: `The retention limits removed ${plural(pruned, "session")} from this browser`,
    });
  await setMeta(db, "pruned", { at: ctx.now(), limits });
  return 0;
}
