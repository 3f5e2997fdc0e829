import fc from "fast-check";
import { expect, test } from "vitest";
import { isAutomatic, listRows } from "../../components/sessions/list-rows.ts";
import { readRecent } from "../../components/sessions/use-listing.ts";
import { workingSessions } from "../../components/status/working-now.tsx";
import { memoryLineOf } from "../../lib/delivery/model/memory-line.ts";
import { newestSessions, subagentsOf } from "../../lib/store/core/sessions.ts";
import { readDeliveryStatus } from "../../lib/store/status/overview.ts";
import { isFork, newSession, titleOf } from "../../lib/transcript/session.ts";
import { demoMonth, filesOf } from "../demo/month.ts";
import { importText } from "../fakes/files.ts";
import { asLines, claudeSession, importBytes } from "../fakes/jsonl-files.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation } from "../fakes/transcripts.ts";
import { LONG_TEST } from "../tags.ts";

const LAYOUT = { byProject: false, showsAutomatic: false, collapsed: new Set(), unfolded: new Set() };
const rowsOf = (sessions, layout, all = sessions) =>
  listRows(sessions, all, { ...LAYOUT, ...layout }, ({ directory }) => directory);
const made = (id, more) => ({ ...newSession(id), ...more });

test("unfolded, the list shows each session once, under its parent, whatever the parents", () => {
  const parentNumbers = fc.array(fc.option(fc.nat(12), { nil: undefined }), { maxLength: 12 });
  const property = fc.property(parentNumbers, fc.boolean(), (parents, byProject) => {
    const sessions = parents.map((parent, i) =>
      made(`s${i}`, { directory: `d${i % 2}`, parentId: parent === undefined ? undefined : `s${parent}` }),
    );
    const ids = sessions.map(({ id }) => id);
    const rows = rowsOf(sessions, { byProject, unfolded: new Set(ids) }).filter(({ kind }) => kind === "session");
    expect(rows.map(({ session }) => session.id).sort()).toEqual(ids.sort());
    for (const [i, { session, depth }] of rows.entries())
      if (depth > 0)
        expect(rows.slice(0, i).findLast((row) => row.depth === depth - 1).session.id).toBe(session.parentId);
    expect(
      rowsOf(sessions)
        .map(({ session }) => session.id)
        .sort(),
    ).toEqual(rows.flatMap(({ session, depth }) => (depth === 0 ? session.id : [])).sort());
  });
  fc.assert(property);
});

test("a session is as recent as its subagent, and a warm-up run is not among its subagents but is in its cost", () => {
  const sessions = [
    made("child", { parentId: "parent" }),
    made("other"),
    made("warmup", { parentId: "parent", about: { byProgram: true } }),
    made("orphan", { parentId: "never read" }),
    made("parent"),
  ];
  expect(
    rowsOf(sessions).map(({ session, depth, subagents, family }) => [session.id, depth, subagents, family]),
  ).toEqual([
    ["parent", 0, 1, ["parent", "child", "warmup"]],
    ["other", 0, 0, ["other"]],
    ["orphan", 0, 0, ["orphan"]],
  ]);
  expect(rowsOf(sessions, { showsAutomatic: true })[0].subagents).toBe(2);
  expect(rowsOf(sessions, { currentId: "warmup" })[0].subagents).toBe(2);
});

test("projects whose folders share a name are told apart", () => {
  const sessions = ["/work/api", "C:\\code\\api", "/work/web"].map((directory, i) => made(`s${i}`, { directory }));
  const projects = rowsOf(sessions, { byProject: true }).filter(({ kind }) => kind === "project");
  expect(projects.map(({ hasSameName }) => hasSameName)).toEqual([true, true, false]);
});

