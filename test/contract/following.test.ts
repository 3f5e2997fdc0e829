// The whole background with the real companion, on files that grow, move and are rewritten, and on the real agents.

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { whyPending } from "../../lib/delivery/model/explain-state.ts";
import { exclusionOf, projectFolderOf } from "../../lib/privacy/projects.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { changeConfig, readConfig } from "../../lib/store/core/meta.ts";
import { readDeliveryStatus, readOverview } from "../../lib/store/status/overview.ts";
import { mergeProjects } from "../../lib/transcript/project.ts";
import { exported } from "../fakes/files.ts";
import { asLines, claudeSession, fixturePaths, fixtureText, importBytes, outlineOf } from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { running } from "../fakes/running.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { allMessages } from "../fakes/stored.ts";
import { promptsIn, startAgentModel } from "../rig/agent-model.ts";
import { companionIn, installCompanion, runCompanion } from "../rig/companion.ts";
import {
  claude,
  claudeAsking,
  codex,
  git,
  JSONL_AGENTS,
  newRepository,
  newWorkplace,
  outputOf,
} from "../rig/jsonl-agents.ts";
import { until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";

/** More than the recorder writes in one transaction. */
const FILLER = asLines(Array(50).fill({ type: "progress", data: "x".repeat(100_000) }));

async function following(before = () => {}) {
  const place = newWorkplace(await startAgentModel());
  onTestFinished(() => place.model.stop());
  before(place);
  await installCompanion(place.home);
  const w = { ...place, companion: companionIn(place.home) };
  w.open = async () => {
    Object.assign(
      w,
      await running({ db: w.db, memory: w.memory, engines: [], listening: false, host: { companion: w.companion } }),
    );
    await until("the listing", async () => (await readOverview(w.db)).companion?.folders);
  };
  w.counts = async (id) => (await w.db.sessions.get(id))?.counts;
  w.holds = (id, count) => until(`${count} messages`, async () => (await w.counts(id))?.present === count);
  w.shows = (id, line) => expect.poll(() => outlineOf(w, id)).toContain(line);
  w.deliver = async (id) => {
    await w.commands.flush(id);
    await until("the commit", async () => (await w.counts(id)).pending === 0);
  };
  w.sent = (name) =>
    w.memory.archived(name).flatMap(({ parts }) => parts.map((part) => part.text ?? part.tool_output.trim()));
  await w.open();
  await w.commands.connectMemory(LOGIN);
  return w;
}

test("history stays local until it is sent, and a user with no engine has a good verdict", async () => {
  const session = claudeSession();
  let file;
  const w = await following(({ home }) => (file = session.write(home, session.turn("Before"))));
  await w.holds(session.id, 2);
  appendFileSync(file, session.turn("After"));
  await w.holds(session.id, 4);
  await w.deliver(session.id);
  expect(w.sent(`cc-${session.id}`)).toEqual(["After", "Noted."]);
  await w.commands.choose(session.id, "send");
  await expect.poll(() => w.sent(`cc-${session.id}`)).toEqual(["After", "Noted.", "Before", "Noted."]);
  await expect.poll(async () => verdictOf(await readOverview(w.db)).level).toBe("ok");
});

test("with the companion on and no agent to be found, the verdict is not good", async () => {
  const w = await following(({ home }) => {
    for (const folder of [".claude", ".codex"]) rmSync(join(home, folder), { recursive: true, force: true });
  });
  expect(verdictOf(await readOverview(w.db)).level).not.toBe("ok");
});

test(
  "a file that moves, shrinks, is rewritten, is compressed or vanishes changes no message, and is followed on",
  LONG_TEST,
  async () => {
    const w = await following();
    const session = claudeSession();
    let file = session.write(w.home, session.turn("One"));
    await w.holds(session.id, 2);
    await w.deliver(session.id);
    const changes = [
      () => {
        const moved = join(w.home, ".claude/projects/-worktree", basename(file));
        mkdirSync(dirname(moved));
        renameSync(file, moved);
        file = moved;
      },
      () => truncateSync(file),
      // Rewritten to the same length, so that only the checksum can detect it.
      () => writeFileSync(file, readFileSync(file, "utf8").replace(/./g, " ")),
      () => {
        writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
        rmSync(file);
      },
      () => {
        rmSync(join(w.home, ".claude"), { recursive: true });
        file = session.write(w.home, "");
      },
    ];
    for (const [i, change] of changes.entries()) {
      const before = await allMessages(w.db);
      change();
      appendFileSync(file, session.turn(`Turn ${i}`));
      await w.holds(session.id, 4 + 2 * i);
      expect(await allMessages(w.db)).toEqual(expect.arrayContaining(before));
    }
    await w.deliver(session.id);
    expect(w.sent(`cc-${session.id}`)).toEqual(
      ["One", ...changes.map((_, i) => `Turn ${i}`)].flatMap((prompt) => [prompt, "Noted."]),
    );
    expect([(await w.logs("journal.rewritten")).length, await w.db.cursors.count()]).toEqual([
      expect.toSatisfy((count) => count > 0),
      1,
    ]);
  },
);

test("what a file says of its session before the first message is not lost", async () => {
  const w = await following();
  const [header, ...rest] = fixtureText("codex/subagent", 1).split(/(?<=\n)/);
  const file = join(w.home, ".codex/archived_sessions/rollout-child.jsonl");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, header);
  await until("a look at it", () => w.db.cursors.count());
  appendFileSync(file, rest.join(""));
  const { id, parent_thread_id: parentId } = JSON.parse(header).payload;
  await w.holds(id, 2);
  expect(await w.db.sessions.get(id)).toMatchObject({ parentId, directory: "/home/dev/garden" });
});

