// Finds out from an agent's settings whether OpenViking's own plugin adds memories to its prompts. A hook does this on
// every prompt, so a parser is loaded only for a file that mentions the plugin.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { field, listField } from "../../../lib/connection/fields";
import { jsonIn } from "../../files";
import type { Machine } from "../../install/systems";
import { clientSettingsFile, openCodeFolders, PLUGIN_ID_START } from "../other-programs";
import type { AgentKey } from "./agent-names";

const NAME = /openviking/i;

function textIfMentioned(file: string): string | undefined {
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  return NAME.test(text) ? text : undefined;
}

const pluginEntries = (plugins: object): unknown[] =>
  Object.entries(plugins).flatMap(([id, entry]) => (id.startsWith(PLUGIN_ID_START) ? [entry] : []));

/** A project's settings override the user's. */
function isInClaudeCode({ home, env }: Machine, folder: string): boolean {
  const project = join(env.CLAUDE_PROJECT_DIR || folder, ".claude");
  const files = [env.CLAUDE_CONFIG_DIR || join(home, ".claude"), project].map((one) => join(one, "settings.json"));
  const enabled = [...files, join(project, "settings.local.json")].map((file) => field(jsonIn(file), "enabledPlugins"));
  return pluginEntries(Object.assign({}, ...enabled)).some(Boolean);
}

async function isInCodex({ home, env }: Machine): Promise<boolean> {
  const text = textIfMentioned(join(env.CODEX_HOME || join(home, ".codex"), "config.toml"));
  const plugins = text && field((await import("smol-toml")).parse(text), "plugins");
  return pluginEntries(plugins ?? {}).some((entry) => field(entry, "enabled") !== false);
}

async function isInOpenCode(machine: Machine, folder: string): Promise<boolean> {
  const homes = [openCodeFolders(machine).config, join(folder, ".opencode")];
  const inFolders = homes
    .flatMap((home) => [join(home, "plugins"), join(home, "plugin")])
    .flatMap((plugins) => (existsSync(plugins) ? readdirSync(plugins) : []));
  const configs = [...homes, folder].flatMap((home) =>
    ["opencode.json", "opencode.jsonc"].flatMap((name) => textIfMentioned(join(home, name)) ?? []),
  );
  const parsed =
    configs.length > 0 ? await import("jsonc-parser").then(({ parse }) => configs.map((text) => parse(text))) : [];
  const listed = parsed.flatMap((config) => [...listField(config, "plugin"), ...listField(config, "plugins")]);
  return NAME.test(JSON.stringify([inFolders, listed]));
}

const IS_INSTALLED = { "claude-code": isInClaudeCode, codex: isInCodex, opencode: isInOpenCode };

/** `folder` is where the agent works. */
export async function hasPluginRecall(agent: AgentKey, machine: Machine, folder: string): Promise<boolean> {
  if (!(await IS_INSTALLED[agent](machine, folder))) return false;
  const setting =
    machine.env.OPENVIKING_AUTO_RECALL ?? field(jsonIn(clientSettingsFile(machine)), "plugin", "autoRecall");
  return ![false, "false", "0"].some((off) => setting === off);
}
