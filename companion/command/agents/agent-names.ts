// The agents that can ask Keptlog, by the word that their hooks pass on the command line.

export const AGENT_NAMES = { "claude-code": "Claude Code", codex: "Codex", opencode: "OpenCode" };

export type AgentKey = keyof typeof AGENT_NAMES;

export const AGENT_KEYS = Object.keys(AGENT_NAMES) as AgentKey[];
