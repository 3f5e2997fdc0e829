// A change of the settings or of the server may change the state of any message. The newest sessions are updated at
// once, and the others by a job. Delivery and retention do not wait for it, because they check each session themselves.

import { createTimeEstimator } from "../format/time-left";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { createPacer } from "../jobs/pacer";
import { type Config, lastConnection } from "../settings/settings";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/core/meta";
import { newestSessionIds } from "../store/core/sessions";
import { updateFirstStates } from "../store/edit/update-states";
import { DATABASE_FORMAT } from "../store/migrations/versions";
import { canonicalJson, hash64 } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";

const hasProjectRules = ({ settings }: Config): boolean => settings.localProjects.length > 0 || settings.onlyChosen;

function rulesHashOf(config: Config): string {
  const { settings, installedAt, projects } = config;
  const rules = [DATABASE_FORMAT, settings, installedAt, lastConnection(config), hasProjectRules(config) && projects];
  return hash64(canonicalJson(rules));
}

export function createStateUpdater(ctx: JobContext): () => Promise<number> {
  const { db } = ctx;
  const [{ pause }, estimateTimeLeft] = [createPacer(), createTimeEstimator()];
  let pass: { rules: string; left: SessionId[]; done: number; hasUpdated: boolean } | undefined;
  return async () => {
    const [config, statesFor] = await Promise.all([readConfig(db), getMeta(db, "statesFor")]);
    const rules = rulesHashOf(config);
    if (rules === statesFor) return NEVER;
    if (pass?.rules !== rules) {
      // If the settings are changed back, the sessions that were updated meanwhile must be updated again.
      await deleteMeta(db, "statesFor");
      pass = { rules, left: await newestSessionIds(db), done: 0, hasUpdated: false };
    }
    const { left } = pass;
    const { checked, updated } = await ctx.keepAwake(() => updateFirstStates(db, left, ctx.now()));
    left.splice(0, checked);
    pass.done += checked;
    pass.hasUpdated ||= updated > 0;
    if (left.length === 0) {
      pass = undefined;
      await deleteMeta(db, "stateUpdate");
      await setMeta(db, "statesFor", rules);
      return 0;
    }
    const msLeft = estimateTimeLeft(pass.done, left.length, ctx.elapsed());
    if (pass.hasUpdated) await setMeta(db, "stateUpdate", { left: left.length, msLeft });
    await pause();
    return 0;
  };
}
