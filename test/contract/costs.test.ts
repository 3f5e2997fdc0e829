// Our costs beside the agents' own totals and ccusage's, on sessions that the real agents write.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readUsage } from "../../components/usage/use-usage.ts";
import { ALL_DAYS } from "../../lib/usage/days.ts";
import { sumUsage } from "../../lib/usage/ledger.ts";
import { importPaths } from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { ccusageOf } from "../rig/ccusage.ts";
import { claude, codex, newWorkplace } from "../rig/jsonl-agents.ts";
import { startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { VERSIONS } from "../rig/versions.ts";
import { recording } from "./recording.ts";

async function workplace() {
  const place = newWorkplace(await startAgentModel());
  onTestFinished(() => place.model.stop());
  return place;
}

/** Imports all transcripts below a folder, in both orders, which must give the same totals. */
async function oursIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).flatMap((name) =>
    name.endsWith(".jsonl") ? join(folder, name) : [],
  );
  const totals = [];
  for (const ordered of [paths, paths.toReversed()]) {
    const k = await stepped({ connected: false });
    for (const path of ordered) await importPaths(k, [path]);
    totals.push(await usageOf(k));
  }
  expect(totals[1]).toEqual(totals[0]);
  const { input, output, cacheRead, estimate } = totals[0];
  return { input, output, cacheRead, dollars: expect.closeTo(estimate / 1e9, 6) };
}

const ownCostIn = ({ output }) => Number(output.match(/"total_cost_usd":([\d.]+)/)[1]);
const ONE_HOUR = {
  cache_creation_input_tokens: 40_000,
  cache_creation: { ephemeral_5m_input_tokens: 10_000, ephemeral_1h_input_tokens: 30_000 },
};

test("Claude Code's own total is ours, with one-hour writes, fast mode, US-only inference and searches", async () => {
  const place = await workplace();
  const kinds = [ONE_HOUR, { speed: "fast" }, { inference_geo: "us" }, { server_tool_use: { web_search_requests: 3 } }];
  place.model.script("List", ...kinds.map((usage) => ({ ...claude.shell("ls"), promptTokens: 5000, usage })), {
    text: "Nothing.",
  });
  const own = ownCostIn(await claude.say(place, "List the beds"));
  expect(own).toBeGreaterThan(0.3);
  expect({ dollars: own }).toEqual({ dollars: (await oursIn(join(place.home, ".claude/projects"))).dollars });
});

test("ccusage has our totals for Claude Code, with a subagent, a compaction and forks of that", async () => {
  const place = await workplace();
  const args = ["--model", "claude-opus-4-8"];
  const task = {
    description: "Count",
    prompt: "Count the beds",
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  place.model.script(
    "Plan",
    { tools: [{ name: "Agent", args: task }], usage: ONE_HOUR },
    { text: "Planned.", promptTokens: 9000 },
  );
  place.model.script("Count the beds", { text: "Four.", promptTokens: 7000, usage: { speed: "fast" } });
  const { id } = await claude.say(place, "Plan the garden", { args });
  await claude.say(place, "/compact", { resume: id, args });
  await claude.say(place, "Fork at once", { resume: id, fork: true, args });
  await claude.say(place, "Go on", { resume: id, args });
  await claude.say(place, "Try another way", { resume: id, fork: true, args });
  expect(JSON.stringify(place.model.requests.at(-1)).includes("So far: a vegetable garden.")).toBe(true);
  expect(ccusageOf("claude", place.home)).toEqual(await oursIn(join(place.home, ".claude/projects")));
});

test("ccusage has our totals for Codex, with a long context, fast mode and a fork", async () => {
  const place = await workplace();
  const [args, fast] = [
    ["--model", "gpt-5.5"],
    ["-c", 'service_tier="fast"'],
  ];
  place.model.script("List", { ...codex.shell("ls"), promptTokens: 9000 }, { text: "Nothing.", promptTokens: 12_000 });
  place.model.script("Read all", { text: "Read.", promptTokens: 300_000 });
  const { id } = await codex.say(place, "List the beds", { args: [...args, ...fast] });
  await codex.say(place, "Go on", { resume: id, args });
  await codex.say(place, "Try another way", { resume: id, fork: true, args });
  await codex.say(place, "Read all", { args });
  const tiers = place.model.requests.map((request) => request.service_tier);
  expect(tiers).toEqual(["priority", "priority", "priority", undefined, undefined]);
  expect(ccusageOf("codex", place.home)).toEqual(await oursIn(join(place.home, ".codex/sessions")));
});

test("OpenCode 2's own record of a session is ours, after a title, an undo and a compaction, live or read later", async () => {
  const engine = await VERSIONS[2].start(await startModel());
  onTestFinished(() => engine.stop());
  const live = await recording(engine);
  const session = await engine.session();
  await session.say("Plan the garden", { text: "Planned.", promptTokens: 1000 });
  await session.say("Dig it up", { text: "Dug.", promptTokens: 2000 });
  await session.post("/revert/stage", { messageID: (await session.said()).at(-2).id });
  await session.say("Water it", { text: "Watered.", promptTokens: 4000 });
  await session.post("/compact").then(session.idle);
  const record = async () => (await engine.api("GET", `/api/session/${session.id}`)).data;
  await until("the title", async () => (await record()).title);
  const { cost, tokens } = await record();
  expect(tokens.input).toBeGreaterThan(7000);

  const later = await recording(engine);
  await later.importHistory();
  for (const k of [live, later])
    await expect
      .poll(async () => sumUsage(await readUsage(k.db, ALL_DAYS)))
      .toMatchObject({ input: tokens.input, output: tokens.output, cost: Math.round(cost * 1e9), estimate: 0 });
});
