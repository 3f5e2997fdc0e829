// What sessions cost, from their agents' files and events to the totals.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readTools } from "../../components/usage/use-usage.ts";
import { callsIn } from "../../lib/transcript/blocks.ts";
import { usageCsv } from "../../lib/usage/csv.ts";
import { ALL_DAYS } from "../../lib/usage/days.ts";
import { usageBy } from "../../lib/usage/report.ts";
import { backupOf, exported, restore } from "../fakes/files.ts";
import {
  asLines,
  claudeSession,
  fixturePaths,
  fullsOf,
  importBytes,
  importPaths,
  outlineOf,
} from "../fakes/jsonl-files.ts";
import { indexAll, search, usageOf, usageRowsOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { slowRuns } from "../tags.ts";

const TEXT = [{ type: "text", text: "Done." }];
const withMessage = (line, fields) => ({ ...line, message: { ...line.message, ...fields } });
const costsBy = async (k, dimension) =>
  usageBy(await usageRowsOf(k), dimension).map(([name, { estimate }]) => [name, estimate / 1e9]);

async function imported(...files) {
  const k = await stepped({ connected: false });
  for (const lines of files) await importBytes(k, asLines(lines));
  return k;
}

function turnWith(fields, content = TEXT) {
  const session = claudeSession();
  return [session.user("Go"), withMessage(session.answer(content), fields)];
}

const casePaths = (name) => fixturePaths(`../cases/${name}`);

test("an advisor's tokens count under its own model, and its advice shows as a call with a result", async () => {
  const k = await stepped({ connected: false });
  await importPaths(k, casePaths("advisor"));
  expect(await costsBy(k, "model")).toEqual([
    ["anthropic/claude-opus-4-7", 0.6],
    ["anthropic/claude-sonnet-4-6", 0.075],
  ]);
  const [, { blocks }] = await fullsOf(k, (await k.db.sessions.toArray())[0].id);
  expect(blocks).toMatchObject([
    { type: "tool", call: { name: "advisor", outcome: "ok", output: "Keep one table per rootstock." } },
    { type: "text" },
  ]);
  expect(usageCsv(await usageRowsOf(k))).toContain('"claude-opus-4-7",0,0,100000,4000,');
});

test("a provider's search lists its results, and its refusal is a failed call", async () => {
  const call = (id) => ({ type: "server_tool_use", id, name: "web_search", input: { query: "pears" } });
  const result = (id, content) => ({ type: "web_search_tool_result", tool_use_id: id, content });
  const found = [{ type: "web_search_result", title: "Pears", url: "https://example.com/", encrypted_content: "x" }];
  const lines = turnWith({}, [call("a"), result("a", found), call("b"), result("b", { error_code: "unavailable" })]);
  const [, { blocks }] = await fullsOf(await imported(lines), lines[0].sessionId);
  expect(callsIn(blocks).map(({ outcome, output }) => [outcome, output])).toEqual([
    ["ok", "Pears\nhttps://example.com/"],
    ["failed", "unavailable"],
  ]);
  expect(blocks).toHaveLength(2);
});

test("two short passes of one answer are not priced as one long context", async () => {
  const pass = { type: "message", input_tokens: 150_000, output_tokens: 0 };
  const answerOf = (iterations) =>
    turnWith({ model: "claude-sonnet-4-5", usage: { input_tokens: 300_000, output_tokens: 0, iterations } });
  const estimateOf = async (iterations) => (await usageOf(await imported(answerOf(iterations)))).estimate / 1e9;
  expect([await estimateOf([pass, pass]), await estimateOf([])]).toEqual([0.9, 1.8]);
});

test("the cost that Claude Code 1 wrote is reported, and not estimated", async () => {
  const [prompt, answer] = turnWith({});
  expect(await usageOf(await imported([prompt, { ...answer, costUSD: 0.25 }]))).toMatchObject({
    cost: 0.25e9,
    estimate: 0,
  });
});

test.each(["advisor", "cache-1h", "claude-fast", "codex-fast"])(
  "%s costs the same from an export and a backup",
  async (name) => {
    const [k, fromExport, fromBackup] = [await imported(), await imported(), await imported()];
    await importPaths(k, casePaths(name));
    await importBytes(
      fromExport,
      (await exported(k, { ids: await k.db.sessions.toCollection().primaryKeys(), format: "json" })).text,
    );
    await restore(fromBackup, await backupOf(k));
    expect([await usageOf(fromExport), await usageOf(fromBackup)]).toEqual([await usageOf(k), await usageOf(k)]);
  },
);

test("Codex's tier lasts until its settings change", async () => {
  const [path] = casePaths("codex-fast");
  const [header, settings, ...turn] = readFileSync(path, "utf8").trim().split("\n");
  const again = (minute) =>
    turn
      .join("\n")
      .replaceAll("T10:00", `T10:0${minute}`)
      .replaceAll("da6c6b51", `da6c6b5${minute + 1}`)
      .replace("110000", `${minute}`);
  const k = await imported();
  await importBytes(
    k,
    [header, settings, ...turn, again(1), settings.replace(',"service_tier":"priority"', ""), again(2)].join("\n"),
  );
  expect(await costsBy(k, "model")).toEqual([
    ["openai/gpt-5.4-fast", 1.6],
    ["openai/gpt-5.4", 0.4],
  ]);
});

/** A parent whose file repeats each of its subagent's answers, with the output that had streamed by then. */
function withSubagent(answers) {
  let time = Date.parse("2026-02-01T10:00Z");
  const parent = claudeSession({ now: () => (time += 1000) });
  const inSubagent = { isSidechain: true, agentId: "a1b2c3d" };
  const parentLines = [parent.user("Survey the orchard")];
  const ownLines = [parent.user("Count the trees", { ...inSubagent, parentUuid: null })];
  for (let i = 0; i < answers; i++) {
    const own = parent.answer([{ type: "text", text: `Row ${i}` }], inSubagent);
    const { type, uuid, timestamp, message } = withMessage(own, { usage: { input_tokens: 20, output_tokens: 1 } });
    const data = {
      type: "agent_progress",
      agentId: "a1b2c3d",
      prompt: "Count the trees",
      message: { type, uuid, timestamp, message },
    };
    const progress = {
      type: "progress",
      sessionId: parent.id,
      cwd: own.cwd,
      timestamp,
      parentToolUseID: "toolu_1",
      data,
    };
    parentLines.push(progress, progress);
    ownLines.push(own);
  }
  return { id: parent.id, parentLines, ownLines };
}

test("a subagent's answer counts once, whether its own file, its parent's or both have it", async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 4 }),
    fc.nat(5),
    fc.boolean(),
    async (answers, kept, isOwnFirst) => {
      const { id, parentLines, ownLines } = withSubagent(answers);
      const files = kept > 0 ? [parentLines, ownLines.slice(0, kept)] : [parentLines];
      const k = await imported(...(isOwnFirst ? files.reverse() : files));
      const inOwnFile = Math.min(Math.max(kept - 1, 0), answers);
      expect(await usageOf(k)).toMatchObject({ answers, input: 20 * answers, output: 19 * inOwnFile + answers });
      expect(await k.db.sessions.get("a1b2c3d")).toMatchObject({
        parentId: id,
        about: { title: "Count the trees" },
        counts: { present: Math.min(kept, answers + 1) },
      });
      const rows = Array.from({ length: inOwnFile }, (_, i) => `assistant | Row ${i}`);
      expect((await outlineOf(k, "a1b2c3d")).filter((line) => line.includes("Row"))).toEqual(rows);
    },
  );
  await fc.assert(property, slowRuns(80));
});

