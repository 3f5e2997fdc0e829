import type { MemoryServer } from "../destination";

export const openViking: MemoryServer = {
  // The official plugins' name for a session, so that their recall finds what we deliver.
  sessionName(agent, { id, parentId }, generation) {
    const parent = parentId ? `${parentId}__subagent-` : "";
    return `${agent}-${parent}${id}${generation > 1 ? `__g${generation}` : ""}`;
  },
  idInName(name, agents) {
    const agent = agents.find((known) => name.startsWith(`${known}-`));
    return agent ? name.slice(`${agent}-`.length) : name;
  },
  sessionPage: (url, id) => `${url}/studio/sessions?s=${encodeURIComponent(id)}`,
  memoryLabel: (uri) => uri.split("/memories/").at(-1) ?? uri,
  ownPaths: /\/(?:studio|api\/v1|health)(?:\/.*)?$/,
  connect: async (access) => (await import("./client")).createOpenViking(access),
};