test("a title or a rewind that is read before its session is not lost", async () => {
  const w = await following();
  const [first, segment, index] = fixturePaths("codex/rewind").map((path) => [
    basename(path),
    readFileSync(path, "utf8"),
  ]);
  const write = (path, text) => {
    mkdirSync(dirname(join(w.home, ".codex", path)), { recursive: true });
    writeFileSync(join(w.home, ".codex", path), text);
  };
  write(...index);
  write(`archived_sessions/${segment[0]}`, segment[1].split(/(?<=\n)/)[0]);
  await until("a look at them", async () => (await w.db.cursors.count()) === 2);
  write(`archived_sessions/${first[0]}`, first[1]);
  await expect.poll(() => w.db.sessions.toArray()).toMatchObject([{ about: { title: "Herbs", rewinds: [{}] } }]);
});

test("a session that was deleted here wakes up in its folder", async () => {
  const w = await following();
  const { id } = await codex.say(w, "One");
  await w.holds(id, 2);
  await w.commands.deleteSession(id, false);
  await codex.say(w, "Two", { resume: id, folder: w.home });
  await w.holds(id, 2);
  await w.deliver(id);
  expect([(await w.db.sessions.get(id)).directory, w.sent(`cx-${id}`)[0]]).toEqual([w.project, "Two"]);
});

test("so does one whose file is longer than a batch, and it holds up no other", async () => {
  const w = await following();
  const [long, other] = [claudeSession(), claudeSession()];
  const file = long.write(w.home, long.turn("One") + FILLER);
  await w.holds(long.id, 2);
  await w.commands.deleteSession(long.id, false);
  renameSync(file, long.write(w.home, "", "-moved"));
  other.write(w.home, other.turn("Other"));
  await w.holds(other.id, 2).then(() => w.deliver(other.id));
  appendFileSync(file.replace("-home-dev-garden", "-moved"), long.turn("Two"));
  await w.holds(long.id, 2).then(() => w.deliver(long.id));
  expect(w.sent(`cc-${long.id}`)).toEqual(["Two", "Noted."]);
});