test("a price that the user adds, changes and removes reaches past sessions, and no others are indexed again", async () => {
  const usage = { input_tokens: 1e6, output_tokens: 1e5 };
  const k = await imported(
    turnWith({ model: "home-made-20260101", usage }),
    turnWith({ model: "claude-haiku-4-5", usage }),
  );
  expect(await usageOf(k)).toMatchObject({ unpriced: 1, estimate: 1.5e9 });
  expect(usageCsv(await usageRowsOf(k))).toMatch(/"home-made-20260101",1,0,1000000,100000,0,0,,"","Claude Code",\r/);
  const indexed = [];
  k.db.ledgers.hook("updating", (_, id) => void indexed.push(id));
  for (const [input, estimate] of [
    [2, 4.5e9],
    [3, 5.5e9],
  ]) {
    await k.commands.saveSettings({ prices: [{ model: "Home-Made", input, output: 10 }] });
    expect(await usageOf(k)).toMatchObject({ unpriced: 0, estimate });
  }
  await k.commands.saveSettings({ prices: [] });
  expect(await usageOf(k)).toMatchObject({ unpriced: 1, estimate: 1.5e9 });
  expect([indexed.length, new Set(indexed).size]).toEqual([3, 1]);
  await expect(k.commands.saveSettings({ prices: [{ model: "x", input: -1, output: 1 }] })).rejects.toThrow(
    "“Your prices” must have rates",
  );
});

test("the same tool of two agents is one row, and search finds it by either name", async () => {
  const k = await imported();
  await importPaths(k, [...fixturePaths("claude-code/tool-error"), ...fixturePaths("codex/tool-error")]);
  await indexAll(k);
  const uses = await readTools(k.db, ALL_DAYS);
  expect(uses.filter(({ name }) => /bash|exec_|shell/i.test(name)).map(({ name }) => name)).toEqual(["bash"]);
  const agentsOf = async (query) => (await search(k, query)).groups.length;
  expect([await agentsOf("failedtool:bash"), await agentsOf("tool:exec_command")]).toEqual([2, 1]);
});
