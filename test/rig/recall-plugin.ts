// Stands in for the recall of OpenViking's plugin on OpenCode 2. The real plugin is not tested.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Some revisions of the plugin put a recall into the transcript, as this one does for a prompt with this marker. Others
 * report it only when asked.
 */
export const IN_METADATA = "[recall in metadata]";

const source = (memoryUrl: string): string => `
const given = new Map();

async function recall(query) {
  const body = JSON.stringify({ query, mode: "context", purpose: "coding" });
  const init = { method: "POST", headers: { "content-type": "application/json" }, body };
  const { result } = await (await fetch(${JSON.stringify(`${memoryUrl}/api/v1/search/search`)}, init)).json();
  return result.rendered && "<openviking-context>\\n" + result.rendered + "\\n</openviking-context>";
}

export default {
  id: "openviking",
  async setup({ session, storage, rpc }) {
    const turnsOf = async (sessionID) => (await storage.get("turns/" + sessionID)) ?? [];
    await session.hook("prompt", async (event) => {
      const { sessionID, messageID, prompt } = event;
      const text = await recall(prompt.text);
      if (!text) return;
      given.set(messageID, text);
      if (prompt.text.includes(${JSON.stringify(IN_METADATA)})) event.metadata = { ...event.metadata, openviking: { context: [text] } };
      else await storage.set("turns/" + sessionID, [{ messageID, text, sources: text.match(/viking:[^"\\s]+/g) }, ...(await turnsOf(sessionID))]);
    });
    await session.hook("context", async ({ messages }) => {
      for (const { id, content } of messages) if (given.has(id)) content.unshift({ type: "text", text: given.get(id) });
    });
    const methods = { recall: { input: { type: "object" }, output: { type: "object" } } };
    await rpc.register({ id: "openviking.controls", methods, events: {} }, {
      recall: async ({ sessionID }) => ({ schemaVersion: 1, sessionID, turns: (await turnsOf(sessionID)).slice(0, 10) }),
    });
  },
};
`;

/** Installs the plugin in a home folder, and returns that folder. Call it before the engine starts. */
export function withRecallPlugin(home: string, memoryUrl: string): string {
  const folder = join(home, ".config/opencode/plugins");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "recall.js"), source(memoryUrl));
  return home;
}
