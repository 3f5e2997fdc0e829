// Removing the sessions that lie past the retention limits.

import { basisOf } from "../alignment/message-state";
import { plural } from "../format/plural";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { chooseToPrune, type Family, hasLimits, isProtected, lastActive } from "../settings/retention";
import { transact } from "../store/edit";
import { forget } from "../store/forget";
import { deleteLogsOf } from "../store/logs";
import { getMeta, readConfig, setMeta } from "../store/meta";
import { allSessions, familyOf, getSessions } from "../store/sessions";
import type { SessionId } from "../transcript/ids";

const PRUNE_EVERY_MS = 3_600_000;
/** A restore that has not finished by then has been given up. */
const RESTORE_MS = 86_400_000;

/** Resolves with the sessions that went: none if the family has changed since it was chosen. */
function prune({ db, now }: Context, chosen: Family): Promise<SessionId[]> {
  return transact(db, async () => {
    const family = await getSessions(db, await familyOf(db, chosen[0].id));
    const [config, restoreBegan = 0] = await Promise.all([readConfig(db), getMeta(db, "restoreBegan")]);
    // Counts cannot be trusted while they are catching up with the settings, or with a restore.
    if (restoreBegan > now() - RESTORE_MS || family.some((session) => session.basis !== basisOf(session, config)))
      return [];
    if (family.some(isProtected) || lastActive(family) > lastActive(chosen)) return [];
    for (const { id } of family) await forget(db, id, { by: "retention" }, now());
    return family.map(({ id }) => id);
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
  for (const family of chooseToPrune(await allSessions(db), settings, ctx.now())) {
    // The user may have thought better of it.
    if ((await readLimits()) !== limits) break;
    const gone = await ctx.awake(() => prune(ctx, family));
    // Their rows quote their commands and output.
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
