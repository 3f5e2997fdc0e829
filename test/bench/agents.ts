// What agents get: the MCP server beside agentsview's, the commands, and the hook beside the memory server's own search.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { countWords, rankMemories } from "../../lib/recall/rank-memories.ts";
import { fillPackage } from "../../scripts/package.ts";
import { build } from "../../scripts/tools.ts";
import { asLines, claudeSession } from "../fakes/jsonl-files.ts";
import { heldOutQuestions, summaries } from "../relevance/corpus.ts";
import { launch } from "../rig/browser.ts";
import { envIn } from "../rig/companion.ts";
import { newRepository } from "../rig/jsonl-agents.ts";
import { connectMcp } from "../rig/mcp.ts";
import { startMemoryServer } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";
import { scratch, until } from "../rig/process.ts";
import { BUILT_COMMAND } from "../rig/tarball.ts";
import { startAgentsview } from "./agentsview.ts";
import { quiet, report, round, sampled } from "./report.ts";
import { indexed, LONG_AGO, RARE, realWords } from "./seed.ts";

const [SESSIONS, TURNS, MEMORIES] = [1000, 50, 500];
const LONG_MS = 1_800_000;

export function wordSource() {
  const prose = realWords();
  let seed = 1;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  return (n, start = below(prose.length - n)) => prose.slice(start, start + n).join(" ");
}

/** Each turn is a prompt and an answer. Every fifth answer first edits a file. */
export function writeSessions(home, project, words) {
  return Array.from({ length: SESSIONS }, (_, i) => {
    let time = LONG_AGO + i * 3_600_000;
    const session = claudeSession({ cwd: project, now: () => (time += 5000) });
    const lines = Array.from({ length: TURNS }, (_, turn) => {
      const said = { type: "text", text: `${words(150)}${i % 100 === 0 && turn === 20 ? ` ${RARE}` : ""}` };
      const input = {
        file_path: join(project, `file${(i + turn) % 200}.ts`),
        old_string: words(8),
        new_string: words(12),
      };
      const edit = { type: "tool_use", id: `toolu_${i}_${turn}`, name: "Edit", input };
      const asked = [session.user(`Please fix the ${words(15)}`), session.answer(turn % 5 ? [said] : [said, edit])];
      return turn % 5
        ? asked
        : [...asked, session.user([{ type: "tool_result", tool_use_id: edit.id, content: "Updated" }])];
    });
    session.write(home, asLines(lines.flat()));
    return { id: session.id, messages: 2 * TURNS };
  });
}

