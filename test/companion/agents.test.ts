// The hook, the MCP server and the commands that agents run, as programs. test/e2e/recall.test.ts has the real agents.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { placedCommand } from "../../companion/command/setup/place-command.ts";
import { promptForBrief } from "../../lib/transcript/brief-file.ts";
import { asLines, claudeSession } from "../fakes/jsonl-files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { allMessages } from "../fakes/stored.ts";
import { envIn, machineIn } from "../rig/companion.ts";
import { newRepository } from "../rig/jsonl-agents.ts";
import { connectMcp } from "../rig/mcp.ts";
import { until, WINDOWS } from "../rig/process.ts";
import { startCommand } from "../rig/tarball.ts";
import { newComputer } from "./computer.ts";

const USERS_FILES = {
  ".claude/settings.json": '{\n  "hooks": {"SessionStart": [{"hooks": []}]},\n  "model": "opus"\n}\n',
  ".codex/config.toml": '# Mine\nmodel = "m"\n',
  ".codex/hooks.json": '{"hooks": {"UserPromptSubmit": [{"hooks": []}]}}',
  ".config/opencode/opencode.json": "{}",
};

function withAgents() {
  const computer = newComputer();
  for (const [path, text] of Object.entries(USERS_FILES)) computer.write(path, text);
  const project = newRepository(join(computer.home, "app"));
  const { words } = placedCommand(machineIn(computer.home), computer.folders);
  async function hook(agent, input) {
    const run = startCommand(words, computer.home, ["hook", agent]);
    run.type(
      typeof input === "string"
        ? input
        : JSON.stringify({ cwd: project, hook_event_name: "UserPromptSubmit", ...input }),
    );
    const { code, output } = await run.ended;
    expect(code).toBe(0);
    return JSON.parse(output);
  }
  return { ...computer, project, words, hook, inProject: (...args) => computer.start(args, {}, project).ended };
}

async function withHistory() {
  const computer = withAgents();
  await computer.json("setup", "--agents");
  const session = claudeSession({ cwd: computer.project });
  const input = {
    file_path: computer.write("app/beds.ts", "// Beds\r\nconst beds = 4;\r\n"),
    old_string: "x",
    new_string: "const beds = 4;",
  };
  const lines = [
    session.user("Plan the garden \u001b[31m\u0007"),
    session.answer([
      { type: "text", text: "Four\tbeds" },
      { type: "tool_use", id: "t", name: "Edit", input },
    ]),
    session.user([{ type: "tool_result", tool_use_id: "t", content: "Done" }]),
  ];
  session.write(computer.home, asLines(lines));
  const k = await computer.openBrowser();
  await until("the session", async () => (await allMessages(k.db)).length === 2);
  return { ...computer, k, id: session.id };
}

test("--yes leaves the agents alone, --agents adds to their settings once, and uninstall gives back every byte", async () => {
  const computer = withAgents();
  const before = computer.files();
  expect((await computer.json("setup", "--yes")).next.at(-1)).toContain("keptlog setup --agents");
  expect(computer.files()).toMatchObject(before);
  expect(await computer.json("setup", "--agents")).toMatchObject({ code: 0, failed: [] });
  const { hooks, permissions } = JSON.parse(computer.read(".claude/settings.json"));
  expect([hooks.SessionStart.length, hooks.UserPromptSubmit.length, permissions.allow]).toEqual([
    2,
    1,
    ["mcp__keptlog"],
  ]);
  expect(JSON.parse(computer.read(".claude.json")).mcpServers.keptlog.args.at(-1)).toBe("mcp");
  expect(computer.read(".codex/config.toml")).toMatch(
    /^# Mine[\s\S]*mcp_servers\.keptlog[\s\S]*session_start:0:0[\s\S]*user_prompt_submit:1:0/,
  );
  expect(computer.read(".config/opencode/plugins/keptlog.js")).toContain("createPlugin");
  const installed = computer.files(true);
  await computer.json("setup");
  expect(computer.files(true)).toEqual(installed);
  expect((await computer.run("uninstall")).code).toBe(0);
  expect(computer.files()).toEqual(before);
});

test("the question shows each change, and a yes reaches the running extension", async () => {
  const computer = withAgents();
  await computer.json("setup");
  const k = await computer.openBrowser();
  await k.commands.connectMemory(LOGIN);
  async function answering(word) {
    const setup = computer.start(["setup"]);
    setup.type(`${word}\n`);
    return (await setup.ended).output;
  }
  expect(await answering("n")).toMatch(
    /model's provider[\s\S]*hooks\.UserPromptSubmit: \+ [\s\S]*\+ \[mcp_servers\.keptlog\]/,
  );
  expect([computer.read(".codex/config.toml"), (await computer.inProject("search", "x")).output]).toEqual([
    USERS_FILES[".codex/config.toml"],
    expect.stringContaining("until you agree"),
  ]);
  expect(await answering("y")).toContain("Agents are given their project's memories and history.");
  expect((await computer.inProject("search", "x")).code).toBe(0);
});

test("the setup says what would keep a hook from giving memories", async () => {
  const computer = withAgents();
  computer.write(".claude/settings.json", '{"disableAllHooks": true, "enabledPlugins": {"openviking-memory@a": true}}');
  computer.write(".codex/config.toml", "[features]\nhooks = false\n");
  expect((await computer.json("setup", "--agents")).next.join("\n")).toMatch(
    /by disableAllHooks in.*\nClaude Code has OpenViking's plugin.*\nCodex gets no memories.*features\.hooks/,
  );
});

