// From the real Claude Code and Codex, through the companion, to committed messages in the real memory server.
import { execFileSync, execSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { BROWSERS } from "../../scripts/tools.ts";
import { claudeSession, JOURNALS } from "../fakes/journals.ts";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { launch } from "../rig/browser.ts";
import { envIn } from "../rig/companion.ts";
import { hostPrompt } from "../rig/host-prompt.ts";
import { claude, claudeAsking, codex, newWorkplace } from "../rig/journal-agents.ts";
import { violations } from "../rig/looks.ts";
import { remember } from "../rig/model.ts";
import { packageOf, placePackage } from "../rig/packages.ts";
import { attributes, choose, chooseFolder, control, drop, press, text, texts } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";

const AGENTS = [
  ["cc", claude],
  ["cx", codex],
];

/** The companions that a browser has started from this home folder. */
const companionsIn = (home) =>
  String(execFileSync("ps", ["-eo", "pid=,args=", "-ww"]))
    .split("\n")
    .flatMap((line) => (line.includes(`${home}/.local/share/keptlog-companion/`) ? Number.parseInt(line, 10) : []));

describe.each(BROWSERS)("in %s", (name) => {
  let memory;
  let place;
  let prompt;
  let ext;
  let history;
  const sessions = {};
  const extension = placePackage(name, packageOf(name), scratch("extension"));
  const start = async (options) => {
    const { home } = place;
    ext = await launch(name, { defaults: { memory: memory.url }, home, extension, lasting: true, ...options });
  };
  const state = (page) => attributes(page, "[data-companion]", "data-companion");
  const sent = async (short, id) =>
    (await memory.archived(`${short}-${id}`)).flatMap(({ parts }) =>
      parts.map((part) => part.text ?? part.tool_output.trim()),
    );

  /** Says one more thing to each agent, then has `meanwhile` happen, and waits until both are in memory. */
  async function turn(words, meanwhile) {
    for (const [short, agent] of AGENTS) await agent.say(place, words, { resume: sessions[short] });
    await meanwhile();
    for (const [short] of AGENTS) {
      const page = await ext.open(`sessions.html#/session/${sessions[short]}`);
      await expect.poll(() => text(page)).toMatch(new RegExp(`${words}[\\s\\S]*Noted`));
      await press(page, "Flush now");
      await expect
        .poll(async () => new Set(await attributes(page, "article", "data-state")))
        .toEqual(new Set(["committed"]));
      await page.close();
      expect((await sent(short, sessions[short])).slice(-2)).toEqual([words, "Noted."]);
    }
  }

  beforeAll(async () => {
    [memory, place, prompt] = [await ownMemory(), newWorkplace(await startAgentModel()), await hostPrompt(name)];
    history = await claude.say(place, "From before the companion");
    await start({ display: prompt.display });
  });
  afterAll(async () => {
    await ext.close();
    await prompt.stop();
    place.model.stop();
  });

  test("is set up from the settings alone, and keeps earlier history local", async () => {
    await ext.commands.saveSettings({ delays: { extractionMs: 500 } });
    let options = await ext.open("options.html#companion");
    await press(options, "Connect memory server");
    expect(await state(options)).toEqual(["off"]);
    const program = await ext.download(() => press(options, "Download the companion"));
    const [command] = await texts(options, "#companion .command code");
    await prompt.answer(ext, options, "allow", () => press(options, "Turn the companion on"));
    if (name === "chromium") {
      // As for whoever loads it unpacked. Without that, Chromium disables such an extension when it restarts.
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
    expect(await violations(ext, options)).toEqual([]);
    // This Chromium has a user data folder of its own.
    execSync(`${command} --profile ${ext.profile}`, { cwd: dirname(program), env: envIn(place.home) });
    await expect.poll(() => state(options)).toEqual(["ok"]);
    expect(await violations(ext, options)).toEqual([]);
    const page = await ext.open(`sessions.html#/session/${history.id}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(["local", "local"]);
    await page.close();
  });

  test.each(AGENTS)("a turn of %s shows as it is said, and is committed, verified and found", async (short, agent) => {
    place.model.script("List", agent.shell("echo north"), { text: `One bed for ${short}.` });
    const { id } = await agent.say(place, "List the beds");
    sessions[short] = id;
    place.model.script("Again", { text: "Noted." });
    const page = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(3).fill("pending"));
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(3).fill("committed"));
    expect(await sent(short, id)).toEqual(["List the beds", "north", `One bed for ${short}.`]);
    expect((await memory.archived(`${short}-${id}`))[0].peer_id).toBe("example.com-acme-app");
    await press(page, "Verify");
    await page.evaluate(`location.hash = "#/logs?q=code:verify.ok ${id}"`);
    await expect.poll(() => text(page, "[data-log-code]")).toContain(`3 messages in ${short}-${id}`);
    await page.evaluate(`location.hash = '#/search?q="bed for ${short}"'`);
    await expect.poll(() => text(page, "main")).toContain("List the beds");
    await page.close();
  });

  test("a wait for a permission needs the user, and the verdict is good again once it is given", async () => {
    place.model.script("Clear", claude.shell("rm -rf dist"), { text: "Cleared." });
    const grant = claudeAsking(place, "Clear the build");
    const popup = await ext.open("popup.html");
    await expect.poll(() => text(popup, "[data-need=permission]")).toContain("rm -rf dist");
    await grant();
    await expect.poll(() => attributes(popup, "[data-verdict]", "data-verdict")).toEqual(["ok"]);
    await popup.close();
  });

  test("nothing is lost or sent twice when the companion is killed", async () => {
    const [pid] = companionsIn(place.home);
    process.kill(pid, "SIGSTOP");
    await turn("Again, with no companion", () => process.kill(pid, "SIGKILL"));
  });

  test("nor when the browser is, which ends the companion", async () => {
    // Both browsers write a grant to the profile some seconds later, and at once when they quit.
    await ext.close();
    await start({ profile: ext.profile });
    await until("the companion", () => companionsIn(place.home).length > 0);
    process.kill(ext.browser.process().pid, "SIGKILL");
    await until("its end", () => companionsIn(place.home).length === 0);
    await ext.kill();
    await turn("Again, with no browser", () => start({ profile: ext.profile }));
    for (const [short] of AGENTS) expect(await sent(short, sessions[short])).toHaveLength(7);
    expect(await sent("cc", history.id)).toEqual([]);
  });

  test.each(AGENTS)(
    "a memory that a turn of %s taught leads back to it",
    async (short, agent) => {
      const fact = `Waters the ${short} bed daily`;
      await agent.say(place, `Take note ${remember(short, fact)}`, { resume: sessions[short] });
      const page = await ext.open(`sessions.html#/session/${sessions[short]}`);
      await expect.poll(() => attributes(page, "article[data-state=pending]", "data-message-id")).toHaveLength(2);
      const [prompt] = await attributes(page, "article[data-state=pending]", "data-message-id");
      await press(page, "Flush now");
      await expect.poll(() => text(page, "article"), { timeout: 120_000 }).toContain(`This turn taught${fact}`);
      await press(page, fact, ".transcript");
      await press(page, "List the beds, turn 4", "[aria-label=History]");
      await expect.poll(() => attributes(page, "article.target", "data-message-id")).toEqual([prompt]);
      await page.close();
    },
    240_000,
  );

  test("turning it off ends it", async () => {
    const options = await ext.open("options.html#companion");
    await press(options, "Turn the companion off");
    await expect.poll(() => state(options)).toEqual(["off"]);
    await expect.poll(() => companionsIn(place.home)).toEqual([]);
  });
});

/** Waits for the first run's tab, since Chromium stops listing a folder when another tab comes to the front. */
async function launchForImport(name) {
  const ext = await launch(name);
  if (name === "chromium") await ext.browser.waitForTarget((target) => target.url().endsWith("options.html"));
  return ext;
}

describe.each(BROWSERS)("importing in %s, with nothing installed", (name) => {
  let ext;
  beforeAll(async () => {
    ext = await launchForImport(name);
  });
  afterAll(() => ext.close());

  test("takes files, and of a whole folder opens only the transcripts and their titles", async () => {
    const home = scratch("home");
    cpSync(`${JOURNALS}/claude-code/subagent`, join(home, ".claude/projects/-garden"), { recursive: true });
    // These would import, if they were opened.
    const [decoy] = readdirSync(`${JOURNALS}/claude-code/plain`).map((file) =>
      readFileSync(`${JOURNALS}/claude-code/plain/${file}`),
    );
    mkdirSync(join(home, ".claude/debug"));
    for (const path of [".credentials.json", "history.jsonl", "debug/log.jsonl"])
      writeFileSync(join(home, ".claude", path), decoy);
    const page = await ext.open("sessions.html#/import");
    await chooseFolder(page, join(home, ".claude"), name);
    await expect
      .poll(() => text(page, ".import"))
      .toMatch(/3 files imported\..*3 other files.*2 sessions: 6 messages imported/);

    const rewind = readdirSync(`${JOURNALS}/codex/rewind`).map((file) => `${JOURNALS}/codex/rewind/${file}`);
    await choose(page, rewind.reverse());
    await expect.poll(() => text(page, ".import")).toContain("6 files imported.");
    expect((await ext.rows("sessions")).map(({ about }) => about.title).sort()).toEqual([
      "Ask a scout about the garden.",
      "Count beds",
      "Herbs",
    ]);
    expect(await violations(ext, page)).toEqual([]);
  });
});

test("a folder dropped in Chromium is read past its first hundred entries, and its logins stay unopened", async () => {
  const home = scratch("home");
  const sessions = Array.from({ length: 105 }, () => claudeSession());
  for (const session of sessions) session.write(home, session.turn("Count the beds"));
  // This would import, if it were opened.
  writeFileSync(join(home, ".claude/.credentials.json"), claudeSession().turn("A login"));
  const ext = await launchForImport("chromium");
  onTestFinished(() => ext.close());
  const page = await ext.open("sessions.html#/import");
  await control(page, "Choose a folder");
  await drop(page, [join(home, ".claude")]);
  await expect.poll(() => text(page, ".import")).toMatch(/105 files imported\..*: 1 other file/);
  expect((await ext.rows("sessions")).map(({ id }) => id).sort()).toEqual(sessions.map(({ id }) => id).sort());
});
