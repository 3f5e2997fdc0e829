import fc from "fast-check";
import { expect, test } from "vitest";
import { isChosenProject, keepsLocal } from "../../lib/privacy/projects.ts";
import { checkRules } from "../../lib/service/change-settings.ts";
import { changeConfig, readConfig } from "../../lib/store/core/meta.ts";
import { reclassifyNext } from "../../lib/store/migrations/format-6/reclassify.ts";
import { delivering, lost } from "../fakes/delivering.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import { answer, conversation, messageEvents, prompt, sessionEvents, sessionInfo } from "../fakes/transcripts.ts";

const REPOSITORIES = [
  { id: "acme", vcs: "git", worktree: "/home/u/work/acme", sandboxes: ["/var/trees/fix"] },
  { id: "shop", vcs: "git", worktree: "C:\\Work\\Shop", sandboxes: [] },
];
const PLACES = {
  root: ["acme", "/home/u/work/acme"],
  subfolder: ["acme", "/home/u/work/acme/web"],
  worktree: ["acme", "/var/trees/fix"],
  link: ["acme", "/home/u/link"],
  windows: ["shop", "c:\\Work\\Shop"],
  neighbour: ["global", "/home/u/work/acme-docs"],
};
const ACME = ["root", "subfolder", "worktree", "link"];

async function withSessions(settings, places = PLACES) {
  const k = await stepped({ engine: Object.assign(createFakeEngine(), { projects: REPOSITORIES }) });
  await k.commands.saveSettings(settings);
  const names = new Map();
  for (const [name, [projectID, directory]] of Object.entries(places)) {
    const session = conversation(k.now(), 1, { projectID, directory });
    names.set(`oc-${session.info.id}`, name);
    await k.record(...sessionEvents(session));
  }
  return Object.assign(k, { sent: () => new Set([...k.memory.sessions.keys()].map((name) => names.get(name))) });
}

test.each([
  ["~/work/acme", ACME],
  ['"/home/u/work/acme"', ACME],
  ["/home/u/work/acme/*", ACME],
  ["$HOME/work/acme/**", ACME],
  ["acme", ACME],
  ["/home/u/work/acme/docs", ACME],
  ["~/work/acme/docs", ACME],
  ["/var/trees/fix/", ACME],
  ["/home/u/work", [...ACME, "neighbour"]],
  ["C:\\Work\\Shop", ["windows"]],
  ["c:/work/shop/", ["windows"]],
])("the rule %s keeps its whole repository local, and no other", async (rule, local) => {
  const k = await withSessions({ localProjects: [rule] });
  await k.flush();
  expect(k.sent()).toEqual(new Set(Object.keys(PLACES).filter((name) => !local.includes(name))));
});

test.each([
  [["/home/u/work/acme"], ACME],
  [
    ["C:\\Work\\Shop", "/home/u/work/acme-docs"],
    ["windows", "neighbour"],
  ],
  [[], []],
])("with only %j chosen, nothing else is sent", async (chosenProjects, sent) => {
  const k = await withSessions({ onlyChosen: true, chosenProjects });
  await k.catchUp();
  await k.flush();
  expect(k.sent()).toEqual(new Set(sent));
});

test.each([
  [{ localProjects: ["https://github.com/acme/shop"] }, "is an address"],
  [{ localProjects: ["/home/*/acme"] }, "has a *"],
  [{ localProjects: ["../acme"] }, "has . or .."],
  [{ localProjects: ["$WORK/acme"] }, "starts with a variable"],
  [{ onlyChosen: true, chosenProjects: ["acme"] }, "is not a whole path"],
  [{ maskPatterns: ["(unclosed"] }, "(unclosed"],
])("%j is refused with the reason", async (patch, reason) => {
  const k = await stepped();
  await expect(k.commands.saveSettings(patch)).rejects.toThrow(reason);
});

test("a folder's rule covers all within it, however either is spelled, and choosing it takes no neighbour", () => {
  const path = fc.array(fc.constantFrom("a", "ab", "B", "é", "文", "a b"), { minLength: 1, maxLength: 3 });
  const spell = fc.constantFrom(
    (names) => `/${names.join("/")}`,
    (names) => `/${names.join("//")}/`,
    (names) => `/${names.join("/")}`.normalize("NFD"),
    (names) => `\\${names.join("\\")}`,
  );
  fc.assert(
    fc.property(path, path, spell, spell, (outer, rest, ofRule, ofFolder) => {
      const [rule, inner] = [ofRule(outer), { directory: ofFolder([...outer, ...rest]) }];
      const neighbour = { directory: ofFolder([...outer.slice(0, -1), `${outer.at(-1)}x`]) };
      expect([inner, neighbour].map((session) => keepsLocal(rule, session, {}))).toEqual([true, false]);
      expect([inner, neighbour].map((session) => isChosenProject([rule], session, {}))).toEqual([true, false]);
    }),
  );
});

test("a session waits, and says so, while the engine cannot tell whether a rule covers it", async () => {
  const k = await withSessions({ localProjects: ["acme"] }, { worktree: PLACES.worktree, windows: PLACES.windows });
  k.engine.intercept = (url) => (url.includes("/project") ? lost() : undefined);
  await k.flush();
  expect([k.sent().size, await k.db.meta.get("inDoubt")]).toEqual([0, expect.anything()]);
  k.engine.intercept = undefined;
  await k.run(600_000);
  expect([k.sent(), await k.db.meta.get("inDoubt")]).toEqual([new Set(["windows"]), undefined]);
});

