// A stepped background that answers agents, with no socket in between.

import { onTestFinished } from "vitest";
import { indexSome } from "../../lib/search/index/indexer.ts";
import { createAgentHandler } from "../../lib/service/terminal/agent-requests.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { remember } from "../rig/model.ts";
import { withMemories } from "./learning.ts";
import { stepped } from "./stepped.ts";
import { conversation, sessionEvents } from "./transcripts.ts";

export const [APP, OTHER, CLOSED] = ["app", "other", "closed"].map((name) => `/home/dev/${name}`);

/** What makes a session one of that repository's. */
export const inProject = (root, directory = root) => ({ projectID: root, directory });

export async function asking(settings = {}) {
  const k = withMemories(await stepped({ settings: { answersAgents: true, ...settings } }));
  const projects = [APP, OTHER, CLOSED].map((root) => ({ id: root, root, folders: [root, `${root}-worktree`] }));
  await changeConfig(k.db, (config) => ({ ...config, projects }));
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const briefs = new Map();
  const companion = { ask: async (_, id, text) => briefs.set(id, text) && `/data/keptlog/briefs/brief-${id}.md` };
  const start = () => createAgentHandler(k.ctx, { companion: () => companion, locate: async () => {} }, stop.signal);
  return Object.assign(k, {
    briefs,
    handler: start(),
    /** Forgets all that the background had only in memory. */
    restartHandler: () => (k.handler = start()),
    ask: (ask, request, caller = {}) =>
      k.handler.answer({ ask, args: [{ agent: "Codex", folder: APP, ...caller }, request] }),
    /** Records a session whose turns are pairs of a prompt and an answer, and resolves with its id. */
    async talk(turns, more = {}) {
      const recorded = conversation(k.now(), turns.length, { ...inProject(APP), ...more }, (turn) => turns[turn]);
      k.wait(2 * turns.length);
      await k.record(...sessionEvents(recorded));
      return recorded.info.id;
    },
    /** Delivers a session that teaches a memory, and resolves with its id. */
    learn: (topic, text, root = APP) => k.deliver(remember(topic, text), inProject(root)),
    async index() {
      for (let after = 0; after !== undefined; ) after = await indexSome(k.db, after);
    },
    /** The queries that the server has been sent. */
    queries: () =>
      k.memory.requests.filter(({ path }) => path.endsWith("/search/find")).map(({ body }) => JSON.parse(body).query),
  });
}
