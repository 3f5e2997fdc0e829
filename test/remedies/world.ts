// The whole background between an engine and a memory server, and a user who reads the verdict and does what it says.
// A story declares the log codes and the needs that it brings about. `tell` holds it to that, and to ending "ok".

import { describe, expect, onTestFinished, test } from "vitest";
import { LOG_CODES } from "../../lib/log/codes.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { verdictAttribute } from "../../lib/status/problem.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { running } from "../fakes/running.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { EXTRACTION } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { startProxy } from "../rig/proxy.ts";
import { LONG_TEST } from "../tags.ts";
import { MEMORY_SERVERS } from "./servers.ts";

export const refusal = (status, message = "No") => ({
  kind: "answer",
  status,
  body: { status: "error", error: { code: "REFUSED", message } },
});

/** Has `fault` take the requests that match, and returns a function that ends it. */
export function breaking(proxy, matches, fault) {
  proxy.fault = (seen) => (matches.test(`${seen.method} ${decodeURIComponent(seen.path)}`) ? fault : undefined);
  return () => (proxy.fault = () => undefined);
}

let made = 0;

async function startWorld({ engine, model }, startMemory, story) {
  const identity = { "x-openviking-user": `u${crypto.randomUUID().slice(0, 8)}` };
  const memory = await startMemory(identity["x-openviking-user"]);
  const engineHeaders = {};
  const [toEngine, toMemory] = await Promise.all([
    startProxy(engine.url, undefined, engineHeaders),
    startProxy(memory.url, undefined, identity),
  ]);
  onTestFinished(() => [toEngine, toMemory].forEach((proxy) => void proxy.stop()));
  const seen = new Set();
  const w = {
    engine,
    model,
    toEngine,
    toMemory,
    identity,
    engineHeaders,
    seen,
    memory,
    db: newDatabase(),
    login: { url: toEngine.url, username: "", password: engine.password?.() },
    memoryLogin: { url: toMemory.url, account: "", user: "" },
    permitted: true,
    now: Date.now,
    /** Starts the browser, on what the last one stored. */
    async open(options = story.options) {
      const delays = { resendWaitMs: 1500, requestMs: 8000, ...story.delays };
      const host = { hasHostPermission: async () => w.permitted, ...story.host?.(w) };
      const { db, k } = w;
      const all = { engine: { fetch }, memory: { fetch }, listening: false, db, delays, secrets: k?.secrets(), host };
      w.k = await running({ ...all, engines: k ? undefined : [], ...options });
      w.commands = w.k.commands;
    },
    close: () => w.k.stop(),
    async setUp() {
      await w.commands.connectMemory(w.memoryLogin);
      await w.commands.saveEngines([w.login]);
      await w.ok();
      await until("the first listing", async () => (await w.k.status()).listedThrough !== undefined);
    },
    overview: async () => ({ ...(await readOverview(w.db)), storageProblem: w.k.storageProblems.at(-1) ?? undefined }),
    verdict: async () => verdictOf(await w.overview()),
    ok: () => expect.poll(async () => JSON.stringify(await w.verdict())).toContain('"level":"ok"'),
    /** Waits for a bad verdict with these words. */
    async bad(words) {
      await expect.poll(async () => (await w.verdict()).sentence).toMatch(words);
      const verdict = await w.verdict();
      expect(verdictAttribute(verdict)).not.toBe("ok");
      return verdict;
    },
    async alert(kind, words) {
      const find = async () => activeAlerts(await w.overview()).find((need) => need.kind === kind);
      await expect.poll(async () => (await find())?.sentence).toMatch(words);
      const need = await find();
      expect([verdictAttribute(await w.verdict()) === "ok", need.since > w.began, need.since <= Date.now()]).toEqual([
        false,
        true,
        true,
      ]);
      seen.add(kind);
      return need;
    },
    /** Resolves with the rows of a code, once there are that many. */
    async logged(code, least = 1) {
      await until(code, async () => (await w.k.logs(code)).length >= least);
      seen.add(code);
      return w.k.logs(code);
    },
    began: Date.now(),
    /** The scripted model picks its steps by the prompt, so no two are alike. */
    prompt: (text = "Go on") => `${text} (${++made}) ${EXTRACTION.empty}`,
    session: (id) => w.db.sessions.get(id),
    /** One turn in a session with nothing pending, recorded: a flush passes over what is not yet stored. */
    async turn(session, said = w.prompt()) {
      await session.say(said);
      await until("the turn", async () => (await w.session(session.id))?.counts.pending === 2);
      return session;
    },
    /** A new session of one turn, recorded. */
    talk: async (title = "Fix login", said = w.prompt(), project) => w.turn(await engine.session(title, project), said),
    committed: (id) => until("the commit", async () => (await w.session(id)).counts.pending === 0),
    async deliver(...args) {
      const session = await w.talk(...args);
      await w.commands.flush(session.id);
      await w.committed(session.id);
      return session;
    },
  };
  await w.open();
  if (!story.setsUp) await w.setUp();
  return w;
}

async function check(story, w) {
  const { codes = {}, alerts = [] } = story;
  await story.run(w);
  await w.ok();
  for (const [code, words] of Object.entries(codes)) {
    if (!w.seen.has(code)) await w.logged(code);
    expect(LOG_CODES[code].remedy ?? "", code).toMatch(words || /^$/);
  }
  expect(alerts.filter((kind) => !w.seen.has(kind))).toEqual([]);
}

/**
 * `codes` gives, for each warning and error, the words of its cure that the story follows.
 * `npm test` tells the stories on the fake memory server, and the full run on the real one too.
 */
export function tell(stories, servers) {
  for (const [kind, startMemory] of Object.entries(MEMORY_SERVERS))
    describe(`with the ${kind} memory server`, kind === "real" ? LONG_TEST : {}, () => {
      for (const story of stories.filter(({ needsRealServer }) => kind === "real" || !needsRealServer))
        test(story.name, { timeout: story.timeoutMs ?? 180_000 }, async () =>
          check(story, await startWorld(servers(), startMemory, story)),
        );
    });
}
