// Transcripts with copies, wrappers and plugins in them, imported as the page does.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recallsOf } from "../../lib/store/memories/recalls.ts";
import { titleOf } from "../../lib/transcript/session.ts";
import { exported } from "../fakes/files.ts";
import { fullsOf, importBytes, importPaths, outlineOf } from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";

const CASES = "test/fixtures/cases";
const pathsIn = (folder) =>
  readdirSync(join(CASES, folder))
    .filter((name) => /\.jsonl$|^session\.json$/.test(name))
    .sort()
    .map((name) => join(CASES, folder, name));

async function imported(paths, settings = {}) {
  const k = await stepped({ settings });
  const outcomes = await importPaths(k, paths);
  const sessions = (await k.db.sessions.toArray()).sort((a, b) => titleOf(a).localeCompare(titleOf(b)));
  /** Chooses to send every session, and resolves with what the archives then hold, by title. */
  async function sendAll() {
    k.wait(Date.now() + 86_400_000);
    for (const { id } of sessions) await k.commands.choose(id, "send");
    await k.run(700_000);
    const rowsOf = ({ id }) =>
      [...k.memory.sessions.keys()].filter((name) => name.endsWith(id)).flatMap(k.memory.archived);
    const said = ({ role, parts }) => `${role}: ${parts.map((part) => part.text ?? part.tool_name).join(" | ")}`;
    return sessions.map((session) => [titleOf(session), ...rowsOf(session).map(said)]);
  }
  return { ...k, outcomes, sessions, sendAll };
}

const turn = (prompt, answer) => [prompt, `user: ${prompt}`, `assistant: ${answer}`];

/** Each session's title, followed by what it sends. */
const SENT = {
  "background-copy": [turn("Now the south rows.", "Done too."), turn("Water the north rows.", "Watered.")],
  "btw-replay": [turn("Map the irrigation lines.", "Mapped."), turn("Which valve is oldest?", "The east one.")],
  "codex-attachment": [turn("What blight is this?", "Fire blight.")],
  "codex-imported": expect.arrayContaining([turn("Price the cider.", "Four a bottle."), ["Price the cider."]]),
  "codex-no-events": [turn("Which tree fruits first?", "The cherry, in June.")],
  "codex-slow-fork": [
    [...turn("Plant row one.", "Planted."), "user: Plant row two.", "assistant: Planted too."],
    turn("Plant row three.", "All planted."),
  ],
  "cross-session": [[...turn("Ask the other session about frost.", "Asked."), "assistant: Noted."]],
  guardian: [turn("Clear the old logs.", "Cleared."), [expect.stringMatching(/^The following is the Codex agent/)]],
  "image-first": [turn("Which pest made these holes?", "Codling moth.")],
  "peer-message": [[...turn("Ask the team about frost.", "Asked."), "assistant: Noted."]],
  "plan-handoff": [["Net the cherry trees", "assistant: Nets ordered."]],
  "claude-mem-observer": [[expect.any(String)]],
  "openviking-plugins/claude-code-compressor": [[expect.any(String)]],
};

/** ccusage 20.0.24 gives the same input tokens and dollars, except that it adds 10% for the region in `model-ids`. */
const USAGE = {
  advisor: [1, 120_000, 0.675],
  "cache-1h": [1, 0, 0.6],
  "claude-fast": [1, 100_000, 1.5],
  "codex-fast": [1, 100_000, 0.8],
  "long-context": [1, 400_000, 2.225],
  "model-ids": [3, 300_000, 1.95],
  "retired-models": [1, 100_000, 0.45],
  "background-copy": [2, 200_000, 0.9],
  "btw-replay": [2, 101_000, 0.4545],
  "codex-imported": [1, 100_000, 0.45],
  "codex-quick-subagent": [2, 5000, 0.02],
  "codex-slow-fork": [3, 7000, 0.028],
};