test("the hook passes a brief on only in its project, and its file goes when its session is made private", async () => {
  const { hook, inProject, k, id, home } = await withHistory();
  const { file } = JSON.parse((await inProject("continue", id, "--in", "codex", "--json")).stdout);
  const given = async (more) =>
    (await hook("codex", { session_id: "next", prompt: promptForBrief(file), ...more })).hookSpecificOutput;
  expect([await given({ cwd: home }), (await given()).additionalContext]).toEqual([
    undefined,
    readFileSync(file, "utf8").trim(),
  ]);
  await k.commands.keepLocal(id, true);
  expect(await given()).toBeUndefined();
  await expect.poll(() => existsSync(file)).toBe(false);
});

test("the commands search, show, blame and continue, readably and as JSON", async () => {
  const { inProject, run, id, folders } = await withHistory();
  const [search, show, blame, next] = await Promise.all([
    inProject("search", "plan", "garden", "--json"),
    inProject("show", id.slice(0, 8), "1"),
    inProject("blame", "beds.ts:2"),
    inProject("continue", "latest", "--in", "codex", "--json"),
  ]);
  expect(JSON.parse(search.stdout).turns).toMatchObject([{ session: id, turn: 1, agent: "Claude Code" }]);
  expect(show.stdout).toMatch(
    /^<keptlog-history [\s\S]*User:\n {2}Plan the garden \uFFFD\nAgent:\n {2}Four\tbeds\nTool Edit:/,
  );
  expect(blame.stdout).toMatch(
    new RegExp(`This change wrote the line[\\s\\S]*session ${id}, turn 1\\nAsked:\\n {2}Plan the garden`),
  );
  const { file, command } = JSON.parse(next.stdout);
  expect([file, command.includes("garden"), readFileSync(file, "utf8")]).toEqual([
    join(folders.briefs, `brief-${id}.md`),
    false,
    expect.stringContaining("beds.ts"),
  ]);
  expect(WINDOWS || (statSync(file).mode & 0o077) === 0).toBe(true);
  const refusals = await Promise.all([
    run("show", id),
    inProject("blame", "beds.ts:9"),
    inProject("show", id, "x"),
    run("continue", id),
  ]);
  expect(refusals.map(({ code, output }) => `${code} ${output}`)).toEqual(
    [/^2 No such session is open/, /^2 .* has no line 9/, /^2 “turn” must be a whole number/, /^2 .*--in codex/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
});

test("the MCP server has four tools that only read, refuses bad input, and outlives the browser", async () => {
  const { words, project, home, k, id } = await withHistory();
  const client = await connectMcp([...words, "mcp"], project, envIn(home));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  expect(
    tools.map(({ name, annotations, description }) => [name, annotations.readOnlyHint, /Use it/.test(description)]),
  ).toEqual(["search", "read", "blame", "brief"].map((name) => [name, true, true]));
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? "Refused: " : ""}${content[0].text}`;
  };
  expect(await call("search", { query: "garden" })).toContain(`session ${id}, turn 1`);
  expect(await call("read", { session: id, turn: 1 })).toContain("Four\tbeds");
  expect(await call("blame", { path: "beds.ts", line: 2 })).toContain("This change wrote the line");
  expect(await call("brief", { session: id })).toContain("Files changed:\n  - beds.ts");
  for (const query of [undefined, 5, "x".repeat(1e6)])
    expect(await call("search", { query })).toMatch(/^Refused: .{0,300}$/);
  await expect
    .poll(async () => (await k.logs("recall.answered")).map(({ details }) => details.agent))
    .toEqual(Array(4).fill("keptlog-tests"));
  await k.close();
  expect(await call("search", { query: "garden" })).toMatch(/^Refused: Keptlog is not running/);
});

test("the hook gives memories, stays out beside the plugin, and never fails a prompt", async () => {
  const { hook, k, id, write } = await withHistory();
  k.memory.memories.write(k.memory.memories.uriOf("beds"), "Beds face south");
  await k.commands.connectMemory(LOGIN);
  await k.commands.refreshMemories();
  expect(await hook("claude-code", { session_id: id, prompt: `Which beds? ${"数".repeat(1e6)}` })).toEqual({
    hookSpecificOutput: {
      hookEventName: "UserPromptSubmit",
      additionalContext: expect.stringContaining("Beds face south"),
    },
  });
  write(".claude/settings.json", '{"enabledPlugins": {"openviking-memory@openviking": true}}');
  write(".codex/config.toml", '[plugins."openviking-memory@openviking"]\nenabled = true\n');
  write(".config/opencode/opencode.json", '{"plugin": ["@openviking/opencode-plugin"]} // Mine');
  const inEach = () =>
    Promise.all(
      ["claude-code", "codex", "opencode"].map((agent) => hook(agent, { session_id: agent, prompt: "Beds" })),
    );
  expect(await inEach()).toEqual(Array(3).fill({ systemMessage: expect.stringContaining("OpenViking's plugin") }));
  write(".openviking/ovcli.conf", '{"plugin": {"autoRecall": false}}');
  expect((await inEach()).map(Object.keys)).toEqual(Array(3).fill(["hookSpecificOutput"]));
  expect((await hook("codex", "not JSON")).systemMessage).toContain("Keptlog recalled nothing");
  await k.close();
  const told = async (session_id) => (await hook("codex", { session_id, prompt: "Beds" })).systemMessage;
  expect([await told("a"), await told("a"), await told("b")]).toEqual([
    expect.stringContaining("not running"),
    undefined,
    expect.any(String),
  ]);
});

test("the hook ends by itself if the extension never answers", async () => {
  const { hook, k } = await withHistory();
  k.companion.refuses = ({ ask }) => ask === "replyToTerminal";
  onTestFinished(() => k.db.logs.clear());
  expect((await hook("codex", { session_id: "a", prompt: "Beds" })).systemMessage).toContain("did not answer in time");
});
