// Scenarios of problems in an agent's run, on either version of OpenCode.

import { expect } from "vitest";
import { filterLog, NO_FILTER, toLogLine } from "../../lib/log/filter.ts";
import { openCode1 } from "../../lib/sources/opencode/v1/source.ts";
import { openCode2 } from "../../lib/sources/opencode/v2/source.ts";
import { readUnflushed } from "../../lib/store/status/overview.ts";
import { describePause } from "../../lib/transcript/run.ts";
import { sessionNamesOf } from "../../lib/transcript/session-names.ts";
import { openRequests, QUESTION, reply } from "../rig/agent-requests.ts";
import { webTab } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";

const DONE = { text: "Done." };
const REFUSED = { status: 401, error: { message: "Invalid API key" } };

/** Runs `cause` with the browser open, or closed. Resolves with a time that lies between it and the catch-up. */
async function during(w, isClosed, cause) {
  if (isClosed) w.close();
  await cause();
  if (!isClosed) return Number.POSITIVE_INFINITY;
  const back = Date.now() + 1;
  await until("the clock to pass it", () => Date.now() > back);
  await w.open();
  return back;
}

/** Resolves once the engine has begun an answer that holds these words. */
const begun = (session, words) =>
  until("the answer", async () => JSON.stringify((await session.messages()).slice(1)).includes(words));

/** What the engine says that a session is doing, if anything. */
async function activityOf({ engine }, { id }) {
  const access = { url: engine.url, username: "", password: engine.password?.() ?? "", timeoutMs: 60_000, fetch };
  const client = await (engine.password ? openCode2 : openCode1).server.connect(access);
  return client.activity(id, engine.project);
}

const whenever = (scenario) =>
  [false, true].map((isClosed) => ({
    ...scenario,
    name: `${scenario.name}, while the browser is ${isClosed ? "closed" : "open"}`,
    run: (w) => scenario.run(w, isClosed),
  }));

