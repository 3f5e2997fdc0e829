// What one agent learns reaches the next. All is real: the four agents, the server, the browser and the npm package.

import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { violations } from "../rig/appearance.ts";
import { launch } from "../rig/browser.ts";
import { startEngine } from "../rig/engine.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { claude, codex, newRepository, newWorkplace } from "../rig/jsonl-agents.ts";
import { EXTRACTION, remember, startModel } from "../rig/model.ts";
import { press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { installCommand, startCommand, TARBALL } from "../rig/tarball.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser } from "./browsers.ts";

const SECRET = "Zq7Lm2Xc9Vb4Nt6K";

/** `say` resolves with the agent's last request to its model, which has the whole conversation. */
function fileAgent(agent, place, prefix, searchStep) {
  return {
    searchStep,
    shellStep: agent.shell,
    begin(folder) {
      const session = {
        async say(prompt, ...steps) {
          if (steps.length > 0) place.model.script(prompt, ...steps);
          Object.assign(session, await agent.say(place, prompt, { resume: session.id, folder }));
          session.inMemory = `${prefix}-${session.id}`;
          return JSON.stringify(place.model.requests.at(-1));
        },
      };
      return session;
    },
  };
}

function engineAgent(engine, model, searchStep) {
  return {
    searchStep,
    shellStep: (command) => ({ tools: [engine.tools.shell(command)] }),
    begin(folder) {
      let own;
      const session = {
        async say(prompt, ...steps) {
          own ??= await engine.session("Work", folder);
          Object.assign(session, { id: own.id, inMemory: `oc-${own.id}`, own });
          await own.say(prompt, ...steps);
          return model.lastRequest();
        },
      };
      return session;
    },
  };
}

const calling = (name, toArgs) => (query) => ({ tools: [{ name, args: toArgs(query) }] });

async function newComputer(browser) {
  const [memory, model, place] = [await ownMemory(), await startModel(), newWorkplace(await startAgentModel())];
  const { home, project } = place;
  for (const folder of [".claude", ".codex", ".openviking"]) mkdirSync(join(home, folder));
  writeFileSync(join(home, ".openviking/ovcli.conf"), JSON.stringify({ url: memory.url }));
  const [command, first, second] = await Promise.all([
    installCommand(home, TARBALL),
    startEngine(model, { project }),
    startEngine2(model, { home, project }),
  ]);
  onTestFinished(() => Promise.all([first, second, place.model, model].map(async (service) => service.stop())));
  const run = (...args) => startCommand(command, home, args, {}, project);
  const profile = scratch(browser);
  const setup = run("setup", "--yes", "--agents", ...(browser === "chromium" ? ["--profile", profile] : []));
  await until("the step", () => setup.output().includes("Waiting for the browser"));
  // The two versions cannot share a home, since they would share their sessions.
  cpSync(join(home, ".config/opencode/plugins"), join(first.home, ".config/opencode/plugins"), { recursive: true });
  const [, extension] = setup.output().match(browser === "chromium" ? /choose:\n +(.+)/ : /pick:\n +(.+)/);
  const ext = await launch(browser, { profile, home, extension, lasting: true, defaults: { engine: first.url } });
  onTestFinished(() => ext.close());
  expect(await setup.ended).toMatchObject({ code: 0, output: expect.stringContaining("Agents are given their") });
  await ext.commands.saveSettings({ delays: { idleMs: 300, settleMs: 100, extractionMs: 200, retryMaxMs: 2400 } });
  const agents = {
    claude: fileAgent(
      claude,
      place,
      "cc",
      calling("mcp__keptlog__search", (query) => ({ query })),
    ),
    codex: fileAgent(
      codex,
      place,
      "cx",
      calling("exec", (query) => `text(await tools.mcp__keptlog__search({query: "${query}"}))`),
    ),
    first: engineAgent(
      first,
      model,
      calling("keptlog_search", (query) => ({ query })),
    ),
    second: engineAgent(
      second,
      model,
      calling("execute", (query) => ({ code: `return await tools.keptlog.search({query: "${query}"})` })),
    ),
  };
  const status = async () => JSON.parse((await run("status", "--json").ended).stdout);
  return {
    ...{ memory, place, ext, run, command, agents, status },
    sentToServer: (path = /./) =>
      memory.proxy.seen
        .filter((seen) => path.test(seen.path))
        .map((seen) => decodeURIComponent(seen.path) + seen.body)
        .join("\n"),
    learned: (words) =>
      until(`the memory of ${words}`, async () => (await ext.rows("memories")).some((one) => one.text.includes(words))),
    async allCommitted({ id }) {
      const isDone = ({ id: own, counts, busyOn }) =>
        own === id && !busyOn && counts.committed > 0 && counts.pending === 0;
      await until("the commit", async () => (await ext.rows("sessions")).some(isDone));
    },
  };
}

const quiet = (words) => `${words} ${EXTRACTION.empty}`;
const FACTS = ["aubergine", "beetroot", "celeriac", "daikon"];
const ANSWERS = ["flamingo", "giraffe", "heron", "iguana"];

inEachBrowser("agents", (browser) => {
  test(
    "each gets the others' facts and turns, and nothing that is private or another project's",
    LONG_TEST,
    async () => {
      const { memory, place, ext, agents, sentToServer, learned, allCommitted } = await newComputer(browser);
      const [closed, other] = ["closed", "other"].map((name) => newRepository(join(place.home, name)));
      await ext.commands.saveSettings({ localProjects: [closed] });
      const all = Object.values(agents);
      const elsewhere = agents.claude.begin(other);
      await elsewhere.say(quiet("The mascot of OTHERPROJECT"));
      const keptLocal = agents.first.begin(place.project);
      await keptLocal.say(quiet("Hello"));
      await ext.commands.keepLocal(keptLocal.id, true);
      await keptLocal.say("The mascot of PRIVATESESSION");

      // Each is taught a fact, and the next one's first prompt gets it.
      const [sessions, requests] = [all.map((agent) => agent.begin(place.project)), []];
      for (const [i, session] of sessions.entries()) {
        const hidden = `<private>mascot PRIVATESPAN${i}</private> mascot DB_PASSWORD=${SECRET}${i}\n`;
        const taught = remember(`tests-${i}`, `- Names its tests after the ${FACTS[i]}`);
        requests.push(await session.say(`${taught} ${hidden}`, { text: `Our mascot is the ${ANSWERS[i]}.` }));
        expect(FACTS.filter((fact) => requests[i].includes(fact))).toEqual(FACTS.slice(0, i + 1));
        await learned(FACTS[i]);
      }

      // A later prompt asks the server, and gets only what its session does not have yet.
      for (const [i, session] of sessions.entries()) {
        const request = await session.say(
          quiet(`Question ${i} on tests <private>PRIVATESPAN${i}</private> DB_PASSWORD=${SECRET}${i}\n`),
        );
        expect(FACTS.map((fact) => request.split(`${fact}\\n</memory>`).length - 1)).toEqual([1, 1, 1, 1]);
        expect(sentToServer(/search\/find/)).toContain(`Question ${i} on tests  DB_PASSWORD=<masked>`);
      }

      // A private project gets memories from the local copy, and cannot search even its own sessions.
      for (const agent of all) {
        const session = agent.begin(closed);
        await session.say("The mascot of PRIVATEPROJECT");
        expect(await session.say("Again the tests of PRIVATEPROJECT")).toContain(FACTS[0]);
      }

      for (const [i, session] of sessions.entries()) {
        const request = await session.say(quiet(`Look it up, ${i}`), all[i].searchStep("mascot"), { text: "Found." });
        const next = (i + 1) % 4;
        expect(request).toContain(`Our mascot is the ${ANSWERS[next]}`);
        expect(request).toContain(`session ${sessions[next].id}, turn 1`);
        expect(request).not.toMatch(
          new RegExp(`PRIVATESESSION|PRIVATEPROJECT|OTHERPROJECT|(?:PRIVATESPAN|${SECRET})[^${i}]`),
        );
      }

      for (const [i, session] of sessions.entries()) {
        await expect.poll(async () => JSON.stringify(await memory.archived(session.inMemory))).toContain("Found.");
        const archived = JSON.stringify(await memory.archived(session.inMemory));
        expect([...FACTS, ...ANSWERS].filter((word) => archived.includes(word))).toEqual([FACTS[i], ANSWERS[i]]);
        const recalls = (await ext.rows("recalls")).filter(({ sessionId }) => sessionId === session.id);
        expect(recalls.flatMap(({ given }) => given.map(({ title }) => title.split(" ").at(-1))).sort()).toEqual(FACTS);
      }
      await allCommitted(elsewhere);
      expect(sentToServer()).not.toMatch(new RegExp(`PRIVATE|${SECRET}|keptlog-history|Quoted history`));
      const asked = (await ext.rows("logs")).filter(({ code }) => code === "recall.answered");
      expect(asked.map(({ details }) => [details.agent, details.project])).toEqual(
        ["Claude Code", "Codex", "OpenCode", "OpenCode"].map((agent) => [agent, place.project]),
      );
    },
  );

  test("a command that an agent runs in another project's folder gets only the agent's own", LONG_TEST, async () => {
    const { place, agents, command, allCommitted } = await newComputer(browser);
    const other = newRepository(join(place.home, "other"));
    for (const [folder, name] of [
      [other, "OTHERPROJECT"],
      [place.project, "OWNPROJECT"],
    ]) {
      const session = agents.claude.begin(folder);
      await session.say(quiet(`The mascot of ${name}`));
      await allCommitted(session);
    }
    for (const [name, agent] of Object.entries(agents)) {
      // OpenCode 1 has a home of its own here, without the companion's socket.
      const step = agent.shellStep(`sh -c 'cd ${other} && HOME=${place.home} ${command} search mascot'`);
      const request = await agent.begin(place.project).say(quiet(`Look elsewhere, ${name}`), step, { text: "Done." });
      expect([request.includes("OWNPROJECT"), request.includes("OTHERPROJECT")]).toEqual([true, false]);
    }
  });

  test("the button starts another agent with a brief, links the two, and sends no brief", LONG_TEST, async () => {
    const { memory, place, ext, run, agents, allCommitted } = await newComputer(browser);
    const earlier = agents.claude.begin(place.project);
    await earlier.say(quiet("Water the artichokes"), claude.shell("ls /no-such-bed"), {
      text: "I decided to use a hose.",
    });
    await allCommitted(earlier);
    const page = await ext.open(`sessions.html#/session/${earlier.id}`);
    await press(page, "Continue in another agent…");
    await expect.poll(() => text(page, "dialog .command code")).toMatch(/^cd \S+ && codex '/);
    expect(await text(page, ".brief")).toMatch(/Water the artichokes[\s\S]*use a hose[\s\S]*ls \/no-such-bed → exit 2/);
    expect(await violations(ext, page)).toEqual([]);
    const command = await text(page, "dialog .command code");
    expect([command.includes("artichokes"), (await run("continue", earlier.id, "--in", "codex").ended).stdout]).toEqual(
      [false, `${command}\n`],
    );
    await press(page, "Close");

    const [, prompt, file] = command.match(/'(.* (\S+))'$/);
    for (const agent of [agents.codex, agents.first, agents.second, agents.claude]) {
      const later = agent.begin(place.project);
      const steps = agent === agents.codex ? [`cat ${file}`, `grep hose ${file}`].map(codex.shell) : [];
      expect(await later.say(prompt, ...steps, { text: quiet("On it.") })).toContain("Water the artichokes");
      await expect.poll(async () => JSON.stringify(await memory.archived(later.inMemory))).toContain("On it.");
      expect(JSON.stringify(await memory.archived(later.inMemory))).not.toMatch(/artichokes|use a hose/);
    }
    await expect.poll(() => text(page, ".session-header .about")).toMatch(/(?:Continued in.*){4}/);
    await press(page, "Continued in Codex");
    await expect.poll(() => text(page, ".session-header .about")).toContain("Continues “Water the artichokes");
    expect(readFileSync(file, "utf8")).toContain("<keptlog-history");
  });

  test("the switch turns it off, and with the browser closed a session is told once", LONG_TEST, async () => {
    const { place, ext, run, agents, status, learned } = await newComputer(browser);
    await agents.claude.begin(place.project).say(remember("tests", "- Names its tests after the aubergine"));
    await learned("aubergine");
    const page = await ext.open("options.html#agents");
    await press(page, "Give agents their project's memories and history");
    await expect.poll(async () => (await status()).answersAgents).toBe(false);
    expect((await run("setup", "--yes", "--agents").ended).output).toContain("Only you can turn it on");
    expect(await agents.codex.begin(place.project).say(quiet("The tests"))).not.toContain("aubergine");
    expect(await run("search", "aubergine").ended).toMatchObject({
      code: 2,
      output: expect.stringContaining("turned off"),
    });

    await ext.close();
    await expect.poll(async () => (await status()).running).toBe(false);
    const sessions = Object.values(agents).map((agent) => agent.begin(place.project));
    for (const session of sessions)
      for (const prompt of ["One", "Two"]) expect(await session.say(`Prompt ${prompt}`)).toContain(`Prompt ${prompt}`);
    const told = (lines) => lines.filter((line) => line.includes("Keptlog is not running"));
    const [inClaude, , , inSecond] = sessions;
    expect(
      told(readFileSync(inClaude.file, "utf8").split("\n")).filter((line) => line.includes("hook_system_message")),
    ).toHaveLength(1);
    expect(told((await inSecond.own.messages()).map((message) => JSON.stringify(message)))).toHaveLength(1);
  });
});
