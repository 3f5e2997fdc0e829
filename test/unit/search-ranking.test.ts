// The order of search results, and what each result says about itself.
import fc from "fast-check";
import { expect, test } from "vitest";
import { isOneEditApart } from "../../lib/search/ranking/spelling.ts";
import { saveStories } from "../demo/history.ts";
import { importPaths } from "../fakes/jsonl-files.ts";
import { find, indexAll, search } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { holding, run, say, story } from "../fakes/stories.ts";
import { idsByLabel, relevanceStories, tuningQuestions } from "../relevance/corpus.ts";
import { LONG_TEST } from "../tags.ts";

let clock = 1e12;
/** Each is later than the one before, so that a tie would put it first. */
const talk = (title, prompt, steps = [say("Done.")], more = {}) =>
  story(title, "claude-code", [{ prompt, steps }], { began: (clock += 1e7), ...more });
const titlesFor = async (k, query) => (await search(k, query)).groups.map(({ title }) => title);

test("rare words count most, and a missing word lowers a result without removing it", async () => {
  const k = await holding(
    talk("A", "the markdown link", [say("That is why the build fails.")]),
    talk("B", "convert the markdown"),
    ...["C", "D", "E"].map((title) => talk(title, "run the build")),
    talk("F", "on the way to a picnic"),
  );
  const { groups, total, partialSessions } = await search(k, "the build fails on a link in markdown");
  expect([total, partialSessions, groups.map(({ title }) => title).join("")]).toEqual([0, 5, "ABEDC"]);
  expect(groups.slice(0, 2).map(({ missing }) => missing)).toEqual([[], ["build", "fails", "link"]]);
});

test.each([
  ["retries", "it was retried", ["retried"]],
  ["deployment", "we deploy at noon", ["deploy"]],
  ["user profile", "call getUserProfile", ["user", "profile"]],
  ["parseHTTPHeader", "def parse_http_header():", ["parse", "http", "header"]],
  ["max_retry_count", "const maxRetryCount = 3", ["max", "retry", "count"]],
  ["time zone", "the timezone is off", ["time", "zone"]],
  ["migartion", "the migration hangs", ["migration"]],
  ["databse", "drop the database", ["database"]],
  ["database", "drop the db", ["db"]],
  ["миграции", "эта миграция зависла", ["миграция"]],
  ["数据库迁移失败", "迁移数据库的时候出错", ["迁移", "数据"]],
  ["undo 9fceb02d0ae598e9", "it is in 9fceb02d0ae598e95dc970b74767f19372d61af8", ["9fceb02d0ae598e9"]],
])("“%s” finds “%s”, and the result's link highlights it", async (query, prompt, found) => {
  const k = await holding(talk("Wanted", prompt), talk("Other", "water the garden"));
  const { groups, shown } = await search(k, query);
  expect(groups.map(({ title }) => title)).toEqual(["Wanted"]);
  expect(found.filter((word) => !shown[0].found.join(" ").includes(word))).toEqual([]);
  expect(await find(k, shown[0].sessionId, shown[0].found.join(" "))).toMatchObject([{ id: shown[0].id }]);
});

test.each([
  ["maxRetryCount", "set max_retry_count", []],
  ["maxRetryCount limit", "set the retry limit", ["maxRetryCount"]],
  ["数据库超时", "数据库连接超时了", []],
  ["Kafka database", "drop the db", ["Kafka"]],
])("“%s” says of “%s” that it lacks %j", async (query, prompt, missing) => {
  expect((await search(await holding(talk("A", prompt)), query)).groups[0].missing).toEqual(missing);
});

test("a piece of a word is ranked, although it looks like a form of another word", async () => {
  const flamingos = Array.from({ length: 21 }, (_, i) => talk("Flamingo", `feed flamingo ${i}`));
  const k = await holding(...flamingos, talk("Commit", "git commit -am"));
  expect(new Set(await titlesFor(k, "aming"))).toEqual(new Set(["Flamingo"]));
});

test("a typo is named, and a quoted word or a known one is taken as it is", async () => {
  const k = await holding(talk("A", "the migration hangs"), talk("B", "the cache is warm"), talk("C", "a cachet"));
  expect((await search(k, "migartion")).corrections).toEqual(["migration"]);
  expect([await titlesFor(k, '"migartion"'), await titlesFor(k, "cachet")]).toEqual([[], ["C"]]);
});

test("words that are one edit apart are told from all others", () => {
  const word = fc.string({ unit: fc.constantFrom(..."abc"), maxLength: 5 });
  const editsOf = (text) =>
    Array.from({ length: text.length + 1 }, (_, i) => [text.slice(0, i), text.slice(i)]).flatMap(([start, end]) => [
      start + end.slice(1),
      start + [...end.slice(0, 2)].reverse().join("") + end.slice(2),
      ...[..."abc"].flatMap((letter) => [start + letter + end, start + letter + end.slice(1)]),
    ]);
  const property = fc.property(word, word, (a, b) => {
    expect(isOneEditApart(a, b)).toBe(a !== b && editsOf(a).includes(b));
  });
  fc.assert(property, { numRuns: 2000 });
});

test("prompts outweigh answers, and answers tool output, however often that repeats the words", async () => {
  const log = `${"socket closed by timeout\n".repeat(40)}${"ok request served\n".repeat(400)}`;
  const k = await holding(
    talk("Prompt", "the timeout of the socket"),
    talk("Answer", "why?", [say("It is the timeout of the socket.")]),
    talk("Output", "why?", [run("cat log", log)]),
  );
  expect(await titlesFor(k, "socket timeout")).toEqual(["Prompt", "Answer", "Output"]);
});

