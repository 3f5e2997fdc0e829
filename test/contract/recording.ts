// The whole background outside a browser, recording real engines and delivering to the real memory server.
import { expect } from "vitest";
import { messageIdsOf } from "../../lib/store/core/message-ranges.ts";
import { fullMessages } from "../../lib/store/core/messages.ts";
import { speakerTextsIn } from "../../lib/transcript/blocks.ts";
import { isVisible } from "../../lib/transcript/message.ts";
import { running } from "../fakes/running.ts";
import { ownMemory } from "../own-memory.ts";
import { until } from "../rig/process.ts";

export const memory = await ownMemory();

const loginOf = ({ url, password }) => ({ url, username: "", password: password?.() });

export async function recording(...engines) {
  // The previous test's background may have stopped while it held the server lock. This limits how long that lock
  // lasts.
  const delays = { resendWaitMs: 5000 };
  const asked = [];
  const engine = { fetch: (url, init) => (asked.push(url), fetch(url, init)) };
  const k = await running({ engine, memory: { fetch }, listening: false, engines: [], delays });
  const full = async (id) =>
    (await fullMessages(k.db, id, await messageIdsOf(k.db, id))).filter(({ message }) => isVisible(message));
  const extended = Object.assign(k, {
    now: Date.now,
    full,
    session: (id) => k.db.sessions.get(id),
    /** The ids of the stored prompts and answers that have not been removed. */
    ids: async (id) =>
      (await full(id)).flatMap(({ message }) =>
        message.about?.role === "other" || message.removedAt ? [] : message.id,
      ),
    words: async (id) => (await full(id)).flatMap(({ blocks }) => speakerTextsIn(blocks)),
    async listenTo(...all) {
      await k.commands.saveEngines(all.map(loginOf));
      const isListed = ({ state, listedThrough }) => state === "ok" && listedThrough !== undefined;
      await until("the engines", async () => (await k.db.engines.toArray()).filter(isListed).length === all.length);
    },
    /**
     * Waits until the store matches the engine, flushes, and resolves with every text and tool name in the archives.
     */
    async deliver(session) {
      const said = (await session.said()).map(({ id }) => id);
      await until("the session", async () => {
        const held = new Set((await full(session.id)).map(({ message }) => message.id));
        return said.every((id) => held.has(id));
      });
      await k.commands.flush(session.id);
      // The whole row, so that a failure shows what the session waits for.
      await expect.poll(async () => JSON.stringify(await extended.session(session.id))).toContain('"pending":0,');
      return (await memory.archived(`oc-${session.id}`)).flatMap((row) =>
        row.parts.map((part) => part.text ?? part.tool_name),
      );
    },
    /** Resolves when each of these engines has been asked for its sessions three more times. */
    async catchUpRounds(...all) {
      const since = asked.length;
      const listings = ({ url }) =>
        asked.slice(since).filter((one) => one.startsWith(url) && one.includes("/session?"));
      await until("the listings", () => all.every((one) => listings(one).length >= 3));
    },
    async importHistory() {
      await k.commands.importHistory();
      await until("the import", async () => (await k.db.meta.get("history")).value.state === "finished", 150_000);
    },
  });
  await k.commands.connectMemory({ url: memory.url, account: "", user: "" });
  await extended.listenTo(...engines);
  return extended;
}
