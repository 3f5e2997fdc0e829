// Codex, npm `@openai/codex`.

import type { Agent } from "../source";
import { FORMAT } from "./shapes";

const ROLLOUT = "rollout-[\\w-]+\\.jsonl";

export const agent: Agent = {
  format: FORMAT,
  agent: "Codex",
  shortName: "cx",
  importerName: "codex",
  resume: (id) => ["codex", "resume", id],
  start: ["codex"],
  jsonl: {
    location: {
      folder: ".codex",
      variable: "CODEX_HOME",
      transcripts: [
        ["sessions", "\\d{4}", "\\d\\d", "\\d\\d", ROLLOUT],
        ["sessions|archived_sessions", ROLLOUT],
      ],
      titles: [["session_index\\.jsonl"]],
      credentialFiles: ["auth.json", ".credentials.json"],
    },
    load: async () => (await import("./reader")).jsonlReader,
  },
  files: { load: async () => (await import("./files")).files },
};
