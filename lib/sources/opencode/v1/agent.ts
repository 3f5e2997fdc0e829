// OpenCode 1, npm `opencode-ai`.

import type { Agent } from "../../source";
import { MARKDOWN_EXPORT } from "../markdown-export";
import { tabByFolder, tabByServer } from "../web";
import { FORMAT } from "./shapes";

export const agent: Agent = {
  format: FORMAT,
  agent: "OpenCode",
  importerName: "opencode",
  shortName: "oc",
  partIds: /^prt_/,
  resume: (id) => ["opencode", "--session", id],
  start: ["opencode", "--prompt"],
  server: {
    name: "OpenCode 1",
    tested: "1.19.5",
    ownPaths: /(?:\/server\/aHR0[^/]*|\/[\w-]{6,}\/session|\/global\/(?:health|event))(?:\/.*)?$|\/doc\/?$/,
    sessionAt: (path) => path.match(/\/[\w=-]+\/session\/([\w-]+)\/?$/)?.[1],
    tabOf: ({ url, version = "" }, id, directory) =>
      /^1\.(?:1[0-8]|\d)\./.test(version) ? tabByFolder(url, id, directory) : tabByServer(url, id),
    whenAbsent: (port) => ({
      sentence: "Start OpenCode with a port, if it is version 1.",
      command: `opencode --port ${port}`,
    }),
    whenRefused: (_, host) => ({
      sentence: `OpenCode at ${host} refuses the user name or password. Enter the one in its OPENCODE_SERVER_PASSWORD.`,
    }),
    connect: async (access) => (await import("./client")).createEngine(access),
  },
  files: {
    contents: "JSON with “info” and “messages”",
    lookalike: MARKDOWN_EXPORT,
    command: "opencode export SESSION > session.json",
    async load() {
      const [{ readExport }, { exportWriter }] = await Promise.all([import("./import"), import("./export")]);
      return { read: readExport, writer: exportWriter };
    },
  },
};
