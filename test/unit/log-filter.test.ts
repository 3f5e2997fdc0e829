import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LEVELS, LOG_CODES, LOG_SOURCES } from "../../lib/log/codes.ts";
import { filterFromParams, filterLog, filterToParams, logKeys, NO_FILTER, toLogLine } from "../../lib/log/filter.ts";
import { histogram } from "../../lib/log/histogram.ts";
import { completionsAt } from "../../lib/query/completion.ts";
import { matcherOf, toComparable } from "../../lib/query/syntax.ts";
import { clearLogs, writeLogs } from "../../lib/store/log/logs.ts";
import { sessionNamesOf } from "../../lib/transcript/session-names.ts";
import { newDatabase } from "../fakes/stepped.ts";

const NOW = Date.UTC(2026, 5, 15, 12);
const MINUTE = 60_000;
const lines = [
  ["provider.retry", "Retrying: Rate limited", "ses_a", 1],
  ["delivery.committed", "2 messages read back", "ses_a", 10],
  ["verify.mismatch", "ΟΔΟΣ İstanbul Café does not match", "ses_b", 30],
  ["engine.connected", "Listening at http://127.0.0.1:4096 with --port", undefined, 3000],
  ["engine.disconnected", "The stream ended", undefined, 3000],
].map(([code, message, sessionId, age], id) =>
  toLogLine({ id, code, message, sessionId, time: NOW - age * MINUTE, ...LOG_CODES[code] }),
);
const titles = sessionNamesOf([
  { id: "ses_a", about: { title: "Fix login, again" } },
  { id: "ses_b", about: { title: "Again" }, parentId: "ses_c" },
  { id: "ses_c", about: { title: "Add CSV" } },
]);
const run = (filter) => filterLog(lines, { ...NO_FILTER, ...filter }, titles, NOW);
const ids = (filter) => run(filter).lines.map(({ id }) => id);

test.each([
  ["", [0, 1, 2, 3]],
  ["LIMITED rate", [0]],
  ['"rate limited"', [0]],
  ['"limited rate"', []],
  ["“read back”", [1]],
  ['-rate -"read back"', [2, 3]],
  ["οδος istanbul cafe\u0301", [2]],
  ["http://127.0.0.1:4096 --port", [3]],
  ["C:\\Users", []],
  ["d:/work", []],
  ["level:warn,error", [0, 2]],
  ["LEVEL:Error level:warn", [0, 2]],
  ["level:debug", [4]],
  ["-source:memory", [0, 3]],
  ["session:ses_b", [2]],
  ["session:oc-ses_b", [2]],
  ['session:"fix log" code:delivery', [1]],
  ['session:"login, again"', [0, 1]],
  ['session:"login, again",csv', [0, 1, 2]],
  ["session:login,csv", [0, 1, 2]],
  ['level:"warn,error"', [0, 2]],
  ["session:ses_c", [2]],
  ["-session:csv", [0, 1, 3]],
  ["csv", [2]],
  ["login read", [1]],
  ["-again", [0, 1, 2, 3]],
  ["since:1h since:5m", [0]],
  ["before:5m before:20m", [2, 3]],
  ["since:5m,1h", [0, 1, 2]],
  ["since:15m", [0, 1]],
  ["before:1d since:2026-06-01", [3]],
])("%s", (text, expected) => {
  expect(ids({ text })).toEqual(expected);
});

test("the controls combine with each other and with the text", () => {
  expect([ids({ alignment: true }), ids({ errors: true }), ids({ alignment: true, errors: true })]).toEqual([
    [1, 2],
    [0, 2],
    [0, 1, 2],
  ]);
  expect([
    ids({ levels: ["debug"] }),
    ids({ sources: ["memory"], range: "15m" }),
    ids({ session: "ses_a", text: "-back" }),
  ]).toEqual([[4], [1], [0]]);
  expect(ids({ range: `${NOW - 30 * MINUTE}-${NOW - MINUTE}` })).toEqual([1, 2]);
  expect(run({ errors: true, session: "ses_a" })).toMatchObject({ alignment: 1, errors: 1 });
});

test("typing a filter's value letter by letter never empties the list", () => {
  for (const [start, rest] of [
    ["level:", "warn"],
    ["source:", "engine"],
    ["code:", "provider.retry"],
    ["since:", "15m"],
    ["session:", '"fix login"'],
    ["", '"rate limited"'],
  ]) {
    for (let n = 0; n <= rest.length; n++) expect(ids({ text: start + rest.slice(0, n) })).toContain(0);
  }
  expect(ids({ text: '- " ' })).toEqual(ids({ text: '" ' }));
});

test.each(["rm -rf", "level:warn rm -rf dist", "TypeError:", "localhost:4096", "constructor:x", "git push -f"])(
  "“%s” finds the row that has it, as search does",
  (text) => {
    const message = "rm -rf dist; git push -f: TypeError: no constructor:x at localhost:4096";
    const wanted = toLogLine({ id: 9, code: "tool.failed", message, time: NOW, level: "warn", source: "agent" });
    const found = filterLog([...lines, wanted], { ...NO_FILTER, text, sources: [wanted.source] }, titles, NOW);
    expect([found.lines, ids({ text })]).toEqual([[wanted], []]);
  },
);

test("an unknown key is text, with a hint at the key that may be meant", () => {
  expect(run({ text: "levle:warn" })).toMatchObject({ lines: [], hints: [expect.stringContaining("mean level:")] });
});

test("an unknown value gets a hint, and is left out", () => {
  for (const [text, hint] of [
    ["level:loud", "debug, info"],
    ["since:soon", "15m"],
    ["level:info,warn,error,loud", "“loud” is left out"],
  ]) {
    expect(run({ text })).toMatchObject({ lines: { length: 4 }, hints: [expect.stringContaining(hint)] });
  }
});