test(
  "the demo's month lists each of its sessions with its title, branch and fork mark, and no warm-up run",
  LONG_TEST,
  async () => {
    const k = await stepped();
    const stories = demoMonth(Date.UTC(2026, 11, 18, 16))
      .map(({ story }) => story)
      .filter(({ turns, forkOf }) => turns.length < 4 || forkOf);
    for (const [path, text] of filesOf(stories)) await importBytes(k, text, path.replace(/.*\//, ""));
    const sessions = await newestSessions(k.db, 1000);
    const shown = rowsOf(sessions).map(({ session }) => [titleOf(session), session.about.branch, isFork(session)]);
    const wanted = stories
      .filter(({ turns }) => turns[0].prompt !== "Warmup")
      .map(({ title, turns, agent, branch, forkOf }) => [
        title ?? turns[0].prompt,
        agent === "opencode" ? undefined : branch,
        !!forkOf,
      ]);
    expect(shown.sort()).toEqual(wanted.sort());
    expect(sessions.filter(({ about }) => about.rewinds)).toEqual([]);
    const parents = sessions.filter(({ parentId }) => !parentId);
    expect((await subagentsOf(k.db, parents)).length).toBe(sessions.length - parents.length);
  },
);

test("a session has the branch that it was last on, and none outside a repository", async () => {
  const k = await stepped();
  let time = 1e12;
  const [moved, outside] = [0, 1].map(() => claudeSession({ now: () => (time += 1000) }));
  await importBytes(
    k,
    asLines([moved.user("One", { gitBranch: "main" }), moved.user("Two", { gitBranch: "fix/cart" })]),
  );
  await importBytes(k, asLines([outside.user("One", { gitBranch: "HEAD" })]));
  const branches = (await k.db.sessions.bulkGet([moved.id, outside.id])).map(({ about }) => about.branch);
  expect(branches).toEqual(["fix/cart", undefined]);
});

test("lines whose ids all begin alike are not taken for a rewind", async () => {
  const k = await stepped();
  let time = 1e12;
  const session = claudeSession({ now: () => (time += 1000) });
  const idOf = (n) => `00000000-0000-4000-8000-00000000000${n}`;
  const lines = [1, 2, 3].flatMap((n) => [
    session.user(`Prompt ${n}`),
    session.answer([{ type: "text", text: "Done" }]),
  ]);
  await importBytes(
    k,
    asLines(lines.map((line, n) => ({ ...line, uuid: idOf(n), parentUuid: n ? idOf(n - 1) : null }))),
  );
  expect((await k.db.sessions.get(session.id)).about.rewinds).toBeUndefined();
});

test("a transcript with nothing but a command is automatic, until the user stars it", async () => {
  const k = await stepped();
  const session = claudeSession();
  await importBytes(k, asLines([session.user("<command-name>/clear</command-name>")]));
  const stored = await k.db.sessions.get(session.id);
  expect([isAutomatic(stored), isAutomatic({ ...stored, starred: true })]).toEqual([true, false]);
});

test.each(["", "New session - 2026-12-20T10:00:00.000Z"])(
  "a session titled “%s” is named by its prompt",
  async (title) => {
    const k = await stepped();
    const session = conversation(1e12, 1, { title }, () => ["Mend the cart\nIt rounds twice.", "Done"]);
    await importText(k, JSON.stringify(session));
    expect(titleOf(await k.db.sessions.get(session.info.id))).toBe("Mend the cart");
  },
);

test("an imported session's memory line says that it is not sent, and a private one's that it is private", async () => {
  const k = await stepped();
  const session = conversation(1e12, 1);
  await importText(k, JSON.stringify(session));
  const status = await readDeliveryStatus(k.db, session.info.id);
  expect(memoryLineOf(status)).toEqual({ state: "not sent", text: "Not sent: history is sent only when you ask" });
  const kept = { ...status, session: { ...status.session, keepLocal: true } };
  expect(memoryLineOf(kept)).toEqual({ state: "private", text: "Private session" });
});

test("an agent works in a session if it or one of its subagents is busy", () => {
  const sessions = [
    made("child", { parentId: "parent", busyOn: "companion" }),
    made("parent", { busyOn: "companion" }),
    made("observer", { busyOn: "companion", about: { byProgram: true } }),
    made("idle"),
  ];
  expect(workingSessions(sessions).map(({ id }) => id)).toEqual(["parent"]);
});

test("the latest sessions come with all of their subagents, also those that ended before the others began", async () => {
  const START = Date.UTC(2026, 11, 1);
  const begun = (minute, title, parent) =>
    conversation(START + minute * 60_000, 1, { title, parentID: parent?.info.id });
  const [long, old, short] = [begun(0, "Long"), begun(3, "Old"), begun(5, "Short")];
  long.info.time.updated = START + 3_600_000;
  const early = begun(1, "Early", long);
  const k = await stepped();
  for (const session of [
    long,
    old,
    short,
    early,
    begun(2, "Nested", early),
    begun(6, "Late", long),
    begun(4, "Of old", old),
  ])
    await importText(k, JSON.stringify(session));
  const titles = async (currentId) => (await readRecent(k.db, currentId, 3)).recent.map(({ about }) => about.title);
  expect(await titles()).toEqual(["Long", "Late", "Short", "Nested", "Early"]);
  expect(await titles(old.info.id)).toEqual(["Long", "Late", "Short", "Of old", "Old", "Nested", "Early"]);
});
