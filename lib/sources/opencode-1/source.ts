// OpenCode 1, npm `opencode-ai`.

import type { Source } from "../source";
import { EXPORT_AGAIN } from "./advice";
import { interpreter } from "./interpreter";
import { FORMAT } from "./shapes";

export const openCode1: Source = {
  format: FORMAT,
  agent: "OpenCode",
  shortName: "oc",
  interpreter,
  server: {
    ownPaths: /\/server\/[^/]+(?:\/.*)?$|\/[\w-]{6,}\/session(?:\/.*)?$|\/(?:global|doc)(?:\/.*)?$/,
    sessionAt: (path) => path.match(/\/[\w=-]+\/session\/([\w-]+)\/?$/)?.[1],
    connect: async (access) => (await import("./client")).createEngine(access),
  },
  files: {
    contents: "JSON with “info” and “messages”",
    cure: EXPORT_AGAIN,
    async load() {
      const [{ readExport }, { exportWriter }] = await Promise.all([import("./import"), import("./export")]);
      return { read: readExport, writer: exportWriter };
    },
  },
};
