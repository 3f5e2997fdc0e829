// A change of the settings or of the server may change the state of any message. The newest sessions are updated at
// once, and the others by a job. Delivery and retention do not wait for it, because they check each session themselves.

import { createTimeEstimator } from "../format/time-left";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { createPacer } from "../jobs/pacer";
import { type Config, lastConnection } from "../settings/settings";
import type { Database } from "../store/core/database";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/core/meta";
import { getSessions, newestSessionIds } from "../store/core/sessions";
import { editSessions } from "../store/edit/edit";
import { DATABASE_FORMAT } from "../store/migrations/versions";
import { recordedCount } from "../transcript/counts";
import { canonicalJson, hash64 } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import { needsStateUpdate } from "./model/message-state";

const PER_TRANSACTION = { sessions: 100, messages: 1000 };

const hasProjectRules = ({ settings }: Config): boolean => settings.localProjects.length > 0 || settings.onlyChosen;

function rulesHashOf(config: Config): string {
  const { settings, installedAt, projects } = config;
  const rules = [DATABASE_FORMAT, settings, installedAt, lastConnection(config), hasProjectRules(config) && projects];
  return hash64(canonicalJson(rules));
}

/** Updates the first of these sessions in one transaction, and resolves with how many it checked and updated. */
async function updateFirst(db: Database, ids: SessionId[], now: number): Promise<{ checked: number; updated: number }> {
  const page = ids.slice(0, PER_TRANSACTION.sessions);
  const [config, sessions] = await Promise.all([readConfig(db), getSessions(db, page)]);
  const outdated = sessions.filter((session) => needsStateUpdate(session, config));
  let messages = 0;
  const next = outdated.find(
    ({ counts }, i) => (messages += recordedCount(counts)) > PER_TRANSACTION.messages && i > 0,
  );
  const taken = (next ? outdated.slice(0, outdated.indexOf(next)) : outdated).map(({ id }) => id);
  if (taken.length > 0) await editSessions(db, taken, now, () => {});
  return { checked: next ? page.indexOf(next.id) : page.length, updated: taken.length };
}

export async function updateNewestStates(db: Database, now: number): Promise<void> {
  // The settings may be changed back before the job has seen them.
  await deleteMeta(db, "statesFor");
  await updateFirst(db, await newestSessionIds(db, PER_TRANSACTION.sessions), now);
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
    const { checked, updated } = await ctx.keepAwake(() => updateFirst(db, left, ctx.now()));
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