test("a rule covers a folder that becomes a clone, a clone of a folder, and an imported session's worktree", async () => {
  const w = await following();
  await w.commands.saveSettings({ localProjects: [w.project] });
  const [empty, worktree] = ["empty", "fix"].map((name) => join(w.home, name));
  const [cloning, imported] = [empty, worktree].map((cwd) => claudeSession({ cwd }));
  mkdirSync(empty);
  const file = cloning.write(w.home, cloning.turn("Clone it"));
  await w.holds(cloning.id, 2);
  git(empty, "clone", w.project, ".");
  git(w.project, "worktree", "add", worktree);
  await importBytes(w, imported.turn("Old"));
  await w.commands.wake();
  await until("the rule to cover both", async () => {
    appendFileSync(file, cloning.turn("More"));
    const config = await readConfig(w.db);
    return (await w.db.sessions.toArray()).every((session) => exclusionOf(session, config));
  });
  await expect.poll(() => w.counts(cloning.id)).toMatchObject({ pending: 0, committed: 0 });
});

test("nothing of a file is sent until its end has been read, however long that takes", async () => {
  const w = await following();
  await w.commands.saveSettings({
    localProjects: [join(w.home, "secret")],
    delays: { ...(await readConfig(w.db)).settings.delays, interruptedMs: 50 },
  });
  const session = claudeSession({ cwd: w.project });
  const text = session.turn("One") + FILLER + asLines([session.user("Two", { cwd: join(w.home, "secret") })]);
  w.companion.refuses = ({ ask, args }) => ask === "read" && args[1].offset > 4_100_000;
  session.write(w.home, text);
  await until("the failure", async () => (await readOverview(w.db)).companion.unread);
  await w.commands.flush(session.id);
  await until("the request to be turned down", async () =>
    (await w.logs("journal.unread")).some(({ count }) => count > 2),
  );
  expect(whyPending(await readDeliveryStatus(w.db, session.id), false)).toBe("waiting for the rest of its transcript");
  w.companion.refuses = undefined;
  await expect.poll(() => w.counts(session.id)).toMatchObject({ local: 3, pending: 0, committed: 0 });
});

test("a session whose folder is gone waits while a rule may cover it", async () => {
  const w = await following();
  await w.commands.saveSettings({ localProjects: [w.project] });
  symlinkSync("loop", join(w.home, "loop"));
  const [gone, looped, plain] = ["removed", "loop", ""].map((name) => claudeSession({ cwd: join(w.home, name) }));
  for (const session of [gone, looped, plain]) session.write(w.home, session.turn("One"));
  for (const { id } of [gone, looped, plain]) await w.holds(id, 2).then(() => w.commands.flush(id));
  await w.deliver(plain.id);
  for (const { id } of [gone, looped])
    expect(whyPending(await readDeliveryStatus(w.db, id), false)).toBe("its project is not known yet");
  await w.commands.choose(gone.id, "send", []);
  await expect.poll(() => w.sent(`cc-${gone.id}`)).toEqual(["One", "Noted."]);
});

test("what is said between removing the companion and installing it again is history", async () => {
  const w = await following();
  w.stop();
  await runCompanion(w.home, ["uninstall"]);
  const session = claudeSession();
  session.write(w.home, session.turn("Meanwhile"));
  await installCompanion(w.home);
  await w.open();
  await expect.poll(() => w.counts(session.id)).toMatchObject({ local: 2, pending: 0 });
});

test("a line of any length, written in pieces that split its characters, arrives whole and under the browsers' limit", async () => {
  const w = await following();
  const session = claudeSession();
  const prompt = "🌱\u0001é".repeat(600_000);
  const bytes = Buffer.from(session.turn(prompt));
  const file = session.write(w.home, bytes.subarray(0, 3_000_001));
  await until("a look at it", () => w.db.cursors.count());
  appendFileSync(file, bytes.subarray(3_000_001));
  await w.holds(session.id, 2);
  expect([(await outlineOf(w, session.id))[0] === `user | ${prompt}`, w.companion.longest < 2 ** 20]).toEqual([
    true,
    true,
  ]);
});

