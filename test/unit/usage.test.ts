import fc from "fast-check";
import { expect, test } from "vitest";
import { readMessageUsage } from "../../components/usage/read-message-usage.ts";
import { readMostExpensive, readSpending, readTools } from "../../components/usage/use-usage.ts";
import { readPeriodSummary } from "../../lib/activity/read-period.ts";
import { onlyProject } from "../../lib/query/project-key.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { removeSession } from "../../lib/store/edit/remove-session.ts";
import { ALL_DAYS, addDays, dayOf, startOf } from "../../lib/usage/days.ts";
import { spentOf } from "../../lib/usage/ledger.ts";
import { namedRanges, rangeIn, rangeQuery } from "../../lib/usage/ranges.ts";
import { usageBy } from "../../lib/usage/report.ts";
import { importText } from "../fakes/files.ts";
import { indexAll, search, usageOf, usageRowsOf } from "../fakes/reading.ts";
import { recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

const noon = (day) => startOf(day) + 12 * 3_600_000;
const tokens = (input, output, more) => ({ input, output, reasoning: 0, cache: { read: 0, write: 0 }, ...more });

/** One turn, whose answer has these fields and parts. */
function turnOn(day, answer = {}, session = {}, parts = "Done") {
  const made = conversation(noon(day), 1, session, () => ["Go", parts]);
  Object.assign(made.messages[1].info, answer);
  return made;
}

async function holding(...sessions) {
  const k = await stepped({ connected: false });
  await k.record(...sessions.flatMap(sessionEvents));
  await indexAll(k);
  return k;
}

test("last week is Monday to Sunday, and each range is read back from its address", () => {
  expect(Object.fromEntries(namedRanges("2026-03-01"))).toMatchObject({
    "Last week": { first: "2026-02-16", last: "2026-02-22" },
    "Last month": { first: "2026-02-01", last: "2026-02-28" },
  });
  const property = fc.property(fc.nat(3000), (days) => {
    for (const [, range] of namedRanges(addDays("2024-01-01", days)))
      expect(rangeIn(rangeQuery(range), 0)).toEqual(range);
  });
  fc.assert(property);
});

test("a range has its days, providers stay apart, and a repository's folders are one project", async () => {
  const k = await holding(
    turnOn("2026-12-20", { cost: 1 }),
    turnOn("2026-12-21", { cost: 2 }, { directory: "/home/dev/app/web", projectID: "p1" }),
    turnOn("2026-12-27", { cost: 4, providerID: "cloud", agent: "plan" }, { directory: "/tmp/tree", projectID: "p1" }),
    turnOn("2026-12-28", { cost: 8 }),
  );
  const projects = [{ id: "p1", root: "/home/dev/app", folders: ["/home/dev/app", "/tmp/tree"] }];
  await changeConfig(k.db, (config) => ({ ...config, projects }));
  const rows = await usageRowsOf(k, new Map(namedRanges("2026-12-31")).get("Last week"));
  const by = (dimension) => usageBy(rows, dimension).map(([key, { cost }]) => [key, cost / 1e9]);
  expect(by("project")).toEqual([["/home/dev/app", 6]]);
  expect(await usageRowsOf(k, ALL_DAYS, "project:/home/dev/other")).toEqual([]);
  expect(by("model")).toEqual([
    ["cloud/scripted", 4],
    ["lab/scripted", 2],
  ]);
  expect(by("agent")).toEqual([
    ["OpenCode 1 · plan", 4],
    ["OpenCode 1 · build", 2],
  ]);
});

test("a subscription's tokens are estimated from list prices, apart from what was reported", async () => {
  const used = tokens(2e6, 1e6, { cache: { read: 10e6, write: 0 } });
  const k = await holding(
    turnOn("2026-12-20", { cost: 0, modelID: "claude-sonnet-4.6", tokens: used }),
    turnOn("2026-12-20", { cost: 1, modelID: "claude-sonnet-4.6", tokens: used }),
    turnOn("2026-12-20", { cost: 0, modelID: "home-made", tokens: used }),
    turnOn("2026-12-20", { cost: 0, providerID: "ollama", modelID: "qwen3-coder", tokens: used }),
  );
  expect(await usageOf(k)).toMatchObject({ cost: 1e9, estimate: (2 * 3 + 15 + 10 * 0.3) * 1e9, unpriced: 1 });
});

test.each([
  ["an old engine", "1.0.200", { reasoning: 30 }, 100],
  ["an old engine whose total has the reasoning once", "1.3.0", { reasoning: 30, total: 110 }, 100],
  ["an old engine and a provider that counts it apart", "1.3.0", { reasoning: 30, total: 140 }, 130],
  ["a new engine in an old session", "1.0.200", { reasoning: 30, total: 140 }, 130],
  ["a new engine", "1.19.5", { reasoning: 30 }, 130],
])("reasoning counts once for %s", async (_, version, more, output) => {
  expect(
    (await usageOf(await holding(turnOn("2026-12-20", { tokens: tokens(10, 100, more) }, { version })))).output,
  ).toBe(output);
});

test("an answer of several steps counts them all, and a parent has its own cost and its total", async () => {
  const steps = [tokens(5, 1), tokens(7, 2)].flatMap((used) => [
    { type: "step-start" },
    { type: "step-finish", tokens: used },
  ]);
  const parent = turnOn("2026-12-20", { cost: 1, tokens: tokens(7, 2) }, {}, steps);
  const child = turnOn("2026-12-20", { cost: 2 }, { parentID: parent.info.id });
  const k = await holding(parent, child, turnOn("2026-12-20", { cost: 4 }, { parentID: child.info.id }));
  expect(await readSpending(k.db, parent.info.id)).toMatchObject({
    own: { input: 12, output: 3, cost: 1e9 },
    total: { cost: 7e9 },
  });
});

test("a turn's estimate is that of its session, also for an answer of several steps", async () => {
  const steps = [0, 1].map(() => ({ type: "step-finish", tokens: tokens(1e6, 1e5) }));
  const session = turnOn("2026-12-20", { cost: 0, modelID: "claude-sonnet-4.6", tokens: tokens(1e6, 1e5) }, {}, steps);
  const k = await holding(session);
  expect([
    (await readMessageUsage(k.db, session.info.id, [session.messages[1].info.id])).estimate,
    (await usageOf(k)).estimate,
  ]).toEqual([9e9, 9e9]);
});

test("a fork stands in for its origin's messages only until they are recorded", async () => {
  const origin = conversation(noon("2026-12-20"), 4);
  const forkOf = (id, day) => {
    const fork = JSON.parse(JSON.stringify(origin).replaceAll(origin.info.id, id));
    fork.info.time = { created: noon(day), updated: noon(day) };
    return fork;
  };
  const forks = [forkOf("ses_fork1", "2026-12-21"), forkOf("ses_fork2", "2026-12-22")];
  const arrival = fc.tuple(fc.constantFrom(origin, ...forks), fc.constantFrom(2, 4, 6, 8));
  const property = fc.asyncProperty(fc.array(arrival, { minLength: 3, maxLength: 6 }), async (arrivals) => {
    const k = await holding();
    for (const [{ info, messages }, count] of arrivals) {
      await importText(k, JSON.stringify({ info, messages: messages.slice(0, count) }));
      await indexAll(k);
    }
    expect((await usageOf(k)).answers).toBe(Math.max(...arrivals.map(([, count]) => count)) / 2);
  });
  await fc.assert(property, slowRuns(20));
});

test("forked history counts once, whichever of the sessions are recorded, and in whatever order", async () => {
  const [origin, fork] = Object.values(recording("fork").sessions);
  const sibling = JSON.parse(JSON.stringify(fork).replaceAll(fork.info.id, "ses_sibling"));
  const copied = fork.messages.filter(({ info }) => info.time.created < fork.info.time.created);
  sibling.messages.length = copied.length;
  for (const order of [[origin, fork], [fork, origin], [fork], [sibling, fork], [fork, sibling, origin]]) {
    const k = await stepped();
    for (const { info, messages } of order)
      await importText(k, JSON.stringify({ info, messages })).then(() => indexAll(k));
    expect(await usageOf(k)).toMatchObject({ answers: 2, input: 240, output: 40 });
    await removeSession(k.db, origin.info.id, { by: "retention" }, k.now());
    expect(await usageOf(k)).toMatchObject({ answers: 2 });
  }
});

test("the most expensive sessions of a range are the same whether it has few sessions or many", async () => {
  const sessions = Array.from({ length: 340 }, (_, i) =>
    turnOn(addDays("2026-01-01", i), { cost: (i * 37) % 340 }, { title: String(i) }),
  );
  const k = await holding(...sessions);
  for (const [first, last] of [
    [5, 30],
    [3, 330],
  ]) {
    const range = { first: addDays("2026-01-01", first), last: addDays("2026-01-01", last) };
    const costs = sessions.slice(first, last + 1).map(({ messages }) => messages[1].info.cost);
    expect((await readMostExpensive(k.db, range)).map(({ usage }) => spentOf(usage) / 1e9)).toEqual(
      costs.sort((a, b) => b - a).slice(0, 10),
    );
  }
});

test("each figure of a day's digest is what the search that it links to finds", async () => {
  const failing = () => toolPart("bash", { command: "make" }, "no", { metadata: { exit: 2 } });
  const writing = (filePath) => toolPart("write", { filePath, content: "x" }, "");
  const parent = turnOn("2026-12-20", {}, {}, [
    failing(),
    failing(),
    writing("a.ts"),
    toolPart("bash", { command: "ls" }, ""),
  ]);
  const k = await holding(
    parent,
    turnOn("2026-12-20", {}, { parentID: parent.info.id }, [writing("/home/dev/app/a.ts"), writing("b.ts")]),
    turnOn("2026-12-20", {}, { directory: "/home/dev/app2" }, failing()),
    turnOn("2026-12-22"),
  );
  const { projects, before, after } = await readPeriodSummary(k.db, dayOf(noon("2026-12-20")), "day");
  expect([
    before,
    after,
    projects.map((p) => [p.home, p.sessionCount, p.turns, p.files.size, p.failedCommands]),
  ]).toEqual([
    undefined,
    "2026-12-22",
    [
      ["/home/dev/app", 1, 1, 2, 2],
      ["/home/dev/app2", 1, 1, 0, 1],
    ],
  ]);
  const found = (what) => search(k, `${onlyProject("/home/dev/app")} since:2026-12-20 before:2026-12-21 ${what}`);
  expect([
    (await found("-within:subagent")).sessions,
    (await found("has:prompt")).total,
    (await found("has:edit")).files.size,
    (await found("has:failed-command")).failedCommands,
  ]).toEqual([1, 1, 2, 2]);
  const failedIn = async (tool) => (await found(`failedtool:${tool}`)).total;
  expect([await failedIn("bash"), await failedIn("bas"), await failedIn("write")]).toEqual([1, 0, 0]);
  expect(await readTools(k.db, ALL_DAYS)).toEqual([
    { name: "bash", calls: 4, failed: 3 },
    { name: "write", calls: 3, failed: 0 },
  ]);
});
