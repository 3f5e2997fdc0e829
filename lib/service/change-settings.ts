// All changes to the settings go through this file, so that the list of invalid privacy rules is always up to date.

import { MEMORY_SERVER } from "../destinations/registry";
import type { JobContext } from "../jobs/context";
import { chosenProblem } from "../privacy/folder-rule";
import { brokenRulesIn } from "../privacy/rules";
import { type Config, patchSettings, type SettingsPatch } from "../settings/settings";
import { changeConfig, readConfig } from "../store/core/meta";
import { isSameJson } from "../transcript/hash";

/**
 * Accepts an invalid rule, which may come from an earlier release or a backup. Delivery then pauses until it is
 * corrected.
 */
export async function changeRules(ctx: JobContext, change: (config: Config) => Config): Promise<void> {
  let before: Config["brokenRules"];
  const { brokenRules = [] } = await changeConfig(ctx.db, (config) => {
    const next = change(config);
    before = config.brokenRules;
    return { ...next, brokenRules: brokenRulesIn(next.settings) };
  });
  for (const { rule, problem } of brokenRules)
    if (!before?.some((known) => known.rule === rule))
      ctx.log({ code: "rule.broken", message: `Delivery is paused: a privacy rule ${problem}` });
}

/** A rule that was valid in one release may not be in the next. */
export async function checkRules(ctx: JobContext): Promise<void> {
  const { settings, brokenRules = [] } = await readConfig(ctx.db);
  if (!isSameJson(brokenRules, brokenRulesIn(settings))) await changeRules(ctx, (config) => config);
}

/** Rejects a new rule that is invalid. */
export function saveSettings(ctx: JobContext, patch: SettingsPatch): Promise<void> {
  return changeRules(ctx, (config) => {
    const settings = patchSettings(config.settings, patch);
    const stored = new Set(brokenRulesIn(config.settings).map(({ rule }) => rule));
    const refused = brokenRulesIn(settings).find(({ rule }) => !stored.has(rule));
    const unusable = patch.peers?.find(
      ({ name }) =>
        name !== MEMORY_SERVER.peerFromInput(name) && !config.settings.peers.some((peer) => peer.name === name),
    );
    const unshared = patch.sharedProjects?.find(chosenProblem);
    if (unshared) throw new Error(`“${unshared}” ${chosenProblem(unshared)}.`);
    if (unusable) throw new Error(`“${unusable.name}” cannot be a name in memory. Use only A–Z, digits, and _ . @ -`);
    if (refused) throw new Error(`“${refused.rule}” ${refused.problem}.`);
    return { ...config, settings };
  });
}