test("after a restart it reads only what is new, and what the user deleted here stays out", async () => {
  const w = await following();
  const [kept, deleted] = [claudeSession(), claudeSession()];
  const files = [kept, deleted].map((session) => session.write(w.home, session.turn("x".repeat(100_000))));
  for (const { id } of [kept, deleted]) await w.holds(id, 2);
  await w.commands.deleteSession(deleted.id, false);
  w.stop();
  appendFileSync(files[0], kept.turn("While it was off"));
  w.companion.longest = 0;
  await w.open();
  await w.holds(kept.id, 4);
  expect(w.companion.longest).toBeLessThan(10_000);
  deleted.write(w.home, readFileSync(files[1]), "-moved");
  await until("the moved file", async () => (await w.db.cursors.count()) === 3);
  expect(await w.counts(deleted.id)).toBeUndefined();
});

test("turning it off ends the companion, and what is said meanwhile is history once it is on again", async () => {
  const w = await following();
  w.companion.isOn = false;
  await w.commands.wake();
  await until("its end", () => w.companion.child.exitCode === 0);
  await until("the status to go", async () => !(await readOverview(w.db)).companion);
  const session = claudeSession({ now: () => Date.now() - 1 });
  session.write(w.home, asLines([session.user("Meanwhile")]));
  w.companion.isOn = true;
  await w.commands.wake();
  await expect.poll(() => w.counts(session.id)).toMatchObject({ local: 1, pending: 0 });
});

test("a repository is one project with one name in memory, whichever agent works in it, and one rule keeps it local", async () => {
  const w = await following();
  const [worktree, clone, other] = ["fix", "clone", "other"].map((name) => join(w.home, name));
  git(w.project, "worktree", "add", worktree);
  newRepository(clone, "https://example.com/acme/app");
  const ofOpenCode = { id: "4b0e", root: clone, folders: [clone] };
  await changeConfig(w.db, (config) => ({ ...config, projects: mergeProjects([], [ofOpenCode]) }));
  const said = [await claude.say(w, "One", { folder: worktree }), await codex.say(w, "Two", { folder: clone })];
  for (const { id } of said) await w.holds(id, 2).then(() => w.deliver(id));
  const config = await readConfig(w.db);
  expect(new Set((await w.db.sessions.toArray()).map((session) => projectFolderOf(session, config)))).toEqual(
    new Set([clone]),
  );
  expect(
    new Set(
      [`cc-${said[0].id}`, `cx-${said[1].id}`].flatMap((name) => w.memory.archived(name).map((row) => row.peer_id)),
    ),
  ).toEqual(new Set(["example.com-acme-app"]));

  mkdirSync(other);
  symlinkSync(other, join(w.home, "link"));
  await w.commands.saveSettings({ localProjects: [join(w.project, "docs"), join(w.home, "link")] });
  for (const [agent, folder] of [
    [claude, clone],
    [codex, worktree],
    [codex, other],
  ]) {
    const { id } = await agent.say(w, "Private", { folder });
    await expect.poll(() => w.counts(id)).toMatchObject({ local: 2, pending: 0 });
  }
});

