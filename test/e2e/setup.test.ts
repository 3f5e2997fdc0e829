// From the npm package and `keptlog setup` to committed messages, with the real agents, server and browsers.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../scripts/tools.ts";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { violations } from "../rig/appearance.ts";
import { launch } from "../rig/browser.ts";
import { startEngine } from "../rig/engine.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { claude, codex, newWorkplace } from "../rig/jsonl-agents.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { attributes, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { installCommand, startCommand, TARBALL } from "../rig/tarball.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser } from "./browsers.ts";

/** A user's computer: the four agents, a memory server in OpenViking's settings, and the installed command. */
async function newComputer(name, source) {
  const [memory, model, place] = [await ownMemory(), await startModel(), newWorkplace(await startAgentModel())];
  const { home } = place;
  const [command, first, second] = await Promise.all([
    installCommand(home, source),
    startEngine(model),
    startEngine2(model, { home }),
  ]);
  onTestFinished(() => Promise.all([first, second, place.model, model].map(async (service) => service.stop())));
  mkdirSync(join(home, ".openviking"));
  writeFileSync(join(home, ".openviking/ovcli.conf"), JSON.stringify({ url: memory.url }));
  const computer = {
    memory,
    place,
    /** The id and the name in memory of each agent's session. */
    sessions: [],
    status: async () => JSON.parse((await startCommand(command, home, ["status", "--json"]).ended).stdout),
    run: (...args) => startCommand(command, home, args),

    /** Starts the setup, and loads what it names into a new profile, which is the one action in the browser. */
    async setUp() {
      const profile = scratch(name);
      const setup = computer.run("setup", "--yes", ...(name === "chromium" ? ["--profile", profile] : []));
      await until("the step", () => setup.output().includes("Waiting for the browser"));
      const [, extension] = setup.output().match(name === "chromium" ? /choose:\n +(.+)/ : /pick:\n +(.+)/);
      const ext = await launch(name, { profile, home, extension, lasting: true, defaults: { engine: first.url } });
      onTestFinished(() => ext.close());
      return { ext, setup };
    },

    /** Prompts each agent once, in the session that it had before. */
    async promptAll(words) {
      const prompt = `${words} ${EXTRACTION.empty}`;
      const [[cc], [cx], [v1], [v2]] = computer.sessions.length > 0 ? computer.sessions : [[], [], [], []];
      const say = async (engine, id) => {
        const session = id ? engine.resume(id) : await engine.session(words);
        return session.say(prompt).then(() => [session.id, `oc-${session.id}`]);
      };
      computer.sessions = await Promise.all([
        claude.say(place, prompt, { resume: cc }).then(({ id }) => [id, `cc-${id}`]),
        codex.say(place, prompt, { resume: cx }).then(({ id }) => [id, `cx-${id}`]),
        say(first, v1),
        say(second, v2),
      ]);
    },

    /** The first word of each prompt that the server holds, for each agent. */
    archivedPrompts: () =>
      Promise.all(
        computer.sessions.map(async ([, inMemory]) =>
          (await memory.archived(inMemory)).flatMap(({ role, parts }) =>
            role === "user" ? parts[0].text.split(" ")[0] : [],
          ),
        ),
      ),
  };
  return computer;
}

/** A session is flushed once it is idle. This shortens the wait for that, and presses nothing. */
const flushSoon = (ext) => ext.commands.saveSettings({ delays: { idleMs: 500, settleMs: 200 } });

async function setUpAndCommit(computer) {
  const history = await claude.say(computer.place, "From before the setup");
  const { ext, setup } = await computer.setUp();
  const { code, output } = await setup.ended;
  expect([code, output]).toEqual([
    0,
    expect.stringMatching(/OpenCode 2 at .* is paired[\s\S]*memory server at .* is connected/),
  ]);
  await flushSoon(ext);
  await computer.promptAll("First");
  await expect.poll(computer.archivedPrompts).toEqual(Array(4).fill(["First"]));
  await expect.poll(computer.status).toMatchObject({ verdict: "ok", messages: { pending: 0, committed: 8 } });
  expect(await computer.memory.archived(`cc-${history.id}`)).toEqual([]);
  return { ext, history };
}

test("the tarball is small, and has the command and both extensions and nothing else", () => {
  const paths = String(execFileSync("tar", ["-tzf", TARBALL]))
    .trim()
    .split("\n");
  expect(
    paths.filter((path) => !/^package\/dist\/(?:[\w-]+\.cjs$|(?:chrome|firefox)-mv3\/)/.test(path)).sort(),
  ).toEqual(["LICENSE", "README.md", "package.json"].map((file) => `package/${file}`));
  expect(paths.filter((path) => path.endsWith("/manifest.json"))).toHaveLength(2);
  expect(JSON.parse(execFileSync("tar", ["-xzOf", TARBALL, "package/package.json"])).dependencies).toBeUndefined();
  expect(statSync(TARBALL).size).toBeLessThan(3_000_000);
});

inEachBrowser("keptlog setup", (name) => {
  test("from the tarball it gets every agent committed", async () => {
    await setUpAndCommit(await newComputer(name, TARBALL));
  });

  test(
    "after a profile is deleted, a new one gets every session back, with nothing sent twice",
    LONG_TEST,
    async () => {
      const computer = await newComputer(name, TARBALL);
      const { ext: old, history } = await setUpAndCommit(computer);
      await old.commands.saveSettings({ localProjects: ["/work/secret"] });
      await old.commands.rename(computer.sessions[0][0], "Named by me");
      await expect.poll(async () => (await computer.status()).backup.waiting).toBe(0);
      const stored = (await old.rows("sessions")).map(({ id }) => id);
      await old.kill();
      await expect.poll(async () => (await computer.status()).running).toBe(false);
      rmSync(old.profile, { recursive: true, maxRetries: 5 });
      // Claude Code's own copy is gone too, so only the backup has its earlier session.
      rmSync(history.file);
      await computer.promptAll("Between");

      const { ext, setup } = await computer.setUp();
      await until("the offer", () => setup.output().includes("An earlier install has left a backup"));
      const page = await ext.open("options.html");
      await press(page, "Restore the backup…");
      await press(page, "Restore 5 sessions");
      await expect.poll(() => text(page, "#start")).toContain("Restored.");
      await expect.poll(() => page.evaluate("document.activeElement.textContent")).toMatch(/^\s*Restored/);
      expect((await setup.ended).code).toBe(0);
      await expect.poll(computer.archivedPrompts).toEqual(Array(4).fill(["First", "Between"]));
      await expect.poll(computer.status).toMatchObject({ verdict: "ok", messages: { pending: 0, committed: 16 } });
      const [sessions, meta] = [await ext.rows("sessions"), await ext.rows("meta")];
      expect([sessions.map(({ id }) => id), sessions.flatMap((session) => session.name ?? [])]).toEqual([
        stored,
        ["Named by me"],
      ]);
      expect(meta.find(({ key }) => key === "config").value.settings.localProjects).toEqual(["/work/secret"]);
      expect(await computer.archivedPrompts()).toEqual(Array(4).fill(["First", "Between"]));
    },
  );

  test(
    "the first-run page asks for the agents and ticks itself, and the companion can be turned off",
    LONG_TEST,
    async () => {
      const computer = await newComputer(name, TARBALL);
      const { ext, setup } = await computer.setUp();
      await setup.ended;
      const page = await ext.open("options.html");
      const ticked = () => attributes(page, "[data-step][data-done=true]", "data-step");
      await expect.poll(ticked).toEqual(["agent", "paired", "server"]);
      await press(page, "Claude Code", ".get-started");
      await expect.poll(ticked).toEqual(["agent", "server"]);
      expect(await violations(ext, page)).toEqual([]);
      expect(await text(page, ".get-started")).toContain(
        name === "firefox" ? "only while Firefox is open" : "Keep running",
      );
      await claude.say(computer.place, "Hello");
      await expect.poll(ticked).toEqual(["agent", "paired", "server"]);

      await press(page, "Turn the companion off");
      await expect.poll(async () => (await computer.status()).running).toBe(false);
      await press(page, "Turn the companion on", "#companion");
      const { backup } = await until("the companion", () =>
        computer.status().then((status) => status.backup && status),
      );
      const uninstall = computer.run("uninstall");
      expect([(await uninstall.ended).code, existsSync(backup.folder)]).toEqual([0, true]);
      expect(existsSync(join(dirname(dirname(backup.folder)), "extension"))).toBe(false);
    },
  );
});

test("from a git URL it installs too, and gets every agent committed", { ...LONG_TEST, timeout: 600_000 }, async () => {
  const computer = await newComputer("chromium", `git+${pathToFileURL(ROOT)}`);
  await setUpAndCommit(computer);
});