async function timed(work) {
  await sleep(100);
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function runIn(home, cwd, [bin, ...args], input = "") {
  const child = spawn(bin, args, { cwd, env: envIn(home) });
  child.stdin.end(input);
  return textOf(child.stdout);
}

const call = (client, name, args, expected) => async () => {
  const given = typeof args === "function" ? args() : args;
  return timed(async () => {
    const result = await client.callTool({ name, arguments: given });
    if (result.isError || !expected.test(JSON.stringify(result)))
      throw new Error(`${name} ${JSON.stringify(given)} gave ${JSON.stringify(result).slice(0, 500)}`);
  });
};

export async function timeTools(browser, { home, project, sessions, command }, words) {
  const agentsview = await startAgentsview(home, sessions);
  const [ours, theirs] = await Promise.all([
    connectMcp([command, "mcp"], project, envIn(home)),
    connectMcp([agentsview.bin, "mcp", "--server", agentsview.url], project, agentsview.env),
  ]);
  await quiet();
  const first = await call(ours, "search", { query: RARE }, /turn 21/)();
  console.log(`       ${browser.padEnd(8)} the background's first search: ${round(first)} ms`);
  // Each run has other words, so that neither program can answer from its last results.
  const fresh = (count) => {
    const queries = Array.from(
      { length: 15 },
      () =>
        words(60)
          .match(/\b[a-z]{4,}\b/gi)
          ?.slice(0, count)
          .join(" ") ?? "file",
    );
    return [0, 0].map((i) => () => ({ query: queries[i++] }));
  };
  const kinds = {
    "a rare name": [{ query: RARE }, { query: RARE }],
    "one word": fresh(1),
    "three words": fresh(3),
    "six words": fresh(6),
  };
  for (const [kind, [own, other]] of Object.entries(kinds)) {
    const [peer, keptlog] = await sampled(
      15,
      call(theirs, "search_sessions", other, /./),
      call(ours, "search", own, /turn \d/),
    );
    report(
      browser,
      `MCP search for ${kind} in 100,000 messages, sooner than agentsview`,
      peer.median / keptlog.median,
      { atLeast: 2 },
      `${peer.told}, ${keptlog.told}`,
    );
  }
  const piece = RARE.slice(5, -3);
  const [peer, keptlog] = await sampled(
    9,
    call(theirs, "search_content", { pattern: piece }, /Quorum/),
    call(ours, "search", { query: piece }, /Quorum/),
  );
  report(
    browser,
    "MCP search for a piece of a name, sooner than agentsview's search_content",
    peer.median / keptlog.median,
    { atLeast: 2 },
    `${peer.told}, ${keptlog.told}`,
  );
  await theirs.close();
  await agentsview.stop();

  const session = sessions[500].id;
  const others = {
    "read, one turn": call(ours, "read", { session, turn: 40 }, /Turn 40/),
    "read, ten turns": call(ours, "read", { session }, /Turn 10/),
    "blame, a file with 250 changes": call(ours, "blame", { path: "file10.ts" }, /newest first/),
    brief: call(ours, "brief", { session }, /Goal/),
    "keptlog search, with Node's start": () => timed(() => runIn(home, project, [command, "search", RARE])),
    "starting the MCP server": () =>
      timed(() => connectMcp([command, "mcp"], project, envIn(home)).then((client) => void client.close())),
  };
  const times = await sampled(9, ...Object.values(others));
  for (const [i, work] of Object.keys(others).entries())
    console.log(`       ${browser.padEnd(8)} ${work}: ${times[i].told}`);
  await ours.close();
}

export async function timeHook(browser, { home, project, sessions, command, ext }, words) {
  const model = await startModel();
  const memory = await startMemoryServer(model);
  for (let i = 0; i < MEMORIES; i++) {
    const uri = `viking://user/default/memories/entities/notes/note-${i}.md`;
    await memory.api("POST", "/content/write", { uri, content: words(60), mode: "create", wait: i === MEMORIES - 1 });
  }
  await ext.commands.connectMemory({ url: memory.url, account: "", user: "" }, "from-now");
  await ext.commands.refreshMemories();
  await quiet();
  let next = 0;
  const hook = (input) => () =>
    timed(async () => {
      const sent = { cwd: project, hook_event_name: "UserPromptSubmit", ...input() };
      const printed = await runIn(home, project, [command, "hook", "claude-code"], JSON.stringify(sent));
      if (!printed.includes("<memory ")) throw new Error(`The hook gave ${printed}`);
    });
  const [bare, node, asking, local] = await sampled(
    31,
    () => timed(() => memory.api("POST", "/search/find", { query: words(20), limit: 20, context_type: "memory" })),
    () => timed(() => runIn(home, project, [process.execPath, "-e", ""])),
    hook(() => ({ session_id: sessions[next++].id, prompt: words(20) })),
    hook(() => ({ session_id: `new-${next++}`, prompt: words(40) })),
  );
  const asked = (await ext.rows("logs")).filter(({ message }) => message.includes("asked the memory server")).length;
  if (asked < 25) throw new Error(`Only ${asked} hooks asked the server`);
  const target = { unit: " ms", atMost: 100 };
  report(
    browser,
    "the hook adds to the server's own search",
    asking.median - bare.median,
    target,
    `${asking.told}, ${bare.told}; Node starts in ${node.told}`,
  );
  report(browser, `the whole hook, on the local copy of ${MEMORIES} memories`, local.median, target, local.told);
  await memory.stop();
  model.stop();
}

export async function openComputer(browser, { home, project, profile }) {
  const keptlog = async (...args) => JSON.parse(await runIn(home, project, [...BUILT_COMMAND, ...args, "--json"]));
  const { extension, firefoxPackage } = await keptlog("setup", "--agents", "--profile", profile);
  const ext = await launch(browser, {
    profile,
    home,
    lasting: true,
    reload: true,
    extension: browser === "firefox" ? firefoxPackage : extension,
  });
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  const waitFor = (what, check) =>
    until(
      what,
      () =>
        sleep(1000)
          .then(() => keptlog("status"))
          .then(check),
      LONG_MS,
    );
  await ext.commands.saveSettings({ backUpAutomatically: false });
  await waitFor("the sessions", ({ messages }) => messages?.local === 2 * TURNS * SESSIONS);
  await indexed(ext);
  return { ext, command: join(home, ".local/share/keptlog/command/keptlog") };
}

/** The summaries of the relevance benchmark's sessions stand in for memories. */
function reportLocalRanking() {
  const memories = summaries().map(({ id, summary }) => ({ id, counts: countWords(summary) }));
  const given = heldOutQuestions().map(({ id, question }) => {
    const best = rankMemories(question, memories, ({ counts }) => counts).slice(0, 6);
    return { isRight: best.some((memory) => memory.id === id), count: best.length };
  });
  const mean = (of) => round(given.reduce((sum, one) => sum + of(one), 0) / given.length);
  console.log(
    `       the local copy gives the right one of ${memories.length} memories for ${mean(({ isRight }) => 100 * isRight)}% of ${given.length} held-out questions, among ${mean(({ count }) => count)} on average`,
  );
}

export default async function agents(browsers) {
  reportLocalRanking();
  build("chromium", "firefox");
  await fillPackage();
  for (const browser of browsers) {
    const [home, words] = [scratch("home"), wordSource()];
    const project = newRepository(join(home, "app"));
    const sessions = writeSessions(home, project, words);
    const computer = {
      home,
      project,
      sessions,
      ...(await openComputer(browser, { home, project, profile: scratch(browser) })),
    };
    await timeTools(browser, computer, words);
    await timeHook(browser, computer, words);
    await computer.ext.close();
  }
}
