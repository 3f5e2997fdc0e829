// The agents that can ask Keptlog, by the word that their hooks pass on the command line.

export const AGENT_NAMES = { "claude-code": "Claude Code", codex: "Codex", opencode: "OpenCode" };

/** OpenCode does not tell a command its session, so Keptlog's plugin puts the project's folder in this variable. */
export const FOLDER_VARIABLE = "KEPTLOG_AGENT_FOLDER";

export type AgentKey = keyof typeof AGENT_NAMES;

export const AGENT_KEYS = Object.keys(AGENT_NAMES) as AgentKey[];
