import fc from "fast-check";
import { expect, test } from "vitest";
import { chartPeriods, MAX_BARS } from "../../lib/activity/model/chart-periods.ts";
import { daysIn, PERIODS, periodAround } from "../../lib/activity/model/periods.ts";
import { overallActivity } from "../../lib/activity/model/summary.ts";
import { readPeriodSummary } from "../../lib/activity/read-period.ts";
import { readReport } from "../../lib/activity/read-report.ts";
import { errorLineOf, failureKeyOf } from "../../lib/format/failures.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { editSessions } from "../../lib/store/edit/edit.ts";
import { removeSession } from "../../lib/store/edit/remove-session.ts";
import { addDays, startOf } from "../../lib/usage/days.ts";
import { homeLink, parseRoute } from "../../lib/view/routes.ts";
import { importText } from "../fakes/files.ts";
import { claudeSession, importBytes } from "../fakes/jsonl-files.ts";
import { indexAll } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, toolPart } from "../fakes/transcripts.ts";

const HOUR = 3_600_000;
const failing = (output) => toolPart("bash", { command: "npm test" }, output, { metadata: { exit: 1 } });
const at = (day, hour, info, parts = "Done", turns = 1) =>
  conversation(startOf(day) + hour * HOUR, turns, info, () => ["Go", parts]);

async function holding(...sessions) {
  const k = await stepped();
  for (const session of sessions) await importText(k, JSON.stringify(session));
  await indexAll(k);
  return k;
}

test("periods cover the calendar with no gap and no overlap, and survive their own link", () => {
  const property = fc.property(fc.nat(3000), fc.constantFrom(...PERIODS), (offset, period) => {
    const day = addDays("2024-01-01", offset);
    const range = periodAround(day, period);
    expect(daysIn(range)).toContain(day);
    expect(daysIn(range).at(-1)).toBe(range.last);
    for (const inside of [range.first, range.last]) expect(periodAround(inside, period)).toEqual(range);
    expect(periodAround(addDays(range.last, 1), period).first).toBe(addDays(range.last, 1));
    expect(parseRoute(homeLink(day, period))).toEqual({ page: "home", period, query: day });
  });
  fc.assert(property);
  expect(periodAround("2027-01-02", "week")).toEqual({ first: "2026-12-28", last: "2027-01-03" });
});

test("a chart's bars cover its whole range, by days, weeks or months", () => {
  const property = fc.property(fc.nat(1000), fc.nat(2600), (offset, length) => {
    const [first, last] = [addDays("2020-01-01", offset), addDays("2020-01-01", offset + length)];
    const { period, ranges } = chartPeriods({ first, last });
    expect([ranges[0], ranges.at(-1), ranges.length <= MAX_BARS]).toEqual([
      periodAround(first, period),
      periodAround(last, period),
      true,
    ]);
    expect(period === "day").toBe(length < MAX_BARS);
  });
  fc.assert(property);
});

test("a week counts a session of two days once, and no warm-up run; a day is charted by hour", async () => {
  const twoDays = at("2026-12-14", 9, { title: "Two days" }, "Done", 2);
  for (const { info } of twoDays.messages.slice(2))
    info.time = { created: info.time.created + 24 * HOUR, completed: info.time.created + 24 * HOUR };
  const k = await holding(
    twoDays,
    at("2026-12-14", 15, { title: "One day" }),
    at("2026-12-21", 9, { title: "Next week" }),
  );
  await importBytes(k, claudeSession({ now: () => startOf("2026-12-14") + 9 * HOUR }).turn("Warmup"));
  await indexAll(k);
  const week = await readPeriodSummary(k.db, "2026-12-16", "week");
  expect(overallActivity(week.projects)).toMatchObject({ sessions: 2, turns: 3 });
  expect([Object.fromEntries(week.turns), week.before, week.after]).toEqual([
    { "2026-12-14": 2, "2026-12-15": 1 },
    undefined,
    "2026-12-21",
  ]);
  expect(Object.fromEntries((await readPeriodSummary(k.db, "2026-12-14", "day")).turns)).toEqual({ 9: 1, 15: 1 });
});

test("of many sessions, those with the most messages are listed, latest first", async () => {
  const sessions = Array.from({ length: 10 }, (_, i) =>
    at("2026-12-20", 8 + i, { title: `${i}` }, "Done", i < 6 ? 2 : 1),
  );
  const [project] = (await readPeriodSummary((await holding(...sessions)).db, "2026-12-20", "day")).projects;
  expect([project.sessionCount, project.sessions.map(({ session }) => session.about.title).join("")]).toEqual([
    10,
    "543210",
  ]);
});

test.each([
  [
    'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1\n\nDuring handling…\nValueError: bad id',
    "ValueError: bad id",
  ],
  [
    "> shop@1.0.0 test\n> jest\n\nsh: 1: jest: not found\nnpm error Lifecycle script `test` failed",
    "sh: 1: jest: not found",
  ],
  [
    "src/a.ts(3,7): error TS2322: Type 'string' is not assignable.\n\nFound 1 error.",
    "src/a.ts(3,7): error TS2322: Type 'string' is not assignable.",
  ],
  [
    "   Compiling a\n\x1b[31merror[E0425]\x1b[0m: cannot find value `x`\nerror: could not compile `a`",
    "error[E0425]: cannot find value `x`",
  ],
  [
    "node:internal/modules/cjs/loader:1228\n  throw err;\n  ^\n\nError: Cannot find module 'zod'\n    at load (a.js:1:1)",
    "Error: Cannot find module 'zod'",
  ],
  ["=== RUN   TestCart\n--- FAIL: TestCart (0.00s)\nFAIL\nexit status 1", "--- FAIL: TestCart (0.00s)"],
  ["E   AssertionError: assert 1 == 2\n=== 1 failed in 0.1s ===", "AssertionError: assert 1 == 2"],
  ["On branch main\nnothing to commit, working tree clean", "nothing to commit, working tree clean"],
  ["<private>Error: the merger is off</private>\nExit code 1", ""],
  ["", ""],
])("the error in %j is %j", (output, line) => {
  expect(errorLineOf(output)).toBe(line);
});

