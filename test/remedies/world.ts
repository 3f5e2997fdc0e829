// Runs the whole background between an engine and a memory server, with a user who reads the status and follows its
// advice. A scenario declares the log codes and alerts that it causes. `runScenarios` checks that it causes them, and
// that the status ends as "ok".

import { describe, expect, onTestFinished, test } from "vitest";
import { LOG_CODES } from "../../lib/log/codes.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { verdictAttribute } from "../../lib/status/problem.ts";
import { terminalStatus } from "../../lib/status/terminal.ts";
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

/** Applies `fault` to the requests that match, and returns a function that removes it. */
export function breaking(proxy, matches, fault) {
  proxy.fault = (seen) => (matches.test(`${seen.method} ${decodeURIComponent(seen.path)}`) ? fault : undefined);
  return () => (proxy.fault = () => undefined);
}

/** An agent can run `keptlog status`, so whatever the problem is, that must name no session or project. */
async function expectNothingQuoted(w) {
  const [overview, sessions] = [await w.overview(), await w.db.sessions.toArray()];
  const told = JSON.stringify(terminalStatus(overview, { origin: "" }, (text) => text));
  const words = sessions.flatMap(({ id, directory, about }) => [id, directory, about?.title]);
  expect(words.filter((word) => word && told.includes(word))).toEqual([]);
}

let made = 0;

async function startWorld({ engine, model }, startMemory, scenario) {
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
    /** Starts the background, on the database that the previous one left. */
    async open(options = scenario.options) {
      const delays = { resendWaitMs: 1500, requestMs: 8000, ...scenario.delays };
      const host = { hasHostPermission: async () => w.permitted, ...scenario.host?.(w) };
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
    /** Waits for a warning or error status that contains these words. */
    async bad(words) {
      await expect.poll(async () => (await w.verdict()).sentence).toMatch(words);
      const verdict = await w.verdict();
      expect(verdictAttribute(verdict)).not.toBe("ok");
      await expectNothingQuoted(w);
      return verdict;
    },
    async alert(kind, words) {
      const find = async () => activeAlerts(await w.overview()).find((alert) => alert.kind === kind);
      await expect.poll(async () => (await find())?.sentence).toMatch(words);
      const alert = await find();
      expect([verdictAttribute(await w.verdict()) === "ok", alert.since > w.began, alert.since <= Date.now()]).toEqual([
        false,
        true,
        true,
      ]);
      await expectNothingQuoted(w);
      seen.add(kind);
      return alert;
    },
    /** Resolves with the rows of a code, once there are that many. */
    async logged(code, least = 1) {
      await until(code, async () => (await w.k.logs(code)).length >= least);
      seen.add(code);
      return w.k.logs(code);
    },
    began: Date.now(),
    /** The scripted model picks its steps by the prompt, so each prompt is unique. */
    prompt: (text = "Go on") => `${text} (${++made}) ${EXTRACTION.empty}`,
    session: (id) => w.db.sessions.get(id),
    /**
     * Runs one turn in a session with nothing pending, and waits until it is recorded. A flush skips what is not stored
     * yet.
     */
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
  if (!scenario.setsUp) await w.setUp();
  return w;
}

async function check(scenario, w) {
  const { codes = {}, alerts = [] } = scenario;
  await scenario.run(w);
  await w.ok();
  for (const [code, words] of Object.entries(codes)) {
    if (!w.seen.has(code)) await w.logged(code);
    expect(LOG_CODES[code].remedy ?? "", code).toMatch(words || /^$/);
  }
  expect(alerts.filter((kind) => !w.seen.has(kind))).toEqual([]);
}

/**
 * A scenario's `codes` gives, for each warning and error, the words of the remedy that it follows. `npm test` runs the
 * scenarios on the fake memory server, and the full run also on the real one.
 */
export function runScenarios(scenarios, servers) {
  for (const [kind, startMemory] of Object.entries(MEMORY_SERVERS))
    describe(`with the ${kind} memory server`, kind === "real" ? LONG_TEST : {}, () => {
      for (const scenario of scenarios.filter(({ needsRealServer }) => kind === "real" || !needsRealServer))
        test(scenario.name, { timeout: scenario.timeoutMs ?? 180_000 }, async () =>
          check(scenario, await startWorld(servers(), startMemory, scenario)),
        );
    });
}