describe.each(JSONL_AGENTS)("with the real $format", (agent) => {
  const short = { "claude-code": "cc", codex: "cx" }[agent.format];

  test("a resumed and a forked session repeat nothing, and usage is what the model served", async () => {
    const w = await following();
    w.model.script("List", agent.shell("echo north"), { text: "One bed." });
    w.model.script("Thanks", { text: "Gladly." });
    w.model.script("Branch", { text: "Branched." });
    const { id } = await agent.say(w, "List the beds");
    await agent.say(w, "Thanks", { resume: id });
    const fork = await agent.say(w, "Branch off", { resume: id, fork: true });
    await w.shows(id, "assistant | Gladly.");
    await w.shows(fork.id, "assistant | Branched.");
    for (const own of [id, fork.id]) await w.deliver(own);
    expect([w.sent(`${short}-${id}`), w.sent(`${short}-${fork.id}`)]).toEqual([
      ["List the beds", "north", "One bed.", "Thanks", "Gladly."],
      ["Branch off", "Branched."],
    ]);
    const served = async () => {
      const { input, cacheRead, cacheWrite, output } = await usageOf(w);
      return { input: input + cacheRead + cacheWrite, output };
    };
    await expect.poll(served).toEqual(w.model.served);
    expect(await w.logs("stream.unknown-event")).toEqual([]);
  });

  test("a failed command, a stopped turn and a failed run are in the log, and the last needs the user", async () => {
    const w = await following();
    const stop = new AbortController();
    const mark = join(w.home, "running");
    w.model.script("Dig", agent.shell("echo dry; exit 3"), agent.shell(`touch ${mark}; tail -f ${mark}`));
    w.model.script("Refuse", { status: 400 });
    const turn = agent.say(w, "Dig", { signal: stop.signal });
    await until("the second command", () => existsSync(mark));
    stop.abort();
    const { id } = await turn;
    await agent.say(w, "Refuse", { resume: id });
    await expect
      .poll(async () => activeAlerts(await readOverview(w.db)))
      .toMatchObject([{ kind: "run-failed", what: expect.stringContaining("Scripted refusal") }]);
    const codes = async () =>
      (await w.logs()).map(({ code }) => code).filter((code) => /tool|abort|provider.error/.test(code));
    await expect.poll(codes).toEqual(["tool.failed", "session.aborted", "provider.error"]);
  });

  test("it resumes our export of a session, and gives the model its conversation", async () => {
    const w = await following();
    w.model.script("List", { text: "Looking.", ...agent.shell("echo north") }, { text: "One bed." });
    const { id, file } = await agent.say(w, "List the beds");
    await w.shows(id, "assistant | One bed.");
    const elsewhere = newWorkplace(w.model);
    const copy = file.replace(w.home, elsewhere.home);
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, (await exported(w, { ids: [id], format: "json" })).text);
    await agent.say(elsewhere, "Go on", { resume: id, folder: w.project });
    const request = w.model.requests.at(-1);
    expect(promptsIn(request).join()).toMatch(/List the beds[\s\S]*Go on/);
    expect(JSON.stringify(request)).toMatch(/Looking\..*echo north.*north.*One bed\./);
  });
});

test("Claude Code's wait for a permission needs the user, until it is given", async () => {
  const w = await following();
  w.model.script("Clear", claude.shell("rm -rf dist"), { text: "Cleared." });
  const grant = claudeAsking(w, "Clear the build");
  const alerts = async () => activeAlerts(await readOverview(w.db));
  await expect.poll(alerts).toMatchObject([{ kind: "permission", what: "waits for permission: Bash rm -rf dist" }]);
  await grant();
  await expect.poll(alerts).toEqual([]);
  await expect.poll(async () => (await w.db.sessions.toArray()).map(({ busyOn }) => busyOn)).toEqual([undefined]);
});

test("Codex's archiving and deleting change no message", async () => {
  const w = await following();
  const { id } = await codex.say(w, "Hello");
  await expect.poll(async () => (await allMessages(w.db)).map(({ about }) => about.tokens?.output)).toContain(15);
  await w.deliver(id);
  const before = await allMessages(w.db);
  const places = async () => (await w.db.cursors.toArray()).map(({ key }) => key.split("/")[1]);
  await outputOf(codex.start(w, ["archive", id]));
  await expect.poll(places).toEqual(["archived_sessions"]);
  await outputOf(codex.start(w, ["delete", "--force", id]));
  await expect.poll(places).toEqual([]);
  expect(await allMessages(w.db)).toEqual(before);
});
