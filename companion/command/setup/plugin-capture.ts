// Offers to turn off the capture of OpenViking's plugins, which send every turn whatever Keptlog's rules say. Their
// recall stays on. docs/internals/other-writers.md gives the reason for each setting.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { field, textField } from "../../../lib/connection/fields";
import type { TerminalStatus } from "../../../lib/connection/terminal-protocol";
import type { CompanionConfig } from "../../config";
import type { Machine } from "../../install/systems";
import type { Dialogue } from "../dialogue";
import { clientSettingsFile, openCodeFolders, openVikingFolder, PLUGIN_ID_START } from "../other-programs";
import { isSettled, offerChange, type SettingsChange, settingsIn } from "../settings-files/change";
import type { Wanted } from "../settings-files/edits";
import { OPENCODE } from "./opencode";

const RECALL_ONLY = { autoCapture: false, autoCommitOnCompact: false, recallCompress: "off", recallDedupTurns: 0 };
const OVERRIDE = "OPENVIKING_AUTO_CAPTURE";
const PURPOSE = "turn off the capture of OpenViking's plugin";

const openCodePluginFile = (machine: Machine): string =>
  join(openCodeFolders(machine).config, "openviking-config.json");
const mentionsPlugin = (file: string): boolean =>
  existsSync(file) && readFileSync(file, "utf8").includes(PLUGIN_ID_START);

/** The agents that have the plugin, or in which it has captured. */
function agentsWithPlugin(machine: Machine, { folders }: CompanionConfig): string[] {
  const [{ "claude-code": claude = "", codex = "" }, state] = [folders, openVikingFolder(machine)];
  const signs = {
    "Claude Code": mentionsPlugin(join(claude, "settings.json")) || existsSync(join(state, "state/last-capture.json")),
    Codex: mentionsPlugin(join(codex, "config.toml")) || existsSync(join(state, "codex-plugin-state")),
    [OPENCODE]: [join(openCodeFolders(machine).config, "openviking"), openCodePluginFile(machine)].some((path) =>
      existsSync(path),
    ),
  };
  return Object.entries(signs).flatMap(([agent, isThere]) => (isThere ? agent : []));
}

/** A section for one agent, inside `plugin`, overrides the values for all. */
function sharedSettings(file: string): Wanted[] {
  const sections = Object.entries(field(settingsIn(file), "plugin") ?? {});
  return Object.entries(RECALL_ONLY).flatMap(([name, value]) => [
    { path: ["plugin", name], value },
    ...sections.flatMap(([agent, own]) =>
      field(own, name) === undefined ? [] : { path: ["plugin", agent, name], value },
    ),
  ]);
}

/** Each change, with the agents whose capture it ends. */
export function pluginChanges(machine: Machine, config: CompanionConfig): (SettingsChange & { agents: string[] })[] {
  const agents = agentsWithPlugin(machine, config);
  const [shared, others] = [clientSettingsFile(machine), agents.filter((agent) => agent !== OPENCODE)];
  const changes = [
    // Later versions of OpenCode's plugin read this file instead of their own.
    { file: shared, wanted: sharedSettings(shared), agents: others.length > 0 ? others : agents },
    {
      file: openCodePluginFile(machine),
      wanted: [{ path: ["autoCapture"], value: false }],
      agents: agents.filter((agent) => agent === OPENCODE),
    },
  ];
  return changes
    .map((change) => ({ ...change, purpose: PURPOSE }))
    .filter((one) => one.agents.length > 0 && !isSettled(one));
}

/** `status` is undefined unless Keptlog is connected to the plugin's server. */
export async function offerToStopCapture(
  changes: ReturnType<typeof pluginChanges>,
  status: TerminalStatus | undefined,
  list: string,
  dialogue: Dialogue,
): Promise<void> {
  const isTakenOver = (agent: string): boolean => !!status?.server?.isDelivering && status.recording.includes(agent);
  for (const change of changes) if (change.agents.every(isTakenOver)) await offerChange(change, list, dialogue);
  const waiting = new Set(changes.flatMap(({ agents }) => agents).filter((agent) => !isTakenOver(agent)));
  if (waiting.size > 0)
    dialogue.next(
      `OpenViking's plugin still captures. Once Keptlog records ${[...waiting].join(" and ")} and delivers to the same server, run “keptlog setup” again to turn that off.`,
    );
}

export function warnOfOverride(machine: Machine, config: CompanionConfig, dialogue: Dialogue): void {
  if (agentsWithPlugin(machine, config).length === 0) return;
  const claudeSettings = join(config.folders["claude-code"] ?? "", "settings.json");
  const places = { "your environment": machine.env, [claudeSettings]: field(settingsIn(claudeSettings), "env") };
  for (const [place, variables] of Object.entries(places))
    if (/^(?!0$|false$)./i.test(textField(variables, OVERRIDE) ?? ""))
      dialogue.next(`Remove ${OVERRIDE} from ${place}: it keeps the plugin capturing, whatever its settings say.`);
}
