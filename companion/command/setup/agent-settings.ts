// The settings that make each agent run Keptlog's hook and its MCP server.

import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { field, listField } from "../../../lib/connection/fields";
import { isSameJson } from "../../../lib/transcript/hash";
import type { Folders } from "../../folders";
import type { Machine } from "../../install/systems";
import type { AgentKey } from "../agents/agent-names";
import { type SettingsChange, settingsIn } from "../settings-files/change";
import type { Wanted } from "../settings-files/edits";
import { OPENCODE_PLUGIN, type PlacedCommand, placedCommand } from "./place-command";

const SERVER = "keptlog";
/** By their names in the settings, and in Codex's record of trust. */
const EVENTS = { SessionStart: "session_start", UserPromptSubmit: "user_prompt_submit" };
/** The agent's own limit. The hook ends well before it. */
const TIMEOUT_SECONDS = 5;

const hookOf = ({ line }: PlacedCommand, agent: AgentKey): { type: string; command: string; timeout: number } => ({
  type: "command",
  command: `${line} hook ${agent}`,
  timeout: TIMEOUT_SECONDS,
});

const hooksFor = (command: PlacedCommand, agent: AgentKey): Wanted[] =>
  Object.keys(EVENTS).map((event) => ({
    path: ["hooks", event],
    value: { hooks: [hookOf(command, agent)] },
    isItem: true,
  }));

const serverOf = ({ words: [command, ...args] }: PlacedCommand): object => ({ command, args: [...args, "mcp"] });

function forClaudeCode(folder: string, command: PlacedCommand, { home }: Machine): SettingsChange[] {
  // It lies in the home folder, unless the user has moved Claude Code's own.
  const servers = join(
    folder === join(home, ".claude") && !existsSync(join(folder, ".claude.json")) ? home : folder,
    ".claude.json",
  );
  const permission = { path: ["permissions", "allow"], value: `mcp__${SERVER}`, isItem: true };
  return [
    {
      file: join(folder, "settings.json"),
      wanted: [...hooksFor(command, "claude-code"), permission],
      purpose: "add Claude Code's hook, and allow Keptlog's tools",
    },
    {
      file: servers,
      wanted: [{ path: ["mcpServers", SERVER], value: { type: "stdio", ...serverOf(command) } }],
      purpose: "add the MCP server to Claude Code",
    },
  ];
}

/**
 * Codex runs a hook only once the user has trusted it. It notes that by the hook's place, with a hash of its JSON in
 * which the keys are sorted.
 */
function trustFor(file: string, command: PlacedCommand): Wanted[] {
  const hook = hookOf(command, "codex");
  return Object.entries(EVENTS).map(([event, event_name]) => {
    const groups = listField(settingsIn(file), "hooks", event);
    const found = groups.findIndex((group) => isSameJson(group, { hooks: [hook] }));
    const identity = {
      event_name,
      hooks: [{ async: false, command: hook.command, timeout: hook.timeout, type: hook.type }],
    };
    return {
      path: ["hooks", "state", `${file}:${event_name}:${found < 0 ? groups.length : found}:0`],
      value: { trusted_hash: `sha256:${createHash("sha256").update(JSON.stringify(identity)).digest("hex")}` },
    };
  });
}

function forCodex(folder: string, command: PlacedCommand): SettingsChange[] {
  // Codex resolves links in the folder's path only if a variable names it.
  const spellings = [...new Set([folder, realpathSync(folder)])].map((one) => join(one, "hooks.json"));
  return [
    { file: join(folder, "hooks.json"), wanted: hooksFor(command, "codex"), purpose: "add Codex's hook" },
    {
      file: join(folder, "config.toml"),
      wanted: [
        { path: ["mcp_servers", SERVER], value: serverOf(command) },
        ...spellings.flatMap((file) => trustFor(file, command)),
      ],
      purpose: "add the MCP server to Codex, and trust that hook",
    },
  ];
}

/** The plugin's code stays in Keptlog's folder, so that an update need not change this file. */
function forOpenCode(folder: string, { words }: PlacedCommand, _: Machine, { command }: Folders): SettingsChange[] {
  const lines = [
    "// Added by `keptlog setup`, and removed by `keptlog uninstall`.",
    'import { createRequire } from "node:module";',
    `const { createPlugin } = createRequire(import.meta.url)(${JSON.stringify(join(command, OPENCODE_PLUGIN))});`,
    `export default createPlugin(${JSON.stringify(words)});`,
  ];
  const wanted = [{ path: [], value: `${lines.join("\n")}\n` }];
  return [
    { file: join(folder, "plugins", "keptlog.js"), wanted, purpose: "add OpenCode's plugin, with the MCP server" },
  ];
}

/** The setting with which the user has turned off all of an agent's hooks, if they have. */
export function whyHooksAreOff(agent: AgentKey, folder: string): string | undefined {
  const [claude, codex] = [join(folder, "settings.json"), join(folder, "config.toml")];
  if (agent === "claude-code" && field(settingsIn(claude), "disableAllHooks") === true)
    return `disableAllHooks in ${claude}`;
  if (agent === "codex" && field(settingsIn(codex), "features", "hooks") === false) return `features.hooks in ${codex}`;
}

const CHANGES = { "claude-code": forClaudeCode, codex: forCodex, opencode: forOpenCode };

/** `folder` has the agent's settings. */
export const changesFor = (agent: AgentKey, folder: string, machine: Machine, folders: Folders): SettingsChange[] =>
  CHANGES[agent](folder, placedCommand(machine, folders), machine, folders);
