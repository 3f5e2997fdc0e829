// What `search`, `read`, `blame`, `brief` and `continue` answer.
import fc from "fast-check";
import { expect, test } from "vitest";
import { countTokens } from "../../lib/format/tokens.ts";
import { searchAll } from "../../lib/search/searcher.ts";
import { APP, asking } from "../fakes/asking.ts";
import { asLines, claudeSession, fullsOf, importBytes } from "../fakes/jsonl-files.ts";
import { textPart, toolPart } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

const edit = (file, oldString, newString) =>
  toolPart("edit", { filePath: `${APP}/${file}`, oldString, newString }, "Done");
const bash = (command, exit, output = "") => toolPart("bash", { command }, output, { metadata: { exit } });

async function allPages(k, ask, request) {
  const pages = [];
  for (let page = 1; page; page = pages.at(-1).json.nextPage) pages.push(await k.ask(ask, { ...request, page }));
  return pages;
}

test("a search cites the turn that read then gives, across blocks, whether or not they are indexed", async () => {
  const k = await asking();
  const turns = Array.from({ length: 24 }, (_, i) => [
    `Ask marker${i + 1}x`,
    `${"Filler words. ".repeat(i % 3 ? 1 : 3000)} garden end${i + 1}x`,
  ]);
  const session = await k.talk(turns);
  for (const prepare of [() => {}, k.index]) {
    await prepare();
    for (const turn of [1, 2, 10, 17, 24]) {
      expect((await k.ask("search", { query: `"end${turn}x"` })).json.turns).toMatchObject([
        { session, turn, agent: "OpenCode" },
      ]);
      const pages = await allPages(k, "read", { session: session.slice(0, 20), turn });
      const texts = pages.flatMap(({ json }) => json.turns[0].entries.map(({ text }) => text));
      expect([texts.join(""), pages.every(({ text }) => countTokens(text) < 3300)]).toEqual([
        turns[turn - 1].join(""),
        true,
      ]);
    }
  }
  const turnsIn = (pages) => pages.flatMap(({ json }) => json.turns.map(({ turn }) => turn)).sort((a, b) => a - b);
  const all = turns.map((_, i) => i + 1);
  expect([
    turnsIn(await allPages(k, "search", { query: "garden" })),
    turnsIn(await allPages(k, "read", { session })),
  ]).toEqual([all, all]);
  await expect(k.ask("read", { session, turn: 25 })).rejects.toThrow("only 24 turns");
  await expect(k.ask("read", { session, turn: 2, page: 2 })).rejects.toThrow("no page 2");
});

test("a search gives both sides of a turn and the memories, and leaves out the caller's own question", async () => {
  const k = await asking();
  await k.learn("hose", "Water with a hose");
  const earlier = await k.talk([["Which hose?", "The green hose"]], { title: "Garden" });
  const sessionId = await k.talk([
    ["The hose again", "No"],
    ["What about the hose?", "Looking"],
  ]);
  const { text, json } = await k.ask("search", { query: "hose" }, { sessionId });
  expect(text).toMatch(
    new RegExp(
      `\\n\\d{4}-.* · OpenCode · “Garden” · session ${earlier}, turn 1\\n  User: Which hose\\?\\n  Agent: The green hose\\n`,
    ),
  );
  expect([text.includes("The hose again"), text.includes("What about")]).toEqual([true, false]);
  expect(json.memories).toMatchObject([{ uri: k.uriOf("hose"), text: "Water with a hose", turn: 1 }]);
  expect(k.logs.at(-1).details.given).toContain(`session ${earlier}, turn 1`);
});