test("an error line is short and on one line, however long or strange the output", () => {
  const pieces = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("Error: ", "\n", "\x1b[31m", "a.".repeat(9000), "/a".repeat(9000)),
  );
  const property = fc.property(fc.array(pieces), (output) => {
    expect(errorLineOf(output.join(""))).toMatch(/^[^\r\n]{0,200}$/);
  });
  fc.assert(property);
});

test.each([
  ["Error: listen EADDRINUSE :::5173", "Error: listen EADDRINUSE :::3000", true],
  ["ENOENT: open '/tmp/x1/out/a.json'", "ENOENT: open 'C:\\work\\other\\a.json'", true],
  ["API Error: 500 (request req_011CVx8hG3aKzP)", "API Error: 500 (request req_011CWb2mQ9tLxR)", true],
  ["fatal: bad object 3f2a9c1", "fatal: bad object 07be44d", true],
  ["No module named 'stripe'", "No module named 'yaml'", false],
  ["cat: a.txt: No such file", "cat: b.txt: No such file", false],
])("%j and %j are the same failure: %s", (a, b, isSame) => {
  expect(failureKeyOf(a) === failureKeyOf(b)).toBe(isSame);
});

test("failures are grouped by their message, with the sessions that met them, and go with a deleted session", async () => {
  const port = (n) => failing(`Error: listen EADDRINUSE :::${n}`);
  const sessions = [
    at("2026-12-14", 9, {}, [port(3000), port(3001), failing("Error: only once"), failing("")]),
    at("2026-12-16", 9, {}, [port(5173), failing("")]),
  ];
  const k = await holding(...sessions);
  const failures = async () => (await readPeriodSummary(k.db, "2026-12-14", "week")).failures;
  expect(await failures()).toMatchObject([
    {
      line: "Error: listen EADDRINUSE :::5173",
      times: 3,
      sessions: [
        { id: sessions[1].info.id, times: 1 },
        { id: sessions[0].info.id, times: 2 },
      ],
    },
  ]);
  await removeSession(k.db, sessions[1].info.id, { by: "retention" }, k.now());
  await indexAll(k);
  expect(await failures()).toEqual([]);
});

test("the report has each project's work, and no secret, markup, or private project, session or text", async () => {
  const refused = failing("Error: login refused for hunter2-stored");
  const shop = (title, parts) => at("2026-12-14", 9, { title, directory: "/home/dev/shop" }, parts);
  const sessions = [
    shop("Mend ![x](http://a.test/x) <private>for the merger</private>", [refused]),
    shop("Rotate ACME-123456", [refused]),
    shop("Salaries", [
      refused,
      ...Array(3)
        .fill(0)
        .map(() => failing("Error: payroll is locked")),
    ]),
    at("2026-12-15", 9, { title: "Client pitch", directory: "/home/dev/client" }, [refused]),
  ];
  const k = await holding(...sessions);
  await editSessions(k.db, [sessions[2].info.id], k.now(), (session) => void (session.keepLocal = true));
  const rules = { localProjects: ["/home/dev/client"], maskPatterns: ["ACME-\\d{6}"] };
  await changeConfig(k.db, (config) => ({ ...config, settings: { ...config.settings, ...rules } }));
  const report = await readReport(k.db, periodAround("2026-12-14", "week"), "week", ["hunter2-stored"]);
  expect(report).toMatch(
    /## shop\n\n3 sessions · 3 turns.*- 1 other session.*- Error: login refused for .*\(2 times, in: .*Private projects are left out/s,
  );
  expect(report).toContain("Mend \\!\\[x\\]");
  expect(report).not.toMatch(/merger|123456|Salaries|payroll|client|hunter2/i);
});

test("the report does not name a project whose sessions are all private", async () => {
  const sessions = [
    at("2026-12-14", 9, { title: "Checkout", directory: "/home/dev/shop" }),
    at("2026-12-14", 9, { title: "Offer", directory: "/home/dev/takeover" }, "Done", 5),
  ];
  const k = await holding(...sessions);
  await editSessions(k.db, [sessions[1].info.id], k.now(), (session) => void (session.keepLocal = true));
  const report = await readReport(k.db, periodAround("2026-12-14", "week"), "week", []);
  expect(report).toMatch(/^# .*\n\n1 session · 1 turn.*Checkout.*Private projects are left out/s);
  expect(report).not.toMatch(/takeover|Offer/);
});

test.each([
  ["follows a prompt for a password", "Enter the database password:\nSunshine2024!", []],
  [
    "is matched by a pattern of several lines",
    "BEGIN NOTES\nError: Sunshine is ill\nEND NOTES",
    ["/BEGIN NOTES.*END NOTES/s"],
  ],
])("the report masks a failure's line that %s", async (_, output, maskPatterns) => {
  const k = await holding(...[9, 10].map((hour) => at("2026-12-14", hour, {}, [failing(`Connecting\n${output}`)])));
  await changeConfig(k.db, (config) => ({ ...config, settings: { ...config.settings, maskPatterns } }));
  expect((await readPeriodSummary(k.db, "2026-12-14", "week")).failures[0].line).toContain("Sunshine");
  const report = await readReport(k.db, periodAround("2026-12-14", "week"), "week", []);
  expect(report).toContain("(2 times, in: ");
  expect(report).not.toContain("Sunshine");
});