describe.each([
  ["in order", pathsIn],
  ["backwards", (folder) => pathsIn(folder).reverse()],
])("read %s", (_, pathsOf) => {
  test.each(Object.entries(SENT))("%s sends each of the user's own turns once", async (folder, sent) => {
    const k = await imported(pathsOf(folder));
    expect([await k.sendAll(), k.outcomes.flatMap(({ skipped }) => skipped)]).toEqual([sent, []]);
  });

  test.each(Object.entries(USAGE))(
    "%s counts each answer once, at its list price",
    async (folder, [answers, input, dollars]) => {
      expect(await usageOf(await imported(pathsOf(folder)))).toMatchObject({
        answers,
        input,
        estimate: Math.round(dollars * 1e9),
      });
    },
  );

  test("a subagent whose own turn follows its copy at once keeps its prompt, its title and its model", async () => {
    const k = await imported(pathsOf("codex-quick-subagent"));
    const subagent = k.sessions.find(({ parentId }) => parentId);
    const [prompt, answer] = await k.messages(subagent.id);
    expect([prompt.preview, prompt.about.role, answer.about.model]).toEqual([
      titleOf(subagent),
      "user",
      expect.stringMatching(/^gpt/),
    ]);
    expect(titleOf(subagent)).not.toBe("Survey the hedges.");
  });

  test.each(["background-copy", "codex-slow-fork", "codex-imported", "openviking-plugins/codex-imported"])(
    "the copy in %s is local once its origin is",
    async (folder) => {
      const k = await imported(pathsOf(folder));
      await k.commands.keepLocal(k.sessions.find(({ copy }) => !copy).id, true);
      await k.sendAll();
      expect([k.sessions.length, k.memory.sessions.size]).toEqual([2, 0]);
    },
  );

  test("Codex's import sends none of the tool output that was switched off", async () => {
    const k = await imported(pathsOf("openviking-plugins/codex-imported"), { sendToolOutput: false });
    const sent = JSON.stringify(await k.sendAll());
    expect([sent.split("It has one customer").length - 1, JSON.stringify(k.memory.requests).includes("TAPIR")]).toEqual(
      [1, false],
    );
  });
});

describe("a folder with three spellings", () => {
  test("is one project, with one name in memory", async () => {
    const k = await imported(pathsIn("windows-folders"));
    await k.sendAll();
    const peers = [...k.memory.sessions.keys()].map((name) => k.memory.archived(name)[0].peer_id);
    expect([peers.length, new Set(peers).size]).toEqual([3, 1]);
  });

  test.each(["C:\\work\\orchard", "c:/work/orchard", "\\\\?\\C:\\work\\orchard", "/mnt/c/work/orchard"])(
    "is covered by the rule %s",
    async (rule) => {
      const k = await imported(pathsIn("windows-folders"), { localProjects: [rule] });
      await k.sendAll();
      expect(k.memory.sessions.size).toBe(0);
    },
  );
});

const RECALLS = {
  "claude-code-recall-and-resume": [
    ["startup", "prompt"],
    ["resume", "prompt"],
  ],
  "claude-code-compaction": [
    ["startup", "prompt"],
    ["resume", "compact", "resume", "prompt"],
  ],
  "codex-recall-and-resume": [
    ["session-start", "auto-recall"],
    ["session-start", "auto-recall"],
  ],
  "opencode-1-recall": [["prompt", "session-start"], ["prompt"]],
};

describe.each(Object.keys(RECALLS))("the real plugin's recalls in %s", (folder) => {
  /** For each prompt, where each of its recalls came from. */
  async function recallsByPrompt(k, id) {
    const prompts = (await fullsOf(k, id)).filter(({ message }) => message.about.role === "user");
    const sourceOf = ({ text }) => text.match(/source="([\w-]+)"/)?.[1] ?? "prompt";
    return prompts.map(({ blocks }) => blocks.filter(({ type }) => type === "recalled").map(sourceOf));
  }

  test("are shown on the prompt that they went with, also after an export, and are never sent", async () => {
    const k = await imported(pathsIn(`openviking-plugins/${folder}`));
    const [{ id }] = k.sessions;
    const recalls = await recallsByPrompt(k, id);
    expect(recalls).toEqual(RECALLS[folder]);
    expect((await recallsOf(k.db, id)).length).toBeGreaterThan(0);
    const again = await stepped();
    await importBytes(again, (await exported(k, { ids: [id], format: "json" })).text);
    expect([await recallsByPrompt(again, id), await outlineOf(again, id)]).toEqual([recalls, await outlineOf(k, id)]);
    expect(JSON.stringify(await k.sendAll())).not.toMatch(/openviking-context|viking:\/\//);
  });
});