test("a rare exact match comes first, even in tool output, and phrases and negations only filter", async () => {
  const k = await holding(
    talk("Exact", "go", [run("make", "error: lock is held by worker")]),
    talk("Lock held by a worker", "which worker has held the lock?", [say("No worker. The lock is not held.")]),
    talk("Some", "the worker sleeps"),
  );
  expect(await titlesFor(k, "lock is held by worker")).toEqual(["Exact", "Lock held by a worker", "Some"]);
  expect(await titlesFor(k, '"is held" sleeps')).toEqual(["Exact"]);
  expect(await titlesFor(k, "worker sleeps -lock -go")).toEqual(["Some"]);
});

test("a result is the best turn, with its prompt", async () => {
  const turns = [
    { prompt: "List the invoices", steps: [say("There are four.")] },
    { prompt: "Why is one\nwrong?", steps: [run("ls", "x".repeat(200_000)), say("Invoices are rounded twice.")] },
    { prompt: "Round the corners", steps: [say("Done.")] },
  ];
  const k = await holding(story("Work", "claude-code", turns));
  expect((await search(k, "invoice rounding")).shown[0]).toMatchObject({
    prompt: "Why is one wrong?",
    snippet: "Invoices are rounded twice.",
  });
});

test("a fork, a pasted transcript and a transcript that a tool read all come after their origin", async () => {
  const [asked, answered] = [
    "look at the nightly job",
    "The export leaks a file handle for each invoice that it skips.",
  ];
  const detours = Array.from({ length: 30 }, (_, i) => run(`ls ${i}`, "many other words ".repeat(50)));
  const origin = talk("Origin", asked, [...detours, say(answered)]);
  const transcript = `> ${asked}\n\n**Agent:** ${answered.replace("for each", "for\n  each")}`;
  const k = await holding(
    origin,
    talk("Fork", "thanks", [say("Welcome.")], { forkOf: origin }),
    talk("Pasted", `go on from here:\n${transcript}`, [say("One invoice.")]),
    talk("Read", "read the notes", [run("cat notes.md", transcript)]),
  );
  for (const query of ["export leaking handles", '"file handle"', "invoice", "leaks a file handle"]) {
    const { groups } = await search(k, query);
    expect([query, groups[0].title, groups.length]).toEqual([query, "Origin", 4]);
    expect(groups.map(({ isQuote, hits }) => isQuote || hits[0].isCopy)).toEqual([false, true, true, true]);
  }
  expect((await search(k, "role:assistant tool:bash -session:read")).groups.map(({ title }) => title)).toEqual([
    "Origin",
    "Fork",
  ]);
});

test("a subagent's match is listed under its parent", async () => {
  const child = { ...talk("Explore", "find the callers", [run("rg x", "quorumLease.ts")]), id: "a0123456789abcdef" };
  const parent = talk("Parent", "tidy the cluster", [{ kind: "subagent", story: child }]);
  const k = await stepped();
  await importPaths(k, saveStories([parent]));
  const { groups, sessions } = await search(k, "quorum");
  expect([sessions, groups]).toMatchObject([
    1,
    [{ title: "Parent", sessionId: parent.id, hits: [{ isInSubagent: true }] }],
  ]);
  expect(groups[0].hits[0].sessionId).not.toBe(parent.id);
  expect((await search(k, "cluster quorum")).groups).toMatchObject([{ title: "Parent", missing: [] }]);
});

test("agent:, branch: and commit: filter, and a new title or branch is found", async () => {
  const commit = run("git commit -am Fix", "[fix/login 1a2b3c4] Fix\n 1 file changed");
  const k = await holding(
    talk("Claude", "mend it", [commit], { branch: "fix/login" }),
    talk("Codex", "mend it", [run("git show 1a2b3c4", "[fix/login 1a2b3c4] Fix")], { agent: "codex" }),
    talk("OpenCode", "mend it", undefined, { agent: "opencode" }),
  );
  const cases = {
    "agent:claude": ["Claude"],
    'agent:"Claude Code"': ["Claude"],
    "mend agent:codex,opencode": ["OpenCode", "Codex"],
    "-agent:opencode -agent:claude-code": ["Codex"],
    "branch:LOGIN": ["Claude"],
    "branch:=fix": [],
    "commit:1a2b": ["Claude"],
    [`commit:1A2B3C4${"d".repeat(33)}`]: ["Claude"],
    "commit:1a2b3c5": [],
  };
  for (const [query, titles] of Object.entries(cases))
    expect([query, await titlesFor(k, query)]).toEqual([query, titles]);
  await k.commands.rename((await search(k, "agent:codex")).groups[0].sessionId, "Okapi");
  for (const catchUp of [() => {}, indexAll]) {
    await catchUp(k);
    expect([await titlesFor(k, "okapis"), await titlesFor(k, "session:okapi")]).toEqual([["Okapi"], ["Okapi"]]);
  }
});

test("the benchmark's tuning questions find their sessions as often as they did", LONG_TEST, async () => {
  const [k, stories] = [await stepped({ connected: false }), relevanceStories()];
  await importPaths(k, saveStories(stories));
  await indexAll(k);
  const ids = idsByLabel(stories, await k.db.sessions.toArray());
  let found = 0;
  for (const { id, question } of tuningQuestions())
    found += (await search(k, question, 50)).groups.slice(0, 3).some(({ sessionId }) => sessionId === ids.get(id));
  expect(found).toBeGreaterThanOrEqual(35);
});