test.each([{ maskPatterns: ["(\\d)\\1"] }, { localProjects: ["/home/*/acme"] }])(
  "a stored rule that cannot run is kept, and pauses delivery until it is corrected: %j",
  async (stored) => {
    const k = await delivering(1);
    await changeConfig(k.db, (config) => ({ ...config, settings: { ...config.settings, ...stored } }));
    await checkRules(k.ctx);
    await k.commands.saveSettings({ sendSubagents: true });
    await k.flush(k.id);
    expect([k.appends(), (await k.reasons())[0]]).toEqual([[], "a privacy rule cannot run"]);
    expect((await readConfig(k.db)).settings).toMatchObject(stored);
    expect(await k.verdict()).toMatchObject({ level: "error", remedy: { section: "privacy" } });
    await k.commands.saveSettings({ maskPatterns: [], localProjects: [] });
    await k.run();
    expect(k.archivedIds()).toEqual(k.ids);
  },
);

/** As OpenCode 1 does it: the copies keep their times, and nothing names the origin. */
async function forkAndGoOn(k, { info: origin, messages: copied }, title = `${origin.title} (fork #1)`) {
  const info = sessionInfo(k.now(), { title });
  const asked = prompt(info.id, k.now(), "In the fork");
  const copies = copied.map((message) => prompt(info.id, message.info.time.created, message.parts[0].text));
  const fork = { info, messages: [...copies, asked, answer(asked, k.now(), "Done")] };
  await k.record(...sessionEvents(fork));
  await k.flush(info.id);
  return fork;
}

test.each([
  ["as it is", async () => {}, undefined],
  ["and renamed at once", async () => {}, "Another title"],
  ["after it was deleted here", (k) => k.commands.deleteSession(k.id, false), undefined],
])("a local session that is forked %s stays local in the fork, and in the fork's fork", async (_, act, title) => {
  const k = await delivering(1);
  await k.commands.keepLocal(k.id, true);
  await act(k);
  const fork = await forkAndGoOn(k, k.recorded, title);
  await forkAndGoOn(k, fork, "A session (fork #2)");
  expect(k.appends()).toEqual([]);
  await k.commands.keepLocal(fork.info.id, false);
  await k.flush(fork.info.id);
  expect(k.memory.archivedIds(`oc-${fork.info.id}`)).toEqual(fork.messages.slice(2).map(({ info }) => info.id));
});

test("keeping a session local takes its earlier forks along", async () => {
  const k = await delivering(1);
  const { info } = await forkAndGoOn(k, k.recorded);
  await k.commands.keepLocal(k.id, true);
  await k.record(...messageEvents(prompt(info.id, k.now(), "Later")));
  await k.flush(info.id);
  expect(k.memory.archivedIds(`oc-${info.id}`)).toHaveLength(2);
});

test.each([
  ["connects again", LOGIN],
  ["respells the address", { ...LOGIN, url: "localhost:1933/" }],
  ["changes the key", { ...LOGIN, key: "another" }],
])("“from now on only” holds when the user disconnects and %s", async (_, login) => {
  const k = await delivering(1, undefined, { connected: false });
  await k.commands.connectMemory(LOGIN, "from-now");
  await k.commands.disconnectMemory();
  expect(await k.commands.connectMemory(login)).toEqual({ outcome: "connected" });
  await k.turn("New", "New");
  await k.flush(k.id);
  expect(k.archivedIds()).toEqual(k.ids.slice(2));
});

async function inWorktreeWithEngineDown() {
  const k = await withSessions({ localProjects: ["/home/u/work/acme"] }, { worktree: PLACES.worktree });
  await k.engineIs("down");
  return [k, await k.db.sessions.toCollection().first()];
}

test("“Send anyway” on one message does not resolve its session's privacy, which takes a separate choice", async () => {
  const [k, { id, last }] = await inWorktreeWithEngineDown();
  await k.commands.choose(id, "send", [last.id]);
  await k.run(3_600_000);
  expect(k.sent().size).toBe(0);
  await k.commands.choose(id, "send", []);
  await k.run();
  expect(k.sent().size).toBe(1);
});

test("a session that an earlier release stored waits for its project too", async () => {
  const [k, { origins: _, about, ...stored }] = await inWorktreeWithEngineDown();
  delete about.projectId;
  await k.db.sessions.put({ ...stored, about, unreadSince: undefined });
  await k.db.meta.update("config", { "value.reclassifiedTo": "" });
  while (await reclassifyNext(k.db, k.now()));
  await k.flush(stored.id, 3_600_000);
  expect([k.sent().size, (await k.db.meta.get("inDoubt")).value]).toEqual([0, stored.id]);
});

test("a restore keeps the backup's “from now on only”, and its local sessions' forks, though the server is connected", async () => {
  const old = await delivering(1, undefined, { connected: false });
  await old.commands.connectMemory(LOGIN, "from-now");
  await old.commands.keepLocal(old.id, true);
  const k = await stepped({ engine: old.engine, memory: old.memory });
  k.hear(...sessionEvents(old.recorded));
  await k.write();
  k.wait(1000);
  await k.commands.saveSettings({ paused: true });
  const fork = await forkAndGoOn(k, old.recorded);
  await restore(k, await backupOf(old));
  const [ours, theirs] = await Promise.all([k, old].map(({ db }) => readConfig(db)));
  expect([ours.connection.sendFrom, (await k.session(fork.info.id)).keepLocal]).toEqual([
    theirs.connection.sendFrom,
    true,
  ]);
});
