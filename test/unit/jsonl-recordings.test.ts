// What the real Claude Code and Codex wrote, imported as the page does.
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { localReason } from "../../lib/privacy/local.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { callsIn } from "../../lib/transcript/blocks.ts";
import { backupOf, dump, exported, restore } from "../fakes/files.ts";
import {
  everythingIn,
  fixturePaths,
  fixtureText,
  fullsOf,
  importBytes,
  importPaths,
  JSONL_FIXTURES,
  outlineOf,
} from "../fakes/jsonl-files.ts";
import { modelView, search, usageOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";

const SCENARIOS = ["claude-code", "codex"].flatMap((agent) =>
  readdirSync(`${JSONL_FIXTURES}/${agent}`).flatMap((name) => (name.endsWith(".md") ? [] : `${agent}/${name}`)),
);

/** `ids` are in the order in which the sessions began, with subagents last. */
async function imported(...scenarios) {
  const k = await stepped();
  const outcomes = await importPaths(k, scenarios.flatMap(fixturePaths));
  const sessions = (await k.db.sessions.toArray()).sort(
    (a, b) => !!a.parentId - !!b.parentId || a.about.created - b.about.created,
  );
  return { ...k, outcomes, sessions, ids: sessions.map(({ id }) => id) };
}

async function reasonsIn(k, id) {
  const [session, config] = [await k.session(id), await readConfig(k.db)];
  return (await k.messages(id)).map((message) => localReason(message, session, config));
}

/** Sends every session, and resolves with the texts and tools that reached memory. */
async function sent(k) {
  k.wait(Date.now());
  for (const id of k.ids) await k.commands.choose(id, "send");
  await k.run(60_000);
  const rows = [...k.memory.sessions.keys()].flatMap((name) => k.memory.archived(name));
  return rows.flatMap(({ parts }) => parts.map((part) => part.text ?? part.tool_name));
}

const callsOf = async (k, id) => callsIn((await fullsOf(k, id)).flatMap(({ blocks }) => blocks));

describe.each(SCENARIOS)("%s", (scenario) => {
  test("every line is understood, and reading it again, in any order of its files, changes nothing", async () => {
    const k = await imported(scenario);
    expect(k.outcomes.flatMap(({ skipped }) => skipped)).toEqual([]);
    const { messages, bodies } = await dump(k.db);
    const again = await importPaths(k, fixturePaths(scenario).reverse());
    expect(again.flatMap(({ sessions }) => sessions).filter(({ added, updated }) => added + updated > 0)).toEqual([]);
    expect(await dump(k.db)).toMatchObject({ messages, bodies });
    const backwards = await stepped();
    await importPaths(backwards, fixturePaths(scenario).reverse());
    expect(await everythingIn(backwards)).toEqual(await everythingIn(k));
  });

  test("a backup, and its own export, give it back with the same fate for each message", async () => {
    const k = await imported(scenario);
    const [restored, again] = [await stepped(), await stepped()];
    await restore(restored, await backupOf(k));
    expect(await everythingIn(restored)).toEqual(await everythingIn(k));
    for (const id of k.ids) await importBytes(again, (await exported(k, { ids: [id], format: "json" })).text);
    const told = (store) =>
      Promise.all(
        k.ids.map(async (id) => [
          (await store.session(id)).about.title,
          await outlineOf(store, id),
          await reasonsIn(store, id),
          (await store.messages(id)).map((message) => [message.id, message.digests, message.about.tokens]),
        ]),
      );
    expect(await told(again)).toEqual(await told(k));
  });

  test("nothing that the agent put in reaches memory", async () => {
    const texts = await sent(await imported(scenario));
    expect(texts.length).toBeGreaterThan(1);
    expect(
      texts.filter((text) =>
        /<[a-z_-]+>|built-in|AGENTS\.md|Message Type|interrupted|No response|API Error|So far/.test(text),
      ),
    ).toEqual([]);
  });
});

describe("Claude Code", () => {
  test("the lines of one answer are one message, with its results, its diff and its usage once", async () => {
    const k = await imported("claude-code/tool");
    expect(await outlineOf(k, k.ids[0])).toEqual([
      "user | Add leeks to the beds.",
      "assistant | I will look first. | shell ok: sleep 0.3; ls | read ok: /home/dev/garden/beds.txt",
      "assistant | edit ok: /home/dev/garden/beds.txt",
      "assistant | Leeks are in.",
    ]);
    expect((await callsOf(k, k.ids[0]))[2].edits[0].patch).toBe("@@ -1,2 +1,3 @@\n beans\n peas\n+leeks\n");
    expect(await usageOf(k)).toMatchObject({ answers: 3, input: 60, output: 60, cacheRead: 300, cacheWrite: 30 });
    expect((await search(k, "file:beds.txt")).groups).toHaveLength(1);
  });

  test("a failed command has its exit code, and parallel calls are no rewind", async () => {
    const k = await imported("claude-code/tool-error");
    expect(await callsOf(k, k.ids[0])).toMatchObject([
      { outcome: "failed", exitCode: 3, output: "dry" },
      { outcome: "failed", failure: expect.stringMatching(/^File does not exist/) },
      { outcome: "ok" },
    ]);
    expect(await reasonsIn(k, k.ids[0])).not.toContain("reverted");
  });

  test("a rewind, a rename, the user's own commands and a queued prompt", async () => {
    const k = await imported("claude-code/terminal");
    expect(k.sessions[0].about.title).toBe("Herbs");
    expect((await reasonsIn(k, k.ids[0])).slice(1, 5)).toEqual(["imported", "reverted", "reverted", "imported"]);
    expect(await outlineOf(k, k.ids[0])).toEqual(
      expect.arrayContaining(["other | added: /rename Herbs", "other | added: ! echo hi"]),
    );
    expect(await sent(k)).toEqual([
      "Name a herb.",
      "Thyme.",
      "Name a flower.",
      "Marigold.",
      "Marigold.",
      "Dig slowly.",
      "Bash",
      "Mind the worms.",
      "Dug.",
    ]);
  });

  test("interruptions and errors end their answers", async () => {
    const k = await imported("claude-code/api-error", "claude-code/abort");
    expect((await outlineOf(k, k.ids[0])).filter((line) => !line.startsWith("user"))).toEqual([
      "other | note retry",
      "assistant | It is dry.",
      "other | note switch",
      "other | note switch",
      "assistant | error: API Error: 400 Scripted refusal",
    ]);
    expect((await outlineOf(k, k.ids[1])).filter((line) => !line.startsWith("user"))).toEqual([
      "assistant | Once upon a time  | stopped",
      "assistant | shell stopped: echo waiting; tail -f beds.txt | stopped",
      "assistant | Carrying on.",
    ]);
  });

  test.each([
    ["resume-and-fork", ["Name a herb.", "Thyme.", "Name another.", "Sage.", "Name a flower.", "Marigold."], 3],
    [
      "1.0.100",
      [
        "Ask a scout about the garden.",
        "I will ask.",
        "Task",
        "The scout found two beds.",
        "Count the beds.",
        "Two beds.",
        "Thanks.",
        "The scout found two beds.",
      ],
      4,
    ],
  ])("a fork repeats nothing, in memory or in usage: %s", async (scenario, texts, answers) => {
    const k = await imported(`claude-code/${scenario}`);
    expect((await usageOf(k)).answers).toBe(answers);
    expect((await sent(k)).sort()).toEqual(texts.sort());
  });

  test.each(["subagent", "subagent-background", "2.0.50", "1.0.100"])(
    "a subagent is a session under the plugin's name, which its call leads to: %s",
    async (scenario) => {
      const k = await imported(`claude-code/${scenario}`);
      const { subagent } = (await callsOf(k, k.ids[0])).find(({ kind }) => kind === "subagent");
      expect(await k.session(subagent)).toMatchObject({ parentId: k.ids[0], about: { title: expect.any(String) } });
      await sent(k);
      expect([...k.memory.sessions.keys()]).toContain(`cc-${k.ids[0]}__subagent-${subagent}`);
    },
  );

  test("after a compaction the model has its summary and the prompt that was kept", async () => {
    const k = await imported("claude-code/compaction");
    const texts = (await modelView(k, k.ids[0])).flatMap(({ blocks }) => blocks.flatMap(({ text }) => text ?? []));
    expect(texts).toEqual([expect.stringContaining("So far"), "Plan the autumn.", "Lift the leeks."]);
  });

  test("built-in prompts and bookkeeping are not stored", async () => {
    const stored = JSON.stringify((await dump((await imported("claude-code/plain")).db)).bodies);
    expect([stored.includes("built-in"), stored.split("When do I plant beans?").length - 1]).toEqual([false, 1]);
  });
});

describe("Codex", () => {
  test("a script shows as what it did, and as itself only if it broke off", async () => {
    const k = await imported("codex/tool", "codex/tool-error");
    expect(await outlineOf(k, k.ids[0])).toEqual([
      "user | Add leeks to the beds.",
      "assistant | I will look first. | read ok: cat beds.txt | edit ok: /home/dev/garden/beds.txt",
      "assistant | Leeks are in.",
    ]);
    expect(await callsOf(k, k.ids[1])).toMatchObject([
      { kind: "shell", outcome: "failed", exitCode: 3, output: "dry\n" },
      { name: "exec", outcome: "failed", failure: expect.stringMatching(/^apply_patch verification failed/) },
    ]);
  });

  test("a stopped turn, with an item that comes after its end, and a failed one", async () => {
    const k = await imported("codex/api-error", "codex/abort");
    expect((await outlineOf(k, k.ids[0])).at(-1)).toBe("other | error: Scripted refusal");
    expect(await outlineOf(k, k.ids[1])).toEqual([
      "user | Tell a long story.",
      "other | stopped",
      "user | Wait for rain.",
      "assistant | shell stopped: echo waiting; sleep 8 | stopped",
    ]);
  });

  test("a rewind's two files are one session, with its title from the index", async () => {
    const k = await imported("codex/rewind");
    expect(k.sessions.map(({ about }) => about.title)).toEqual(["Herbs"]);
    expect(await sent(k)).toEqual(["Name a herb.", "Thyme.", "Name a flower.", "Marigold."]);
  });

  test("a subagent and a fork repeat nothing of their origin, and count only their own usage", async () => {
    const k = await imported("codex/subagent", "codex/resume-and-fork");
    const [parent, origin, fork, child] = k.ids;
    expect(await outlineOf(k, child)).toEqual(["user | added: Message Type: NEW_TASK", "assistant | Two beds."]);
    expect((await callsOf(k, parent))[0]).toMatchObject({ kind: "subagent", subagent: child });
    expect((await k.session(fork)).origins).toEqual([origin]);
    expect(await usageOf(k)).toMatchObject({ answers: 8, input: 8 * 30, cacheRead: 8 * 100, output: 8 * 20 });
  });

  test("a legacy file counts each repeated total once, and its migration adds nothing", async () => {
    const k = await imported("codex/0.98.0");
    expect(await usageOf(k)).toMatchObject({ answers: 3, input: 90, cacheRead: 300, output: 60 });
    const before = await sent(k);
    await importPaths(k, fixturePaths("codex/0.98.0-migrated"));
    expect([before, await sent(k)]).toEqual(
      Array(2).fill(["Check the shed.", "exec_command", "The shed is locked.", "Thanks.", "The shed is locked."]),
    );
  });

  test("after a compaction the model has its summary", async () => {
    const k = await imported("codex/compaction");
    const texts = (await modelView(k, k.ids[0])).flatMap(({ blocks }) => blocks.flatMap(({ text }) => text ?? []));
    expect(texts).toEqual([expect.stringContaining("So far"), "Plan the autumn.", "Lift the leeks."]);
  });
});

test.each(["claude-code", "codex"])("what the plugin recalled for %s is counted for its prompt", async (agent) => {
  const k = await stepped();
  const uri = "viking://user/default/memories/preferences/beans.md";
  const text = fixtureText(`${agent}/injected`).replaceAll(
    "Likes beans",
    `<memory uri=\\"${uri}\\">Likes beans</memory>`,
  );
  const { sessions } = await importBytes(k, text);
  const [prompt] = await k.messages(sessions[0].sessionId);
  expect(await k.db.recalls.toArray()).toMatchObject([{ messageId: prompt.id, counted: [uri] }]);
});
