// From the real Claude Code and Codex, through the companion, to committed messages in the real memory server.

import { execFileSync, execSync } from "node:child_process";
import { dirname } from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { violations } from "../rig/appearance.ts";
import { commandsFrom } from "../rig/commands.ts";
import { envIn } from "../rig/companion.ts";
import { hostPrompt } from "../rig/host-prompt.ts";
import { claude, claudeAsking, codex, newWorkplace } from "../rig/jsonl-agents.ts";
import { remember } from "../rig/model.ts";
import { packageOf, placePackage } from "../rig/packages.ts";
import { attributes, press, text, texts } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { openDetails } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const AGENTS = [
  ["cc", claude],
  ["cx", codex],
];

/** The companions that a browser has started from this home folder. */
const companionsIn = (home) =>
  String(execFileSync("ps", ["-eo", "pid=,args=", "-ww"]))
    .split("\n")
    .flatMap((line) => (line.includes(`${home}/.local/share/keptlog-companion/`) ? Number.parseInt(line, 10) : []));

inEachBrowser("the companion", (name) => {
  let memory;
  let place;
  let prompt;
  let ext;
  let extension;
  let sessions;
  const start = async (options) => {
    const { home } = place;
    ext = await launchForTest(name, { defaults: { memory: memory.url }, home, extension, lasting: true, ...options });
  };
  const state = (page) => attributes(page, "[data-companion]", "data-companion");
  const sent = async (short, id) =>
    (await memory.archived(`${short}-${id}`)).flatMap(({ parts }) =>
      parts.map((part) => part.text ?? part.tool_output.trim()),
    );

  /** Prompts each agent once, runs `meanwhile`, and waits until both turns are in memory. */
  async function turn(words, meanwhile) {
    for (const [short, agent] of AGENTS) await agent.say(place, words, { resume: sessions[short] });
    await meanwhile();
    for (const [short] of AGENTS) {
      const page = await ext.open(`sessions.html#/session/${sessions[short]}`);
      await expect.poll(() => text(page)).toMatch(new RegExp(`${words}[\\s\\S]*Noted`));
      // A browser that has just started may have flushed the turn already, and then the page has no button for it.
      await commandsFrom(page).flush(sessions[short]);
      await expect
        .poll(async () => new Set(await attributes(page, "article", "data-state")))
        .toEqual(new Set(["committed"]));
      await page.close();
      expect((await sent(short, sessions[short])).slice(-2)).toEqual([words, "Noted."]);
    }
  }

  beforeEach(async () => {
    [memory, place, prompt] = [await ownMemory(), newWorkplace(await startAgentModel()), await hostPrompt(name)];
    onTestFinished(() => prompt.stop().then(place.model.stop));
    extension = placePackage(name, packageOf(name), scratch("extension"));
    sessions = {};
    await start({ display: prompt.display });
  });

  /**
   * Sets the companion up through the settings page, and resolves with that page. `inspect` runs before and after the
   * install.
   */
  async function setUp(inspect = async () => {}) {
    await ext.commands.saveSettings({ delays: { extractionMs: 500 } });
    let options = await ext.open("options.html#companion");
    await press(options, "Connect memory server");
    expect(await state(options)).toEqual(["off"]);
    const program = await ext.download(() => press(options, "Download the companion"));
    const [command] = await texts(options, "#companion .command code");
    await prompt.answer(ext, options, "allow", () => press(options, "Turn the companion on"));
    if (name === "chromium") {
      // Turn on developer mode, as a user of an unpacked extension has. Without it, Chromium disables the extension on
      // restart.
      const extensions = await ext.visit("chrome://extensions");
      await extensions.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
      await press(options, "Restart Keptlog");
      await until("the old page to close", () => options.isClosed());
      options = await (
        await ext.browser.waitForTarget((target) => target.url().endsWith("options.html#companion"))
      ).page();
    }
    await expect
      .poll(() => text(options, "#companion"))
      .toMatch(/not installed for this browser.*Flatpak.*import their folders/);
    await inspect(options);
    // This Chromium has a user data folder of its own.
    execSync(`${command} --profile ${ext.profile}`, { cwd: dirname(program), env: envIn(place.home) });
    await expect.poll(() => state(options)).toEqual(["ok"]);
    await inspect(options);
    return options;
  }

  /** Checks that a turn appears live, and is then committed, verified and found by search. */
  async function expectTurnInMemory(short, agent) {
    place.model.script("List", agent.shell("echo north"), { text: `One bed for ${short}.` });
    const { id } = await agent.say(place, "List the beds");
    const page = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(3).fill("pending"));
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(3).fill("committed"));
    expect(await sent(short, id)).toEqual(["List the beds", "north", `One bed for ${short}.`]);
    expect((await memory.archived(`${short}-${id}`))[0].peer_id).toBe("example.com-acme-app");
    await openDetails(page);
    await press(page, "Verify");
    await page.evaluate(`location.hash = "#/logs?q=code:verify.ok ${id}"`);
    await expect.poll(() => text(page, "[data-log-code]")).toContain(`3 messages in ${short}-${id}`);
    await page.evaluate(`location.hash = '#/search?q="bed for ${short}"'`);
    await expect.poll(() => text(page, "main")).toContain("List the beds");
    await page.close();
  }

  async function beginSessions() {
    place.model.script("List", { text: "One bed." });
    place.model.script("Again", { text: "Noted." });
    for (const [short, agent] of AGENTS) sessions[short] = (await agent.say(place, "List the beds")).id;
  }

  test(
    "is set up from the settings alone, keeps history local, delivers both agents, and ends when turned off",
    LONG_TEST,
    async () => {
      const history = await claude.say(place, "From before the companion");
      const options = await setUp(async (page) => expect(await violations(ext, page)).toEqual([]));
      const page = await ext.open(`sessions.html#/session/${history.id}`);
      await expect.poll(() => attributes(page, "article", "data-state")).toEqual(["local", "local"]);
      await page.close();
      for (const [short, agent] of AGENTS) await expectTurnInMemory(short, agent);
      expect(await sent("cc", history.id)).toEqual([]);
      await press(options, "Turn the companion off");
      await expect.poll(() => state(options)).toEqual(["off"]);
      await expect.poll(() => companionsIn(place.home)).toEqual([]);
    },
  );

  test(
    "a wait for a permission needs the user, and the verdict is good again once it is given",
    LONG_TEST,
    async () => {
      await setUp();
      place.model.script("Clear", claude.shell("rm -rf dist"), { text: "Cleared." });
      const grant = claudeAsking(place, "Clear the build");
      const popup = await ext.open("popup.html");
      await expect.poll(() => text(popup, "[data-need=permission]")).toContain("rm -rf dist");
      await grant();
      await expect.poll(() => attributes(popup, "[data-verdict]", "data-verdict")).toEqual(["ok"]);
    },
  );

  test(
    "nothing is lost or sent twice when the companion is killed, or the browser, which ends the companion",
    LONG_TEST,
    async () => {
      await setUp();
      await beginSessions();
      const [pid] = companionsIn(place.home);
      process.kill(pid, "SIGSTOP");
      await turn("Again, with no companion", () => process.kill(pid, "SIGKILL"));

      // Both browsers write a grant to the profile some seconds later, and at once when they quit.
      await ext.close();
      await start({ profile: ext.profile });
      await until("the companion", () => companionsIn(place.home).length > 0);
      process.kill(ext.browser.process().pid, "SIGKILL");
      await until("its end", () => companionsIn(place.home).length === 0);
      await ext.kill();
      await turn("Again, with no browser", () => start({ profile: ext.profile }));
      for (const [short] of AGENTS) expect(await sent(short, sessions[short])).toHaveLength(6);
    },
  );

  test.each(AGENTS)("a memory that a turn of %s taught leads back to it", LONG_TEST, async (short, agent) => {
    await setUp();
    await beginSessions();
    const page = await ext.open(`sessions.html#/session/${sessions[short]}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(["pending", "pending"]);
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(["committed", "committed"]);
    const fact = `Waters the ${short} bed daily`;
    await agent.say(place, `Take note ${remember(short, fact)}`, { resume: sessions[short] });
    await expect.poll(() => attributes(page, "article[data-state=pending]", "data-message-id")).toHaveLength(2);
    const [prompt] = await attributes(page, "article[data-state=pending]", "data-message-id");
    await press(page, "Flush now");
    await expect.poll(() => text(page, "article"), { timeout: 120_000 }).toContain(`This turn taught${fact}`);
    await press(page, fact, ".transcript");
    await press(page, "List the beds, turn 2", "[aria-label=History]");
    await expect.poll(() => attributes(page, "article.target", "data-message-id")).toEqual([prompt]);
  });
});