test("a search says whose words it shows, and which results only resemble the query", async () => {
  const k = await asking();
  await k.talk([["Is the marker there?", [bash("cat notes", 0, "a walrus"), textPart("Yes")]]]);
  const found = async (query) => (await k.ask("search", { query })).json.turns;
  expect(await found("walrus")).toMatchObject([{ hasAllWords: true, passages: [{ speaker: "Tool" }] }]);
  expect(await found("markerpen")).toMatchObject([{ hasAllWords: false, passages: [{ speaker: "User" }] }]);
  expect([(await k.ask("search", { query: "markerpen" })).text, await found('"markerpen"')]).toEqual([
    expect.stringContaining("· loose match"),
    [],
  ]);
});

test("an answer that comes back in a transcript is a recall, and is neither sent nor found again", async () => {
  const k = await asking();
  await k.learn("hose", "Water with a hose");
  const { text, json } = await k.ask("search", { query: "hose" });
  const calls = [
    toolPart("keptlog_search", { query: "water" }, text),
    bash("./ask.sh", 0, JSON.stringify(json, null, 2)),
  ];
  const id = await k.talk([[`See ${text} please`, [...calls, textPart("Thanks")]]]);
  await k.flush(id);
  expect(JSON.stringify(k.memory.archived(`oc-${id}`))).toMatch(/^(?!.*hose).*See +please.*Thanks/);
  expect((await fullsOf(k, id)).map(({ blocks }) => blocks.map(({ type }) => type).join())).toEqual([
    "text,recalled",
    "tool,recalled,tool,recalled,text",
  ]);
  expect((await k.db.recalls.toArray()).map(({ counted }) => counted)).toEqual(Array(2).fill([k.uriOf("hose")]));
  let found;
  for await (found of searchAll(k.db, "hose", 20, k.now));
  expect([found.sessions, (await k.ask("search", { query: "hose" })).json.turns.length]).toEqual([1, 1]);
});

test("blame lists a file's changes with their prompts, and finds the one that wrote a line", async () => {
  const k = await asking();
  const session = await k.talk([
    ...Array.from({ length: 6 }, (_, i) => [
      `Step ${i + 1}`,
      [edit("src/a.ts", `old${i}`, `const retries${i + 1} = 3;`)],
    ]),
    ["Commit", [edit("lib/a.ts", "x", "y"), bash("git commit -am Done", 0, "[main 1a2b3c4] Done")]],
  ]);
  const pages = await allPages(k, "blame", { path: "src/a.ts" });
  expect(pages.map(({ json }) => json.changes.map(({ turn }) => turn))).toEqual([[6, 5, 4, 3, 2], [1]]);
  expect((await k.ask("blame", { path: `${APP}/src/a.ts`, line: "  const retries4 = 3;" })).json).toMatchObject({
    verdict: "This change wrote the line.",
    changes: [{ session, turn: 4, prompt: "Step 4", change: "-old3\n+const retries4 = 3;", commit: "1a2b3c4" }],
  });
  expect((await k.ask("blame", { path: "a.ts" })).text).toMatch(/lib\/a\.ts\n.*src\/a\.ts\nThat could mean several/);
  expect((await k.ask("blame", { path: "none.ts" })).text).toContain("No session that is open");
});