test("no input throws, and a word and its negation split the rows", () => {
  const pieces = fc.array(
    fc.oneof(
      fc.constantFrom('"', "-", ":", " ", "level:", "since:", "code:", "\\", "(", "[", "*", ",", "\ud800"),
      fc.string({ unit: "grapheme", maxLength: 3 }),
    ),
  );
  fc.assert(
    fc.property(pieces, (text) => void expect(run({ text: text.join("") }).lines.length).toBeLessThan(6)),
    { numRuns: 500 },
  );
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z]{1,3}$/), (word) => {
      const untitled = (text) => filterLog(lines, { ...NO_FILTER, text }, new Map(), NOW).lines.map(({ id }) => id);
      expect([...untitled(word), ...untitled(`-${word}`)].sort()).toEqual(ids({}));
    }),
  );
});

test("rows are in the order in which they happened, not that in which they were found", () => {
  expect(filterLog(lines.toReversed(), NO_FILTER, titles, NOW).lines.map(({ id }) => id)).toEqual([0, 1, 2, 3]);
});

/** `|` marks the caret's position. */
function offered(typed, names = titles) {
  const completions = completionsAt(typed.replace("|", ""), typed.indexOf("|"), logKeys(names, NOW));
  return completions.map(({ text, caret }) => `${text.slice(0, caret)}|${text.slice(caret)}`);
}

test.each([
  ["s|", ["source:|", "session:|", "since:|"]],
  ["rate -LE| x", ["rate -level:| x"]],
  ["level:warn,|", ["level:warn,debug |", "level:warn,info |", "level:warn,error |"]],
  ["level:e|,warn x", ["level:error|,warn x", "level:debug|,warn x"]],
  ['session:"fix l|', ['session:"Fix login, again" |']],
  ["code:vault.j|", ["code:vault.jammed |"]],
  ...["|", "level:warn|", '"s|', "s |", "constructor:|"].map((typed) => [typed, []]),
])("completing %s", (typed, expected) => {
  expect(offered(typed)).toEqual(expected);
});

test("whatever a session's title, the completion for it finds its rows, without a hint", () => {
  const title = fc.array(
    fc.oneof(fc.constantFrom('"', "„", ",", " ", "/", ":", "-", "\n"), fc.string({ unit: "grapheme", maxLength: 2 })),
  );
  const property = fc.property(title, (pieces) => {
    const names = sessionNamesOf([{ id: "ses_a", about: { title: pieces.join("") } }]);
    const text = offered("session:|", names)[0].replace(/\|$/, "");
    const found = filterLog(lines, { ...NO_FILTER, text }, names, NOW);
    expect([found.lines.slice(0, 2).map(({ id }) => id), found.hints]).toEqual([[0, 1], []]);
  });
  fc.assert(property, { numRuns: 500 });
});

test("what matches is also highlighted", () => {
  for (const text of ["ΟΔΟΣ", "İstanbul", "Cafe\u0301", "a.*(b)", "花壇"])
    expect(`x ${text} y`.match(matcherOf({ terms: [{ text: toComparable(text), negated: false }] }))).toEqual([text]);
});

test("a filter survives its address", () => {
  const filter = fc.record({
    text: fc.string({ unit: "grapheme" }),
    alignment: fc.boolean(),
    errors: fc.boolean(),
    levels: fc.subarray([...LEVELS]),
    sources: fc.subarray([...LOG_SOURCES]),
    session: fc.string(),
    range: fc.constantFrom("", "15m", "1-2"),
  });
  fc.assert(fc.property(filter, (given) => void expect(filterFromParams(filterToParams(given))).toEqual(given)));
});

test("the histogram holds every row once, in few bars", () => {
  const property = fc.property(fc.array(fc.nat(2 ** 40), { minLength: 1 }), (times) => {
    const buckets = histogram(
      times.map((time) => ({ time, level: "info" })),
      40,
    );
    expect(buckets.length).toBeLessThanOrEqual(42);
    expect(buckets.map(({ rows }) => rows)).toEqual(
      buckets.map(({ from, to }) => times.filter((time) => time >= from && time < to).length),
    );
    expect(buckets.reduce((sum, { rows }) => sum + rows, 0)).toBe(times.length);
  });
  fc.assert(property);
});

test("repeats merge into one row at the top, and only the newest rows are kept", async () => {
  const db = newDatabase();
  const write = (...messages) =>
    writeLogs(
      db,
      messages.map((message) => ({ code: "engine.error", message, time: NOW })),
      3,
    );
  const rows = async () => (await db.logs.toArray()).map(({ message, count }) => message + count);
  await write("a", "b", "a");
  await write("c", "a");
  expect(await rows()).toEqual(["b1", "c1", "a3"]);
  await write("d", "e");
  expect(await rows()).toEqual(["a3", "d1", "e1"]);
  await clearLogs(db);
  await write("f", "g", "h");
  expect(await rows()).toEqual(["f1", "g1", "h1"]);
});

test("the manual lists every log code, with its level and source", () => {
  const listed = [
    ...readFileSync("docs/reference/log-codes.md", "utf8").matchAll(
      /^\| `([a-z]+\.[a-z-]+)` \| (\w+) \| (\w+) \| (yes)? ?\|/gm,
    ),
  ].map((match) => match.slice(1));
  expect(listed).toEqual(
    Object.entries(LOG_CODES).map(([code, { level, source, alignment }]) => [code, level, source, alignment && "yes"]),
  );
});

test("every warning and error says what the user can do", () => {
  expect(Object.entries(LOG_CODES).filter(([, { level, remedy }]) => /warn|error/.test(level) && !remedy)).toEqual([]);
});
