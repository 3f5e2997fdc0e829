// Claude Code, npm `@anthropic-ai/claude-code`.

import type { Agent } from "../source";
import { FORMAT } from "./shapes";

const UUID = "[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}";
const PROJECT = ["projects", ".+"];
const SUBAGENTS = [...PROJECT, UUID, "subagents"];
const TASK_HOME = ["local_[\\w-]+", "\\.claude"];
const AGENT = "agent-[\\w-]+";

export const agent: Agent = {
  format: FORMAT,
  agent: "Claude Code",
  shortName: "cc",
  importerName: "claude_code",
  resume: (id) => ["claude", "--resume", id],
  start: ["claude"],
  jsonl: {
    location: {
      folder: ".claude",
      variable: "CLAUDE_CONFIG_DIR",
      transcripts: [
        [...PROJECT, `(?:${UUID}|${AGENT})\\.jsonl`],
        [...SUBAGENTS, `${AGENT}\\.jsonl`],
        [...SUBAGENTS, "workflows", ".+", `${AGENT}\\.jsonl`],
      ],
      titles: [[...SUBAGENTS, `${AGENT}\\.meta\\.json`]],
      credentialFiles: [".credentials.json", ".claude.json"],
      runs: [["sessions", "\\d+\\.json"]],
      desktopApp: {
        name: "Claude Desktop",
        folder: "Claude/local-agent-mode-sessions",
        windowsPackage: "Claude_pzs8sxrjxfjjc",
        // The first two folders are the account and the organisation.
        homes: [
          [".+", ".+", ...TASK_HOME],
          [".+", ".+", "agent", ...TASK_HOME],
        ],
      },
    },
    load: async () => (await import("./reader")).jsonlReader,
  },
  files: { load: async () => (await import("./files")).files },
};
