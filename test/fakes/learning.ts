// A stepped background whose sessions produce memories on the fake server, with helpers to review and confirm a
// withdrawal.

import { readConfig } from "../../lib/store/core/meta.ts";
import { historyOfMemory, memoriesOf } from "../../lib/store/memories/memories.ts";
import { hash64 } from "../../lib/transcript/hash.ts";
import { EXTRACTION, remember } from "../rig/model.ts";
import { delivering } from "./delivering.ts";
import { stepped } from "./stepped.ts";
import { conversation, sessionEvents } from "./transcripts.ts";

export function withMemories(k) {
  const { uriOf, text } = k.memory.memories;
  const destination = async () => (await readConfig(k.db)).connection.destination;
  return Object.assign(k, {
    uriOf,
    onServer: (topic) => text(uriOf(topic)),
    copyOf: async (topic) => (await memoriesOf(k.db, await destination())).find(({ uri }) => uri === uriOf(topic)),
    historyOf: async (topic) => historyOfMemory(k.db, await destination(), uriOf(topic)),
    forget: (topic, seen = text(uriOf(topic))) => k.commands.forgetMemory(uriOf(topic), hash64(seen)),
    correct: (topic, to, seen = text(uriOf(topic))) => k.commands.correctMemory(uriOf(topic), hash64(seen), to),
    /** Delivers a new session of one turn, and resolves with its id. */
    async deliver(asked, more = {}) {
      const recorded = conversation(k.now(), 1, more, () => [asked, "Noted"]);
      await k.record(...sessionEvents(recorded));
      await k.flush(recorded.info.id, 20_000);
      await k.commands.refreshMemories();
      return recorded.info.id;
    },
    teach: (topic, said) => k.deliver(remember(topic, said)),
    async review(kind, id = k.id) {
      const review = await k.commands.reviewWithdrawal(id, kind);
      const offered = await k.commands.offerMemories([{ sessionId: id, holding: review.secrets.memories }]);
      const agree = (memories = []) =>
        k.commands.withdraw(kind, [{ sessionId: id, agreed: review.agreed, vault: review.vault, memories }]);
      return { ...review, offered, agree };
    },
    async withdraw(kind, id = k.id) {
      await (await k.review(kind, id)).agree();
      await k.run(20_000);
    },
    copied: async () => (await k.db.copies.toArray()).map((file) => file.text).join("\n"),
  });
}

/** Starts a background whose first session, of two turns, is committed. */
export async function learning(say = (turn) => [`Prompt ${turn} ${EXTRACTION.empty}`, `Answer ${turn}`], options = {}) {
  const k = withMemories(await delivering(2, say, options));
  await k.flush(k.id, 20_000);
  await k.commands.refreshMemories();
  return k;
}

/** A second browser that has recorded the same session, and has its receipts. */
export async function secondBrowser(k, settings = {}) {
  const other = withMemories(await stepped({ engine: k.engine, memory: k.memory, settings }));
  other.hear(...sessionEvents(k.recorded));
  await other.write();
  other.wait(k.now() - other.now());
  await other.flush(k.id);
  return Object.assign(other, { id: k.id });
}
