// OpenCode 2, npm `@opencode/cli`.

import type { Agent } from "../../source";
import { MARKDOWN_EXPORT } from "../markdown-export";
import { tabByServer } from "../web";
import { FORMAT } from "./shapes";

const PAIR = "opencode pair";

export const agent: Agent = {
  format: FORMAT,
  agent: "OpenCode",
  importerName: "opencode",
  shortName: "oc",
  partIds: /:[^:]*\.\d+$/,
  resume: (id) => ["opencode", "--session", id],
  start: ["opencode", "--prompt"],
  server: {
    name: "OpenCode 2",
    tested: "2.2.5",
    // The web UI's paths contain the server's address in Base64, where "http" begins with "aHR0".
    ownPaths: /(?:\/server\/aHR0[^/]*|\/auth\/connect)(?:\/.*)?$/,
    sessionAt: (path) => path.match(/\/server\/[\w=-]+\/session\/([\w-]+)\/?$/)?.[1],
    tabOf: ({ url }, id) => tabByServer(url, id),
    whenAbsent: () => ({ sentence: "Start OpenCode, which starts its service.", command: "opencode" }),
    whenRefused: (detail) => ({
      sentence: `${detail}. Run this, and paste its link into “Pairing link” in the settings.`,
      command: PAIR,
    }),
    pairing: {
      // The second is the default on Windows.
      services: ["http://127.0.0.1:49374", "http://127.0.0.1:28894"],
      command: PAIR,
      linkPath: /\/auth\/connect\/[\w-]+/,
    },
    connect: async (access) => (await import("./client")).createEngine(access),
  },
  files: {
    contents: "JSON with “info” and “messages”",
    lookalike: MARKDOWN_EXPORT,
    command: "opencode session export SESSION > session.json",
    async load() {
      const [{ readExport }, { exportWriter }] = await Promise.all([import("./import"), import("./export")]);
      return { read: readExport, writer: exportWriter };
    },
  },
};