export const RUNS = [
  ...[
    ["permission", (w) => w.engine.tools.shell("rm -rf dist"), /^Fix login: waits for permission: \w+: rm -rf dist$/],
    ["question", () => QUESTION, /^Fix login: waits for an answer: Which database\?$/],
  ].flatMap(([kind, call, words]) =>
    whenever({
      name: `an agent asks a ${kind}`,
      codes: { "agent.asked": "" },
      alerts: [kind],
      async run(w, isClosed) {
        const session = await w.engine.session("Fix login");
        const back = await during(w, isClosed, async () => {
          await session.start(w.prompt(), { tools: [call(w)] }, DONE);
          await until("its request", async () => (await openRequests(w.engine, session.id)).length);
        });
        const { remedy, since } = await w.alert(kind, words);
        expect([remedy.url, since < back]).toEqual([webTab(w.toEngine.url, session.id), true]);
        expect((await fetch(remedy.url)).headers.get("content-type")).toContain("html");
        await reply(w.engine, session.id);
      },
    }),
  ),
  {
    name: "a wait outlasts the background, leaves when it is answered unheard, and does not return with the next run",
    codes: { "session.aborted": "" },
    async run(w) {
      const session = await w.engine.session("Fix login");
      const ask = () => session.start(w.prompt(), { tools: [w.engine.tools.shell("rm -rf dist")] }, DONE);
      await ask();
      const { key, since } = await w.alert("permission", /rm -rf/);
      w.close();
      await w.open();
      await until("the read", async () => (await w.session(session.id)).busyOn);
      expect(await w.alert("permission", /rm -rf/)).toMatchObject({ key, since });
      await during(w, true, async () => {
        await session.abort();
        await until("the run to end", async () => !(await activityOf(w, session)));
        await session.start(w.prompt(), { text: "Still at work", holdAfter: 1 });
        await until("the next run", () => activityOf(w, session));
      });
      await w.ok();
      expect([(await w.session(session.id)).busyOn, await w.k.logs("agent.asked")]).toMatchObject([
        w.toEngine.url,
        [{ count: 1 }],
      ]);
      await session.abort();
    },
  },
  ...whenever({
    name: "a run fails",
    codes: { "provider.error": /prompt again/ },
    alerts: ["run-failed"],
    async run(w, isClosed) {
      const session = await w.engine.session("Add CSV export");
      const back = await during(w, isClosed, () => session.say(w.prompt(), REFUSED));
      const { remedy, since } = await w.alert("run-failed", /^Add CSV export: the run failed: Invalid API key$/);
      const rows = await w.logged("provider.error");
      expect(rows).toMatchObject([{ count: 1, sessionId: session.id, messageId: (await session.said()).at(-1).id }]);
      expect([remedy.messageId, since < back, rows[0].time < back]).toEqual([rows[0].messageId, true, true]);
      expect((await w.session(session.id)).lastError).toBe("Invalid API key");
      await session.say(w.prompt(), DONE);
    },
  }),
  ...whenever({
    name: "a failed run is undone",
    async run(w, isClosed) {
      const session = await w.engine.session("Add CSV export");
      await session.say(w.prompt(), REFUSED);
      await w.alert("run-failed", /Invalid API key/);
      const [{ id: messageID }] = await session.said();
      await during(w, isClosed, () => session.post(w.engine.password ? "/revert/stage" : "/revert", { messageID }));
    },
  }),
  {
    name: "a run that was heard to begin fails unheard, and is dismissed",
    async run(w) {
      const session = await w.engine.session("Add CSV export");
      await session.start(w.prompt(), { status: 429, retryAfterMs: 1500 }, REFUSED);
      await w.logged("provider.retry");
      await during(w, true, async () => {
        await begun(session, "Invalid API key");
        await until("the run to end", async () => !(await activityOf(w, session)));
      });
      const { key } = await w.alert("run-failed", /Invalid API key/);
      await w.commands.dismiss([key]);
      await expect.poll(async () => (await w.session(session.id)).troubledAt).toBeUndefined();
    },
  },
  ...whenever({
    name: "a run keeps retrying",
    codes: { "provider.retry": /by itself/ },
    alerts: ["retrying"],
    async run(w, isClosed) {
      const session = await w.engine.session("Release notes");
      const back = await during(w, isClosed, async () => {
        await session.start(w.prompt(), { status: 429, retryAfterMs: 120_000, error: { message: "Quota used up" } });
        await until("the retry", async () =>
          /Quota used up/.test(JSON.stringify([await activityOf(w, session), await session.messages()])),
        );
      });
      const { remedy } = await w.alert("retrying", /^Release notes: keeps retrying, attempt \d: Quota used up$/);
      const [{ time }] = await w.logged("provider.retry");
      expect([remedy.kind, describePause(await w.session(session.id)), time < back]).toEqual([
        "agent",
        "retrying",
        true,
      ]);
      await session.abort();
      await w.commands.flush(session.id);
      await w.committed(session.id);
    },
  }),
  ...whenever({
    name: "failed commands, one refusal and pending messages need nobody",
    codes: { "tool.failed": /agent was told/, "session.seen": "" },
    async run(w, isClosed) {
      const { shell, subagent } = w.engine.tools;
      const session = await w.engine.session("Fix login, again");
      const secret = `ghp_${"a1B2".repeat(9)}`;
      const tests = { tools: [shell('seq 3000; echo "$(cat token) 2 tests failed"; exit 1')] };
      const child = w.prompt("Build it");
      w.model.script(child, { tools: [shell("echo no such crate; exit 101")] }, DONE);
      const steps = [{ status: 429 }, { tools: [shell(`echo ${secret} > token`)] }, tests, tests];
      const back = await during(w, isClosed, () =>
        session.say(w.prompt(), ...steps, { tools: [shell("exit 1")] }, { tools: [subagent("Build", child)] }, DONE),
      );
      await until("the subagent's failure", async () =>
        JSON.stringify(await w.k.logs("tool.failed")).includes("crate"),
      );
      await w.logged("tool.failed", 3);
      const [lines, names] = [(await w.k.logs()).map(toLogLine), sessionNamesOf(await w.db.sessions.toArray())];
      const found = (filter) => filterLog(lines, { ...NO_FILTER, ...filter }, names, Date.now()).lines;
      const rows = found({ text: 'code:tool session:"Fix login, again"' });
      expect(rows.map(({ count, details }) => [count, details.exitCode, details.title.slice(0, 6)])).toEqual([
        [1, 101, "echo n"],
        [1, 1, "exit 1"],
        [2, 1, "seq 30"],
      ]);
      expect([rows[2].details.output, rows[0].time < back]).toEqual([
        expect.stringMatching(/^29\d\d\n.*<masked> 2 tests failed$/s),
        true,
      ]);
      expect([found({ session: session.id, text: "code:tool" }), found({ text: "code:tool again" })]).toEqual([
        rows,
        rows,
      ]);
      expect(names.get(rows[0].sessionId)).toMatchObject({
        title: "Fix login, again",
        subagent: expect.stringContaining("Build"),
      });
      expect(w.k.badges.filter(({ title }) => title.includes("Fix login"))).toEqual([]);
    },
  }),
  {
    name: "an engine is killed in mid-answer, and Flush now says why the answer waits",
    codes: {
      "engine.unreachable": /Start OpenCode/,
      "engine.disconnected": "",
      "engine.connected": "",
      "engine.gap": "",
      "message.interrupted": /kept and will be delivered/,
    },
    async run(w) {
      const session = await w.engine.session("Cut off");
      await session.start(w.prompt(), { text: "Half of an answer", holdAfter: 2 }, DONE);
      await until("the text", async () => (await w.k.texts(session.id))[1]?.includes("Half of"));
      await w.commands.flush();
      expect(await readUnflushed(w.db)).toMatchObject([{ reason: expect.stringContaining("still going") }]);
      await w.engine.stop();
      await w.bad(/OpenCode is not running/);
      await w.commands.flush();
      await expect.poll(() => readUnflushed(w.db)).toMatchObject([{ isCutOff: true, session: { id: session.id } }]);
      await w.commands.sendUnfinished(session.id);
      await expect.poll(async () => JSON.stringify(await w.memory.archived(`oc-${session.id}`))).toContain("Half of");
      await w.engine.start();
      await w.ok();
      await session.say(w.prompt("After the restart"));
      await w.commands.flush(session.id);
      await expect.poll(async () => JSON.stringify(await w.k.texts(session.id))).toContain("After the restart");
      expect(await w.logged("message.interrupted")).toMatchObject([{ count: 1 }]);
    },
  },
];
