import { isSessionId } from "../../transcript/ids";
import type { MemoryServer } from "../destination";
import { PLACEHOLDER, parseMemoryUri, recalledIn } from "./addresses";
import { peerFromInput } from "./peers";

export const openViking: MemoryServer = {
  // The official plugins' name for a session, so that their recall finds what we deliver.
  sessionName(agent, { id, parentId }, generation) {
    const parent = parentId ? `${parentId}__subagent-` : "";
    return `${agent}-${parent}${id}${generation > 1 ? `__g${generation}` : ""}`;
  },
  // The default of the official plugins.
  minScore: 0.35,
  importedName: (agent, id) => `import__${agent}__${id}`,
  idsInName(name) {
    const [, first, subagent] = name.match(/^(?:import__\w+?__|[a-z]+-)(.+?)(?:__subagent-(.+?))?(?:__g\d+)?$/) ?? [];
    return [subagent, first].filter(isSessionId);
  },
  idInName(name, agents) {
    const agent = agents.find((known) => name.startsWith(`${known}-`));
    return agent ? name.slice(`${agent}-`.length) : name;
  },
  // The official plugin's names for a project, so that its recall finds what we deliver.
  peerFromRoot: (root) => root.replace(/[^A-Za-z0-9]/g, "-"),
  peerFromInput,
  // A margin below the server's limits: 4 Mi and 16 Mi characters, 32 levels, and 100,000 values in a batch.
  limits: { text: 4_000_000, message: 12_000_000, depth: 30, nodes: 20_000 },
  writingTools: /viking.*[._](?:remember|store|write|edit|add_resource)$|^mem(?:add|write|commit)$/i,
  sessionPage: (url, id) => `${url}/studio/sessions?s=${encodeURIComponent(id)}`,
  memoryLabel: (uri) => uri.split("/memories/").at(-1) ?? uri,
  parseMemoryUri,
  recalledIn,
  placeholder: PLACEHOLDER,
  ownPaths: /\/(?:studio|api\/v1|health)(?:\/.*)?$/,
  connect: async (access) => (await import("./client")).createOpenViking(access),
};
