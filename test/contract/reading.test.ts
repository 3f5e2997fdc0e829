// What the sessions tab shows, against each real engine: its own statistics, and the requests that its model received.

import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readSpending, readTools, readUsage } from "../../components/usage/use-usage.ts";
import { describeCallFailure } from "../../lib/format/shown.ts";
import { filesChangedIn } from "../../lib/search/find.ts";
import { callsIn } from "../../lib/transcript/blocks.ts";
import { ALL_DAYS } from "../../lib/usage/days.ts";
import { sumUsage } from "../../lib/usage/ledger.ts";
import { commonToolName } from "../../lib/usage/tool-names.ts";
import { modelView } from "../fakes/reading.ts";
import { startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { VERSIONS } from "../rig/versions.ts";
import { LONG_TEST } from "../tags.ts";
import { recording } from "./recording.ts";

/** Version 1 prints a table, and rounds from 1,000 tokens on. */
async function statsOf1(engine) {
  const printed = await engine.cli("stats");
  const figure = (label) => Number(printed.match(new RegExp(`│${label} +\\$?([\\d.]+) *│`))[1]);
  const tools = [...printed.matchAll(/│ (\w+) +█* +(\d+) \(/g)].map(([, name, calls]) => [name, Number(calls)]);
  return { input: figure("Input"), output: figure("Output"), cost: figure("Total Cost"), digits: 2, tools };
}

async function statsOf2(engine) {
  const { tokens, cost, tools } = JSON.parse(await engine.cli("stats", "--json", "--all"));
  const calls = tools.usage.map(({ name, calls }) => [name, calls]);
  return { input: tokens.input, output: tokens.output + tokens.reasoning, cost, digits: 6, tools: calls };
}

const HABITS = {
  1: {
    stats: statsOf1,
    compact: (session) => session.post("/summarize", { providerID: "lab", modelID: "scripted" }),
    revert: (session, messageID) => session.post("/revert", { messageID }),
  },
  2: {
    stats: statsOf2,
    compact: (session) => session.post("/compact").then(session.idle),
    revert: (session, messageID) => session.post("/revert/stage", { messageID }),
  },
};

/** Every prompt and answer here contains a word such as W1, and the scripted summaries contain "a bug". */
const wordsIn = (text) => text.match(/W\d+|a bug/g) ?? [];
const textOf = (block) =>
  block.type === "tool" ? `${JSON.stringify(block.call.input)} ${block.call.output}` : (block.text ?? "");

describe.each([1, 2])("OpenCode %i", (version) => {
  const { stats, compact, revert } = HABITS[version];

  async function start() {
    const model = await startModel();
    const engine = await VERSIONS[version].start(model);
    onTestFinished(() => engine.stop());
    const k = await recording(engine);
    const session = await engine.session("Read");
    async function recorded() {
      const said = (await session.said()).map(({ id }) => id);
      await until("the session", async () => {
        const held = await k.full(session.id);
        const isWhole = held.every(({ message }) => !message.unfinished) && !(await k.session(session.id))?.busyOn;
        return isWhole && said.every((id) => held.some(({ message }) => message.id === id));
      });
    }
    return { model, engine, k, session, recorded };
  }

  test("usage equals opencode stats, and calls that went wrong say how", async () => {
    const { model, engine, k, session, recorded } = await start();
    const { tools, project } = engine;
    const slow = tools.shell("sleep 5");
    const calls = [
      tools.subagent("Look", "Look around"),
      tools.edit(join(project, "README.md"), "App", "Shop"),
      tools.write(join(project, "new.txt"), "New"),
      tools.shell("exit 2"),
      { ...slow, args: { ...slow.args, timeout: 200 } },
      { name: "no_such_tool", args: {} },
    ];
    model.script("Look around", { text: "All fine.", promptTokens: 77 });
    await session.say("Work", ...calls.map((call, i) => ({ tools: [call], promptTokens: 50 + i })), {
      text: "Half a",
      finish: "length",
      promptTokens: 9,
    });
    await recorded();

    const theirs = await stats(engine);
    const ours = async () => sumUsage(await readUsage(k.db, ALL_DAYS));
    await expect.poll(ours).toMatchObject({ input: theirs.input, output: theirs.output });
    expect((await ours()).cost / 1e9).toBeCloseTo(theirs.cost, theirs.digits);
    expect((await readTools(k.db, ALL_DAYS)).map(({ name, calls }) => [name, calls]).sort()).toEqual(
      theirs.tools.map(([name, calls]) => [commonToolName(name), calls]).sort(),
    );
    const { own, total } = await readSpending(k.db, session.id);
    expect([total.input - own.input, total.cost]).toEqual([77, (theirs.input * 3 + theirs.output * 15) * 1000]);

    const messages = await k.full(session.id);
    const made = messages.flatMap(({ blocks }) => callsIn(blocks));
    expect(made.map(describeCallFailure)).toEqual([
      undefined,
      undefined,
      undefined,
      "exit 2",
      "timed out",
      version === 1 ? "invalid call" : "failed",
    ]);
    expect(made[0].unwrapped).toBe("All fine.");
    expect(messages.filter(({ details }) => details.hitLengthLimit).length).toBeGreaterThan(0);
    expect((await filesChangedIn(k.db, [session.id])).map(({ path }) => path).sort()).toEqual([
      join(project, "README.md"),
      join(project, "new.txt"),
    ]);
  });

  test(
    "Model's view is the next request: after failures, a kill, two compactions and a revert",
    LONG_TEST,
    async () => {
      const { model, engine, k, session, recorded } = await start();
      async function expectAsRequested(isKnown = () => true) {
        await recorded();
        await until("the change", async () => isKnown(await k.session(session.id)));
        const shown = (await modelView(k, session.id)).flatMap(({ blocks }) => blocks.map(textOf).flatMap(wordsIn));
        await session.say("And now?");
        const requested = JSON.parse(model.lastRequest()).filter(({ role }) => role !== "system");
        expect(shown).toEqual(
          wordsIn(JSON.stringify(requested.map((one) => [one.reasoning_content, one.content, one.tool_calls]))),
        );
        return shown;
      }
      await session.say(
        "Do W1",
        { reasoning: "W0", text: "W2", tools: [engine.tools.shell("echo W3")] },
        { text: "W4" },
      );
      await session.say("Fail W5", { status: 401 });
      await session.say("Break W6", { text: "W7 and then some", cutAfter: 2, paceMs: 50 }, { text: "W8" });
      async function begin(prompt, word) {
        await session.start(prompt, { text: `${word} and more`, holdAfter: 2 }, { text: "Going on." });
        await until("the start of the answer", async () => (await k.words(session.id)).join().includes(word));
      }
      await begin("Stop W9", "W10");
      await session.abort();
      expect(await expectAsRequested()).toContain("W4");

      await begin("Die W30", "W31");
      await engine.stop();
      await engine.start();
      await session.say("Back W32", { text: "W33" });
      await expectAsRequested();

      for (const n of [11, 13]) {
        // When it compacts, version 1 keeps the latest turns only if the history is too long to keep in full.
        await session.say(`Read this: ${"filler ".repeat(30_000)}`);
        await session.say(`Go on W${n}`, { text: `W${n + 1}` });
        await compact(session);
        const shown = await expectAsRequested();
        expect([shown[0], shown.includes(`W${n}`)]).toEqual(["a bug", true]);
      }

      await session.say("Keep W15", { text: "W16" });
      const first = (await session.said()).length;
      for (const n of [17, 19, 21]) await session.say(`Undo W${n}`, { text: `W${n + 1}` });
      await revert(session, (await session.said())[first].id);
      expect((await expectAsRequested(({ revertedFrom }) => revertedFrom)).at(-1)).toBe("W16");
    },
  );
});