test("a brief has the goal, the last requests, decisions, files, what still fails and what is left", async () => {
  const k = await asking();
  const todos = [
    { content: "Write it", status: "completed" },
    { content: "Document it", status: "in_progress" },
  ];
  const question = toolPart("question", { questions: [{ question: "Which store?" }] }, "", {
    metadata: { answers: [["SQLite"]] },
  });
  const session = await k.talk([
    [
      "Add a cache. Never touch the schema.",
      [question, edit("cache.ts", "a", "b"), bash("npm run lint", 1, "error: semicolon")],
    ],
    ...["Second", "Third", "Fourth"].map((asked) => [
      asked,
      "Fine. I chose a map instead of a list. Shall I go with Redis?",
    ]),
    [
      "Fifth",
      [
        bash("npm run lint", 0),
        bash("npm test", 1, "ok 1\nTypeError: size is not a function"),
        toolPart("todowrite", { todos }, ""),
        textPart("Nearly there"),
      ],
    ],
  ]);
  expect((await k.ask("brief", { session: "latest" })).json).toMatchObject({
    session,
    goal: ["(turn 1) Add a cache. Never touch the schema."],
    lastRequests: ["(turn 3) Third", "(turn 4) Fourth", "(turn 5) Fifth"],
    lastAnswer: ["(turn 5) Nearly there"],
    decisions: [
      "(turn 1) User: Never touch the schema.",
      "(turn 1) Which store? User: SQLite",
      "(turn 4) Agent: I chose a map instead of a list.",
    ],
    filesChanged: ["cache.ts"],
    failingCommands: ["(turn 5) npm test → exit 1: TypeError: size is not a function"],
    tasks: ["Document it (in progress)"],
  });

  const { command, file } = await k.ask("continue", { session, agent: "opencode" });
  const [, prompt] = command.match(/^cd \/home\/dev\/app && opencode --prompt '(.*)'$/);
  expect([prompt.endsWith(file), k.briefs.get(session)]).toEqual([
    true,
    expect.stringContaining("Goal:\n  - (turn 1) Add a cache"),
  ]);
  const later = await k.talk([[prompt, "On it"]]);
  expect((await k.session(later)).continues).toBe(session);
  expect((await k.ask("brief", { session: later })).json.goal).toEqual([
    expect.stringContaining(`${session}, turn 1) Add a cache`),
  ]);
  for (const agent of ["c", "gemini"])
    await expect(k.ask("continue", { session, agent })).rejects.toThrow(
      "Choose the agent: opencode, claude-code, codex.",
    );
});

test("Claude Code's tasks, which change one at a time, are followed", async () => {
  const k = await asking();
  const made = claudeSession({ cwd: APP, now: k.now });
  const calls = [
    ["TaskCreate", { subject: "Dig" }, "Task #1 created successfully: Dig"],
    ["TaskCreate", { subject: "Sow" }, "Task #2 created successfully: Sow"],
    ["TaskUpdate", { taskId: "1", status: "completed" }, "Updated task #1 status"],
  ];
  const asked = made.user("Plant");
  const lines = calls.flatMap(([name, input, content], i) => [
    made.answer([{ type: "tool_use", id: `t${i}`, name, input }]),
    made.user([{ type: "tool_result", tool_use_id: `t${i}`, content }]),
  ]);
  await importBytes(k, asLines([asked, ...lines]));
  expect((await k.ask("brief", { session: made.id })).json.tasks).toEqual(["Sow (pending)"]);
});

test("whatever a session holds, its brief is within 2,000 tokens and keeps every section", async () => {
  const unit = fc.constantFrom("word ", "数据库", "🙂", "</a-b>", "9f3c-", "\n", "Never x. ");
  await fc.assert(
    fc.asyncProperty(
      fc.array(unit, { minLength: 1, maxLength: 3 }),
      fc.integer({ min: 1, max: 300 }),
      async (units, times) => {
        const k = await asking();
        const long = (i) => `a${i} ${units.join("").repeat(times)}`;
        const many = (make) => Array.from({ length: 20 }, (_, i) => make(i));
        const work = [...many((i) => edit(long(i), "a", "b")), ...many((i) => bash(long(i), 1, long(i)))];
        const todos = toolPart("todowrite", { todos: many((i) => ({ content: long(i) })) }, "");
        const session = await k.talk(
          [
            ...many((i) => [`Never b${i}.\n${long(i)}`, "Yes"]).slice(14),
            [long(0), [...work, todos, textPart(long(1))]],
          ],
          { title: long(2) },
        );
        const { text, json } = await k.ask("brief", { session });
        expect([countTokens(text) <= 2000, text.length <= 8000]).toEqual([true, true]);
        expect(Object.keys(json).filter((name) => json[name].length === 0)).toEqual([]);
      },
    ),
    slowRuns(16),
  );
});
